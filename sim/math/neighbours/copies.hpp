#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "sim/math/matrix.hpp"

namespace askbench {

/// A matrix's rows, in groups of identical ones. A search that looks at one row of each group does
/// not slow down with the size of the groups.
class Copies {
 public:
  /// Null unless a sample of the rows shows a large group, so that most matrices pay almost
  /// nothing. Built once for all who share the matrix.
  static const Copies* of(const Matrix& matrix);

  /// The matrix must outlive this.
  explicit Copies(const Matrix& matrix);

  /// A row for each group.
  const Matrix& distinct() const { return *distinct_; }
  /// The first row of the matrix that equals this row of `distinct()`.
  std::uint32_t original(std::uint32_t group) const { return rows_[starts_[group]]; }
  /// The rows of the matrix that equal this one, itself included.
  std::span<const std::uint32_t> equal_to(std::uint32_t row) const {
    const std::uint32_t group = groups_[row];
    return std::span(rows_).subspan(starts_[group], starts_[group + 1] - starts_[group]);
  }

 private:
  std::vector<std::uint32_t> rows_;    ///< One group after another.
  std::vector<std::uint32_t> starts_;  ///< Where each group begins in `rows_`.
  std::vector<std::uint32_t> groups_;  ///< The group of each row.
  std::shared_ptr<const Matrix> distinct_;
};

/// A pointer that does not keep the matrix alive, for what is stored in the matrix's own cache.
inline std::shared_ptr<const Matrix> unowned(const Matrix& matrix) {
  return {std::shared_ptr<void>(), &matrix};
}

}  // namespace askbench
