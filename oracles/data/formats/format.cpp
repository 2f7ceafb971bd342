#include "oracles/data/formats/format.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "oracles/data/formats/archive.hpp"
#include "oracles/data/text.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

/// An option that a format cannot honour is refused, not ignored.
void refuse_option(bool given, std::string_view option, std::string_view format) {
  if (given) throw FormatError(fmt::format("it is {}, which takes no `{}`", format, option));
}

Content read_any(const Bytes& file, const std::string& path, const Request& request) {
  if (file.view.starts_with("\x89HDF")) return read_archive(*open_hdf5(path), request);
  if (file.view.starts_with("PK\x03\x04")) return read_archive(*open_npz(file), request);
  const Bytes bytes = unpacked(file);
  if (bytes.view.starts_with("\x93NUMPY")) return read_array(read_npy(bytes), "NPY", request);
  if (bytes.view.starts_with(std::string_view("\0\0", 2)))
    return read_array(read_idx(bytes), "IDX", request);
  const std::string_view text = as_text(bytes.view);
  return !request.delimiter && looks_like_libsvm(text) ? read_libsvm(text, request)
                                                       : read_csv(text, request);
}

}  // namespace

Content read_content(const Bytes& file, const std::string& path, const Request& request) {
  Content content = read_any(file, path, request);
  const std::string format = content.layout.substr(0, content.layout.find(','));
  if (format != "CSV") {
    refuse_option(request.delimiter.has_value(), "delimiter", format);
    refuse_option(request.decimal.has_value(), "decimal", format);
    refuse_option(request.header && !request.label_count, "header", format);
    refuse_option(request.skip && format != "LIBSVM", "skip", format);
  }
  refuse_option(request.first_index && format != "LIBSVM", "first_index", format);
  refuse_option(!request.array.empty() && format != "NPZ" && format != "HDF5", "array", format);
  return content;
}

std::string_view as_text(std::string_view bytes) {
  if (const auto at = first_non_text(bytes)) {
    throw FormatError(
        fmt::format("line {}: byte 0x{:02x} is not UTF-8 text; save the file as UTF-8 (in Excel, "
                    "\"CSV UTF-8\"), "
                    "or as NPY, NPZ, HDF5 or IDX",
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
