// Whatever the bytes, a reader must refuse them with a message or give a table that holds together.

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "oracles/data/formats/archive.hpp"
#include "oracles/data/formats/format.hpp"
#include "oracles/data/formats/mat_layout.hpp"
#include "sim/error.hpp"

#ifndef ASKBENCH_FUZZED_READER
#define ASKBENCH_FUZZED_READER "csv"
#endif

namespace askbench {
namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

/// The options that the bits of one byte choose.
Request request_from(unsigned bits) {
  const auto has = [&](unsigned bit) { return (bits >> bit & 1U) != 0; };
  Request request;
  if (has(0)) request.class_columns.emplace_back(has(1) ? Value("y") : Value(-1));
  if (has(2)) request.header = has(3);
  if (has(4)) request.skip = 1;
  if (has(4) && has(3)) request.skip_last = 1;
  if (has(5)) request.label_count = 3;
  request.wants_keys = has(5) || has(1);
  if (has(6)) request.first_index = 1;
  request.all_categorical = has(7);
  return request;
}

void check(const Content& content) {
  require(content.rows > 0);
  std::vector<Labels> columns = content.class_columns;
  std::ranges::copy(content.categories, std::back_inserter(columns));
  std::ranges::transform(content.keys, std::back_inserter(columns), &KeyColumn::values);
  require(content.lines.empty() || content.lines.size() == content.rows);
  if (content.labels) columns.push_back(*content.labels);
  for (const Labels& labels : columns) {
    require(labels.ids.size() == content.rows &&
            std::ranges::max(labels.ids) < labels.classes.size());
  }
  if (!content.numbers) return;
  require(content.numbers->rows() == content.rows && content.numbers->columns() > 0);
  require(content.number_names.empty() ||
          content.number_names.size() == content.numbers->columns());
  if (const SparseRows* sparse = content.numbers->sparse()) {
    require(sparse->columns.empty() ||
            std::ranges::max(sparse->columns) < content.numbers->columns());
    return;
  }
  const auto is_sound = [&](double x) {
    return std::isfinite(x) || (std::isnan(x) && content.may_lack_numbers);
  };
  for (std::size_t row = 0; row < content.rows; ++row)
    require(std::ranges::all_of(content.numbers->row(row), is_sound));
}

void read(std::string_view reader, std::string_view bytes, const Request& request) {
  if (reader == "csv") {
    check(read_csv(as_text(bytes), request));
  } else if (reader == "libsvm") {
    looks_like_libsvm(bytes);
    check(read_libsvm(as_text(bytes), request));
  } else if (!is_hdf5(bytes) && !is_mat(bytes)) {  // Those are parsed by their own libraries.
    check(read_content({bytes, nullptr}, request));
  }
}

}  // namespace
}  // namespace askbench

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  try {
    askbench::read(ASKBENCH_FUZZED_READER, {reinterpret_cast<const char*>(data), size - 1},
                   askbench::request_from(data[size - 1]));
  } catch (const askbench::FormatError&) {
    return 0;
  } catch (const askbench::InputError&) {
    return 0;
  }
  return 0;
}
