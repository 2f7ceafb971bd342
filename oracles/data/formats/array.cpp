#include "oracles/data/formats/array.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "oracles/data/text.hpp"
#include "sim/math/buffer.hpp"

namespace askbench {
namespace {

/// IEEE 754 binary16.
struct Half {
  std::uint16_t bits;

  explicit operator double() const {
    const unsigned exponent = bits >> 10U & 31U;
    const unsigned fraction = bits & 1023U;
    double size =
        exponent == 0 ? fraction * 0x1p-24 : (1024 + fraction) * 0x1p-25 * (1U << exponent);
    if (exponent == 31) size = fraction == 0 ? HUGE_VAL : std::nan("");
    return bits >> 15U != 0 ? -size : size;
  }
};

using Decoder = void (*)(const char* bytes, std::span<double> values);

template <class T, bool swapped>
void decode(const char* bytes, std::span<double> values) {
  double* __restrict const out = values.data();
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::array<char, sizeof(T)> stored{};
    std::memcpy(stored.data(), bytes + i * sizeof(T), sizeof(T));
    if constexpr (swapped) std::ranges::reverse(stored);
    out[i] = static_cast<double>(std::bit_cast<T>(stored));
  }
}

template <class... Types>
Decoder decoder_among(const Element& element) {
  Decoder found = nullptr;
  const bool swapped = element.order != std::endian::native && element.size > 1;
  const auto consider = [&]<class T>() {
    if (sizeof(T) == element.size) found = swapped ? decode<T, true> : decode<T, false>;
  };
  (consider.template operator()<Types>(), ...);
  return found;
}

Decoder decoder_for(const Element& element) {
  using namespace std;
  Decoder decoder = nullptr;
  if (element.kind == 'u' || element.kind == 'b')
    decoder = decoder_among<uint8_t, uint16_t, uint32_t, uint64_t>(element);
  if (element.kind == 'i') decoder = decoder_among<int8_t, int16_t, int32_t, int64_t>(element);
  if (element.kind == 'f') decoder = decoder_among<Half, float, double, long double>(element);
  if (decoder != nullptr) return decoder;
  throw FormatError(fmt::format("its values are of type {}{}; expected real or whole numbers",
                                element.kind, element.size));
}

/// The values in a row, once the bytes are known to match the shape.
std::size_t checked_columns(const Array& array) {
  const std::size_t promised = checked_size(array.element, array.shape);
  if (const std::size_t held = array.bytes.view.size(); held != promised) {
    throw FormatError(fmt::format("{}its header promises {} values in {} bytes, but it holds {}",
                                  held < promised ? "it is truncated: " : "",
                                  fmt::join(array.shape, " x "), promised, held));
  }
  return promised / array.shape[0] / array.element.size;
}

class StoredMatrix final : public Matrix {
 public:
  StoredMatrix(Array array, std::size_t columns)
      : Matrix(array.shape[0], columns),
        array_(std::move(array)),
        decode_(decoder_for(array_.element)) {
    if (!array_.column_major || columns == 1) return;
    offsets_ = {0};
    std::size_t stride = rows() * array_.element.size;
    for (const std::size_t extent : std::span(array_.shape).subspan(1)) {
      std::vector<std::size_t> finer;
      for (const std::size_t offset : offsets_) {
        for (std::size_t i = 0; i < extent; ++i) finer.push_back(offset + i * stride);
      }
      offsets_ = std::move(finer);
      stride *= extent;
    }
  }

  void read(std::size_t row, std::span<double> values) const override {
    const char* bytes = array_.bytes.view.data();
    const std::size_t size = array_.element.size;
    if (offsets_.empty()) decode_(bytes + row * columns() * size, values);
    for (std::size_t j = 0; j < offsets_.size(); ++j)
      decode_(bytes + row * size + offsets_[j], values.subspan(j, 1));
  }

