#include "oracles/search/dataset_marks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "oracles/data/resampling.hpp"
#include "oracles/data/stored_table.hpp"
#include "oracles/search/sparse_fit.hpp"

namespace askbench {
namespace {

constexpr std::size_t usual_fit = 100;

std::uint32_t feature_named(const Value& name, const Table& table) {
  const auto names =
      table.feature_names ? std::span(*table.feature_names) : std::span<const std::string>{};
  return static_cast<std::uint32_t>(find_column(name, table.features->columns(), names));
}

/// A cell of the file of marks as a setting would have it: a whole number, or else a name.
Value as_setting(const std::string& cell, const Value& path) {
  const bool digits = cell.size() < 10 && cell.find_first_not_of("0123456789") == std::string::npos;
  return (digits ? Value(std::stoi(cell)) : Value(cell)).from(path.origin());
}

}  // namespace

Parameter DatasetMarks::parameter() {
  using namespace types;
  return Marker::parameter(
      {{"relevant", list_of(either(whole(0), text())), unset(),
        "the relevant features, by index or name"},
       {"replay", path(), unset(),
        "a CSV file of (row, feature) pairs: each row's own marks, by default all given"},
       {"fit", whole(1), unset(),
        fmt::format("without those, so many features of a sparse logistic fit; by default {}",
                    usual_fit)}});
}

DatasetMarks::DatasetMarks(const Parameters& marks, const Table& table, const Inputs& inputs)
    : marker_(marks, table.features->columns(), marks["replay"].given() ? 1 : 0.1) {
  const Value& listed = marks["relevant"];
  const Value& replay = marks["replay"];
  if (std::ranges::count(std::array{listed.given(), replay.given(), marks["fit"].given()}, true) >
      1) {
    marks.refuse("give only one of `relevant`, `replay` and `fit`");
  }
  if (!listed.given() && !replay.given()) {
    fitted_ = marks["fit"].given() ? marks["fit"].count() : usual_fit;
    return;
  }
  std::vector<std::uint8_t> flags(table.features->columns());
  if (listed.given()) {
    for (const Value& name : listed.list()) flags[feature_named(name, table)] = 1;
  } else {
    const std::vector<Labels> columns = read_class_columns(
        replay, {Value(0).from(replay.origin()), Value(1).from(replay.origin())}, inputs);
    std::vector<std::uint32_t> features;
    for (const std::string& name : columns[1].classes)
      flags[features.emplace_back(feature_named(as_setting(name, replay), table))] = 1;
    for (std::size_t i = 0; i < columns[0].ids.size(); ++i) {
      const Value row = as_setting(columns[0].classes[columns[0].ids[i]], replay);
      if (!row.is<std::int64_t>() || row.count() >= table.file_size)
        row.expected(fmt::format("a row from 0 to {} in the first column", table.file_size - 1));
      replayed_.emplace_back(row.count(), features[columns[1].ids[i]]);
    }
    std::ranges::sort(replayed_);
  }
  given_ = std::make_shared<std::vector<std::uint8_t>>(std::move(flags));
}

Search::Truth::Flags DatasetMarks::relevant(const Matrix& pool, const Search::Truth& truth) const {
  if (given_) return given_;
  const auto positives = std::as_bytes(truth.ranking().first(truth.positives()));
  const std::string key =
      fmt::format("fit {} {}", fitted_,
                  fingerprint({reinterpret_cast<const char*>(positives.data()), positives.size()}));
  return pool.derived().get(key, [&] {
    return std::make_shared<const std::vector<std::uint8_t>>(
        sparse_fit_support(pool, truth, fitted_));
  });
}

std::vector<std::uint32_t> DatasetMarks::mark(const Table& table, Item item,
                                              const Search::Truth& truth, Random& random) const {
  const std::uint32_t row = file_row(table, item);
  const auto relevant = [&](std::uint32_t feature) {
    return replayed_.empty() ? truth.relevant(feature)
                             : std::ranges::binary_search(replayed_, std::pair(row, feature));
  };
  return marker_.mark(*table.features, item, relevant, random);
}

}  // namespace askbench
