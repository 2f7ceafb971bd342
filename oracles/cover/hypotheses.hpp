#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "oracles/cover/row_masks.hpp"
#include "oracles/data/labels.hpp"
#include "sim/protocols/cover/objective.hpp"

namespace askbench {

/// A table whose rows are hypotheses and whose columns are tests, held as a bit set of rows for
/// each outcome of each test. A row's rivals are the rows of other classes, or without classes all
/// others.
class Hypotheses {
 public:
  Hypotheses(std::span<const Labels> tests, const std::optional<Labels>& classes);

  /// The memory that those bit sets take.
  static std::size_t bytes_for(std::span<const Labels> tests);

  std::size_t rows() const { return rows_; }
  std::size_t tests() const { return first_mask_.size() - 1; }

  /// The objectives of one learner's trial. They share what they work out about the sets of rivals
  /// that survive a prefix, since prefixes repeat as a learner settles.
  class Memo;
  std::shared_ptr<Memo> new_memo() const;

  /// Ruling out a row's rivals until fewer than `leave` remain, or no test can rule out any more.
  static std::shared_ptr<const Objective> objective(const std::shared_ptr<Memo>& memo,
                                                    std::size_t row, std::size_t leave);

 private:
  struct Survivors;
  class RulingOut;
  class Progress;

  void mark(std::span<const Labels> tests);
  void count_twins();

  std::size_t rows_;
  std::size_t words_;
  /// A mask is the bit set of the rows that have one outcome of one test. A test's commonest
  /// outcome is its usual one, and has no mask, as its rows are all the rest.
  std::vector<std::uint64_t> masks_;
  std::vector<std::uint32_t> first_mask_{0};  ///< The index of each test's first mask.
  std::vector<Item> test_of_;                 ///< The test that each mask belongs to.
  RowMasks masks_by_row_;
  std::vector<std::uint32_t> classes_;  ///< Empty if every row is its own class.
  /// For each row, how many rivals no test tells apart from it.
  std::vector<std::uint32_t> twin_rivals_;
};

}  // namespace askbench