 private:
  Array array_;
  Decoder decode_;
  std::vector<std::size_t> offsets_;  ///< Where each column starts, if rows are not contiguous.
};

/// Returns whether some value is NaN.
bool check_sizes(const Matrix& matrix) {
  bool some_missing = false;
  std::vector<double> values(matrix.columns());
  for (std::size_t row = 0; row < matrix.rows(); ++row) {
    matrix.read(row, values);
    if (std::ranges::all_of(values,
                            [](double value) { return std::abs(value) <= types::largest_real; }))
      continue;
    some_missing = true;
    const auto bad = std::ranges::find_if(
        values, [](double value) { return std::abs(value) > types::largest_real; });
    if (bad != values.end()) {
      throw FormatError(
          fmt::format("row {}, column {} (from 0): found {}, expected a number within ±{}", row,
                      bad - values.begin(), *bad, types::largest_real));
    }
  }
  return some_missing;
}

std::string text_at(const Array& array, std::size_t row) {
  const std::string_view stored =
      array.bytes.view.substr(row * array.element.size, array.element.size);
  if (array.element.kind == 'S') return std::string(as_text(stored.substr(0, stored.find('\0'))));
  std::vector<double> letters(stored.size() / 4);
  decoder_for({'u', 4, array.element.order})(stored.data(), letters);
  std::u32string codes;
  for (const double letter : letters) codes += static_cast<char32_t>(letter);
  return std::string(as_text(utf8_of(codes)));
}

}  // namespace

std::size_t checked_size(const Element& element, const std::vector<std::size_t>& shape) {
  if (shape.empty() || std::ranges::count(shape, 0) > 0 || element.size == 0) {
    throw FormatError(
        fmt::format("it has no rows of values: its shape is ({})", fmt::join(shape, ", ")));
  }
  std::size_t columns = 1;
  for (const std::size_t extent : std::span(shape).subspan(1)) {
    columns = std::min(columns * std::min(extent, most_columns + 1), most_columns + 1);
  }
  std::size_t size = 0;
  if (shape[0] > most_rows || columns > most_columns ||
      __builtin_mul_overflow(shape[0] * columns, element.size, &size)) {
    throw FormatError(fmt::format("its shape is {}; the limits are {} rows and {} columns",
                                  fmt::join(shape, " x "), most_rows, most_columns));
  }
  return size;
}

std::span<char> allocate_values(Array& array) {
  const std::size_t size = checked_size(array.element, array.shape);
  if (size > most_unpacked_bytes) {
    throw FormatError(
        fmt::format("it takes {} bytes and the limit is {}; save it as NPY, which is mapped", size,
                    most_unpacked_bytes));
  }
  const auto content = std::make_shared<Buffer<char>>(size);
  array.bytes = {{content->span().data(), size}, content};
  return content->span();
}

Array text_array(const std::vector<std::string>& texts, std::vector<std::size_t> shape) {
  Array array{{'S', 1}, std::move(shape), {}};
  for (const std::string& text : texts)
    array.element.size = std::max(array.element.size, text.size());
  const std::span<char> padded = allocate_values(array);
  std::ranges::fill(padded, 0);
  for (std::size_t i = 0; i < texts.size(); ++i)
    std::ranges::copy(texts[i], &padded[i * array.element.size]);
  return array;
}

std::string utf8_of(std::u32string_view codes) {
  std::string text;
  for (const char32_t code : codes.substr(0, codes.find(U'\0'))) {
    std::array<utf8proc_uint8_t, 4> bytes{};
    const auto size = utf8proc_encode_char(static_cast<utf8proc_int32_t>(code), bytes.data());
    text.append(bytes.begin(), bytes.begin() + size);
  }
  return text;
}

Cells as_cells(Array array) {
  if (array.element.kind == 'S' || array.element.kind == 'U')
    throw FormatError("its values are text; expected real or whole numbers");
  const std::size_t columns = checked_columns(array);
  const bool floating = array.element.kind == 'f';
  const auto matrix = std::make_shared<StoredMatrix>(std::move(array), columns);
  return {matrix, floating && check_sizes(*matrix)};
}

Labels as_labels(const Array& array) {
  if (const std::size_t columns = checked_columns(array); columns != 1) {
    throw FormatError(fmt::format("it has {} values in a row; labels have one", columns));
  }
  const char kind = array.element.kind;
  const auto numbers = kind == 'S' || kind == 'U' ? nullptr : as_cells(array).matrix;
  LabelCollector labels;
  for (std::size_t row = 0; row < array.shape[0]; ++row) {
    if (!numbers) {
      labels.add(trimmed(text_at(array, row)));
      continue;
    }
    double number = 0;
    numbers->read(row, {&number, 1});
    if (std::abs(number) >= 0x1p53) {
      throw FormatError(fmt::format(
          "row {} (from 0): the label {} is too large to be exact; store it as text", row, number));
    }
    // A float's own shortest digits, so that the class stored as 0.1f is the class 0.1.
    labels.add(kind == 'f' && array.element.size == 4 ? fmt::to_string(static_cast<float>(number))
                                                      : fmt::to_string(number));
  }
  return std::move(labels).finish();
}

}  // namespace askbench
