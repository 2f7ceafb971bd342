#include <fmt/core.h>

#include <charconv>

#include "oracles/data/formats/array.hpp"
#include "oracles/data/text.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

[[noreturn]] void refuse_npy_header() { throw FormatError("its NPY header is damaged"); }

/// What follows a key of the header, which is a Python dictionary.
std::string_view after_key(std::string_view header, std::string_view key) {
  const std::size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) refuse_npy_header();
  return trimmed(header.substr(colon + 1));
}

std::size_t take_count(std::string_view& text) {
  std::size_t count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc{}) refuse_npy_header();
  text = {end, text.end()};
  return count;
}

/// From a type such as '<f4': byte order, kind and size.
Element element_of(std::string_view type) {
  if (type.starts_with('['))
    throw FormatError("it holds records with named fields; save a plain array, or a CSV file");
  if (type.size() < 4) refuse_npy_header();
  if (type[2] == 'O') {
    throw FormatError(
        "it holds pickled Python objects, which are not safe to read; save it after "
        ".astype(float), or .astype(str) for labels");
  }
  Element element{type[2], 0, type[1] == '>' ? std::endian::big : std::endian::little};
  if (std::string_view("uifbSU").find(element.kind) == std::string_view::npos) {
    throw FormatError(fmt::format("its values are of type {}; expected real or whole numbers",
                                  printable(type.substr(0, type.find(',')))));
  }
  type.remove_prefix(3);
  element.size = std::min<std::size_t>(take_count(type), 1U << 30U) * (element.kind == 'U' ? 4 : 1);
  return element;
}

/// From a tuple such as (3, 4) or (3,).
std::vector<std::size_t> shape_of(std::string_view tuple) {
  if (!tuple.starts_with('(')) refuse_npy_header();
  std::vector<std::size_t> shape;
  for (tuple.remove_prefix(1); !tuple.starts_with(')');) {
    shape.push_back(take_count(tuple));
    tuple.remove_prefix(std::min(tuple.size(), tuple.find_first_not_of("L, ")));
  }
  return shape;
}

}  // namespace

// Six magic bytes, two of version, the header's length (little-endian, in two bytes for version 1
// and four after it), the header, and then the values.
Array read_npy(const Bytes& bytes) {
  const std::string_view view = bytes.view;
  if (!view.starts_with("\x93NUMPY")) throw FormatError("it does not start as an NPY file does");
  const std::size_t start = view.size() > 6 && view[6] == 1 ? 10 : 12;
  std::size_t length = 0;
  for (std::size_t at = std::min(start, view.size()); at-- > 8;)
    length = length << 8U | static_cast<unsigned char>(view[at]);
  if (view.size() < start + length) throw FormatError("it is truncated within its header");
  const std::string_view header = view.substr(start, length);
  return {.element = element_of(after_key(header, "descr")),
          .shape = shape_of(after_key(header, "shape")),
          .bytes = {view.substr(start + length), bytes.owner},
          .column_major = after_key(header, "fortran_order").starts_with("True")};
}

}  // namespace askbench
