#include "sim/math/quantized/shared_products.hpp"

#include <algorithm>

#include "sim/item.hpp"

namespace askbench {

void SharedProducts::add(const RoundedRows& vectors, std::size_t index) {
  panel_.set(vectors_.size(), vectors, index);
  vectors_.push_back(vectors[index]);
}

void SharedProducts::multiply(std::span<const std::int16_t> values, std::size_t pitch,
                              std::span<const std::uint32_t> rows,
                              std::span<Column> columns) const {
  if (!fills_panel()) {
    for (std::size_t lane = 0; lane < vectors_.size(); ++lane)
      listed_products(values, pitch, rows, vectors_[lane], columns[lane]);
    return;
  }
  std::vector<InterleavedRows::Products> products;
  panel_.products(values, pitch, rows, products);
  for (std::size_t lane = 0; lane < vectors_.size(); ++lane) {
    for (std::size_t i = 0; i < rows.size(); ++i) columns[lane][i] = products[i][lane];
  }
}

void SharedProducts::multiply(std::span<const std::int8_t> values, std::size_t count,
                              std::span<Column> columns) const {
  const std::size_t pitch = vectors_.front().size();
  const std::vector<std::uint32_t> rows = first_items(count);
  if (!fills_panel()) {
    for (std::size_t lane = 0; lane < vectors_.size(); ++lane)
      listed_products(values, pitch, rows, vectors_[lane], columns[lane]);
    return;
  }
  const auto bytes = values.first(count * pitch);
  multiply(std::vector<std::int16_t>(bytes.begin(), bytes.end()), pitch, rows, columns);
}

}  // namespace askbench
