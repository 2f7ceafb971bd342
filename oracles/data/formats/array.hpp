#pragma once

#include <bit>
#include <memory>
#include <vector>

#include "oracles/data/formats/format.hpp"

namespace askbench {

/// How a binary file stores each value.
struct Element {
  /// As NumPy has it: 'u' unsigned, 'i' signed, 'f' floating point, 'b' boolean, 'S' padded UTF-8
  /// and 'U' padded UTF-32.
  char kind = 'u';
  std::size_t size = 1;
  std::endian order = std::endian::native;
};

/// An array as it lies in a file. Its first axis counts rows, and the others are flattened with the
/// last varying fastest.
struct Array {
  Element element;
  std::vector<std::size_t> shape;
  Bytes bytes;
  bool column_major = false;  ///< Stored with the first axis varying fastest.
};

/// The bytes that an array of this shape takes. Throws a FormatError past the limits.
std::size_t checked_size(const Element& element, const std::vector<std::size_t>& shape);

/// Gives an array the room for its values, and returns that. Throws a FormatError past the limits.
std::span<char> allocate_values(Array& array);

/// An array of these texts, in the order in which they are stored.
Array text_array(const std::vector<std::string>& texts, std::vector<std::size_t> shape);

/// Unicode code points as UTF-8, up to the first that is 0.
std::string utf8_of(std::u32string_view codes);

/// The cells of a table, with NaN for any that is missing.
struct Cells {
  std::shared_ptr<const Matrix> matrix;
  bool some_missing = false;
};

/// A view of the array, which decodes a row when it is read. Throws a FormatError if the bytes do
/// not match the shape, or a value is infinite or too large.
Cells as_cells(Array array);

/// The labels in an array with one number or string to a row.
Labels as_labels(const Array& array);

Array read_idx(const Bytes& bytes);
Array read_npy(const Bytes& bytes);

}  // namespace askbench
