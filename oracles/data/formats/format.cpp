#include "oracles/data/formats/format.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "oracles/data/formats/archive.hpp"
#include "oracles/data/formats/arff.hpp"
#include "oracles/data/formats/mat_layout.hpp"
#include "oracles/data/formats/other_formats.hpp"
#include "oracles/data/formats/parquet.hpp"
#include "oracles/data/text.hpp"
#include "sim/file_bytes.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

/// An option that a format cannot honour is refused, not ignored.
void refuse_option(bool given, std::string_view option, std::string_view format) {
  if (given) throw FormatError(fmt::format("it is {}, which takes no `{}`", format, option));
}

Content read_any(const Bytes& file, const Request& request) {
  const Bytes bytes = unpacked(file);
  if (bytes.view.starts_with("PK\x03\x04")) return read_archive(*open_npz(bytes), request);
  if (bytes.view.starts_with("\x93NUMPY")) return read_array(read_npy(bytes), "NPY", request);
  if (is_mat(bytes.view)) return read_archive(*open_mat(bytes), request);
  if (is_hdf5(bytes.view)) return read_archive(*open_hdf5(bytes), request);
  if (is_parquet(bytes.view)) return read_archive(*open_parquet(bytes), request);
  refuse_other_format(bytes.view);
  if (bytes.view.starts_with(std::string_view("\0\0", 2)))
    return read_array(read_idx(bytes), "IDX", request);
  if (is_arff(bytes.view)) return read_arff(bytes.view, request);
  const std::string_view text = as_text(bytes.view);
  return !request.delimiter && looks_like_libsvm(text) ? read_libsvm(text, request)
                                                       : read_csv(text, request);
}

}  // namespace

Content read_content(const Bytes& file, const Request& request) {
  Content content;
  try {
    content = read_any(file, request);
  } catch (...) {
    refuse_if_changed(file);  // That would be the cause.
    throw;
  }
  refuse_if_changed(file);
  const std::string format = content.layout.substr(0, content.layout.find(','));
  if (format != "CSV") {
    refuse_option(request.delimiter.has_value(), "delimiter", format);
    refuse_option(request.decimal.has_value(), "decimal", format);
    refuse_option(request.quotes.has_value(), "quotes", format);
    refuse_option(request.comments.has_value(), "comments", format);
    refuse_option(request.skip_last.has_value(), "skip_last", format);
    refuse_option(request.header && !request.label_count, "header", format);
    refuse_option(request.skip && format != "LIBSVM", "skip", format);
  }
  refuse_option(request.first_index && format != "LIBSVM", "first_index", format);
  refuse_option(!request.array.empty() && format != "NPZ" && format != "HDF5" && format != "MAT",
                "array", format);
  return content;
}

std::string_view as_text(std::string_view bytes) {
  if (const auto at = first_non_text(bytes)) {
    throw FormatError(
        fmt::format("line {}: byte 0x{:02x} is not UTF-8 text; save the file as UTF-8 (in Excel, "
                    "\"CSV UTF-8\"), "
                    "or as NPY, NPZ, HDF5, MAT or Parquet",
                    1 + std::ranges::count(bytes.substr(0, *at), '\n'),
                    static_cast<unsigned char>(bytes[*at])));
  }
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  return bytes.substr(bytes.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
}

std::size_t find_column(const Value& column, std::size_t count,
                        std::span<const std::string> names) {
  if (column.is<std::int64_t>()) {
    const auto width = static_cast<std::int64_t>(count);
    if (column.integer() < -width || column.integer() >= width) {
      column.expected(fmt::format("a column from 0 to {}, or from -1 for the last", width - 1));
    }
    return static_cast<std::size_t>((column.integer() + width) % width);
  }
  if (names.empty()) column.expected("an index, as the file's columns have no names");
  // The exact spelling first, and then any letter case.
  for (const auto form : {composed, folded}) {
    const std::string wanted = form(column.text());
    const auto matches = [&](const std::string& name) { return form(name) == wanted; };
    const auto found = std::ranges::count_if(names, matches);
    if (found > 1) column.refuse(fmt::format("{} columns have this name; give an index", found));
    if (found == 1)
      return static_cast<std::size_t>(std::ranges::find_if(names, matches) - names.begin());
  }
  refuse_unknown(column, "column", column.text(), names);
}

}  // namespace askbench
