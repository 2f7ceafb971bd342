#pragma once

#include <fmt/core.h>

#include <string>
#include <vector>

#include "sim/random.hpp"
#include "tests/support/files.hpp"

namespace askbench::test {

enum class Size : std::uint8_t {
  tiny,   ///< The least that the oracle accepts.
  small,  ///< Enough for learners to have choices.
};

/// A data table of random bytes in two classes, whose first row is of class 1.
inline std::string random_table(const std::string& name, std::uint32_t rows, std::uint32_t columns,
                                const Scratch& scratch) {
  Random random(0, 0, name);
  std::vector<int> values(std::size_t{rows} * columns);
  for (int& value : values) value = static_cast<int>(random.below(9));
  std::vector<int> labels(rows, 1);
  for (std::size_t row = 1; row < rows; ++row) labels[row] = static_cast<int>(random.below(2));
  return fmt::format("{{ path = '{}', labels = '{}' }}",
                     scratch.write(name + ".idx", idx({rows, columns}, values)),
                     scratch.write(name + "-labels.idx", idx({rows}, labels)));
}

/// The sets of parameters with which the suite tries an oracle. A new one fails until it is here.
inline std::vector<std::string> oracle_settings(const std::string& oracle, Size size,
                                                const Scratch& scratch) {
  const bool tiny = size == Size::tiny;
  const std::uint32_t rows = tiny ? 1 : 40;
  const std::uint32_t columns = tiny ? 1 : 4;
  const auto table = [&](const char* name, std::uint32_t count) {
    return fmt::format("{} = {}\n", name, random_table(name, count, columns, scratch));
  };
  if (oracle == "linear") {
    const std::string plain =
        fmt::format("arms = {}\ndimension = {}\nmarks.probability = 0.3\n", rows, columns);
    return {plain, plain + "changing = true\nlink = 'logistic'\narm_nonzeros = 1"};
  }
  if (oracle == "end-of-optimism") return {""};
  if (oracle == "contextual") return {table("data", rows)};
  if (oracle == "dataset-search")
    return {table("data", rows) + "positive = 1\nmarks.probability = 0.3"};
  const std::string sizes = fmt::format("source_size = {0}\ntest_size = {0}\ntarget_size = ", rows);
  if (oracle == "checkerboard")
    return {sizes + std::to_string(rows), sizes + "24\nstream = { after = 3, over = 8 }"};
  if (oracle == "smooth-shift")
    return {sizes + fmt::format("{}\ndimension = {}\nnoise = 0.1", rows, columns)};
  if (oracle == "dataset-shift") return {table("source", rows) + table("target", rows + 1)};
  if (oracle == "biased-shift") return {table("data", 4 * rows + 2) + "concept_shift = 0.5"};
  if (oracle == "ad-placement") {
    const std::string plain = tiny ? "items = 3\nclicks = 9\n" : "items = 6\n";
    return {plain, plain + "information = 'partial'\ndraw = 'rotating'\ntruncate = 3"};
  }
  const std::string topics =
      tiny ? "items = 1\ntopics = 1\nqueries = 2\nquery_topics = 1\n" : "items = 7\n";
  if (oracle == "search-ranking")
    return {topics + "draw = 'adaptive'\nadvisers = [1, 0]",
            topics + "advisers = [0.5]\ninformation = 'partial'"};
  if (oracle == "facility-location")
    return {topics + "per_round = 3\ndraw = 'switching'\nperiod = 5"};
  if (oracle == "diagnosis") return {table("data", rows) + "draw = 'each-once'"};
  if (oracle == "set-cover") {
    return {
        fmt::format("path = '{}'",
                    scratch.write("scp.txt", tiny ? "1 1 1 0" : "3 3\n1 2 3\n2 1 2\n1 3\n2 2 3"))};
  }
  throw std::logic_error("the conformance suite has no settings for " + oracle);
}

}  // namespace askbench::test
