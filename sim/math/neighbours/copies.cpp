#include "sim/math/neighbours/copies.hpp"

#include <xxhash.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "sim/item.hpp"
#include "sim/threads/parallel.hpp"
#include "sim/ties.hpp"

namespace askbench {
namespace {

struct HashedRow {
  /// With 128 bits, rows that hash alike can be taken to be equal.
  std::pair<std::uint64_t, std::uint64_t> hash;
  std::uint32_t row;

  friend auto operator<=>(const HashedRow&, const HashedRow&) = default;
};

/// Some rows, sorted so that equal ones lie together.
std::vector<HashedRow> sorted_by_hash(const Matrix& matrix, std::span<const std::uint32_t> rows) {
  std::vector<HashedRow> hashed(rows.size());
  const SparseRows* const sparse = matrix.sparse();
  for_each_block(rows.size(), 4096, [&](std::size_t begin, std::size_t end) {
    std::vector<double> dense(sparse == nullptr ? matrix.columns() : 0);
    for (std::size_t i = begin; i < end; ++i) {
      std::span<const double> values = dense;
      std::span<const std::uint32_t> columns;
      if (sparse == nullptr) {
        matrix.read(rows[i], dense);
      } else {
        values = sparse->values_of(rows[i]);
        columns = sparse->columns_of(rows[i]);
      }
      const XXH128_hash_t hash = XXH3_128bits_withSeed(
          values.data(), values.size_bytes(), XXH3_64bits(columns.data(), columns.size_bytes()));
      hashed[i] = {{hash.low64, hash.high64}, rows[i]};
    }
  });
  std::ranges::sort(hashed, std::less{});
  return hashed;
}

/// Whether three rows of a sample are equal.
bool copies_are_common(const Matrix& matrix) {
  const std::size_t stride = std::max<std::size_t>(16, matrix.rows() / 8192);
  const TieOrder jitter(0);  // A fixed stride could fall in step with a pattern in the file.
  std::vector<std::uint32_t> sample(matrix.rows() / stride);
  for (std::uint32_t i = 0; i < sample.size(); ++i)
    sample[i] = static_cast<std::uint32_t>(i * stride + jitter.rank(i) % stride);
  const std::vector<HashedRow> hashed = sorted_by_hash(matrix, sample);
  for (std::size_t i = 2; i < hashed.size(); ++i) {
    if (hashed[i].hash == hashed[i - 2].hash) return true;
  }
  return false;
}

}  // namespace

const Copies* Copies::of(const Matrix& matrix) {
  if (matrix.rows() <= 64) return nullptr;
  const std::optional<Copies>& copies = matrix.derived().get(
      "", [&] { return copies_are_common(matrix) ? std::optional<Copies>(matrix) : std::nullopt; });
  return copies ? &*copies : nullptr;
}

Copies::Copies(const Matrix& matrix) : rows_(matrix.rows()), groups_(matrix.rows()) {
  const std::vector<HashedRow> hashed = sorted_by_hash(matrix, first_items(matrix.rows()));
  std::vector<std::uint32_t> originals;
  for (std::uint32_t i = 0; i < hashed.size(); ++i) {
    rows_[i] = hashed[i].row;
    if (i == 0 || hashed[i].hash != hashed[i - 1].hash) {
      starts_.push_back(i);
      originals.push_back(rows_[i]);
    }
    groups_[rows_[i]] = static_cast<std::uint32_t>(starts_.size() - 1);
  }
  starts_.push_back(static_cast<std::uint32_t>(rows_.size()));
  distinct_ = select_rows(unowned(matrix), std::move(originals));
}

}  // namespace askbench
