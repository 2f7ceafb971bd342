#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace askbench {

/// The line of a text on which each row starts. It stores only the rows that do not follow the last
/// one directly.
class RowLines {
 public:
  bool empty() const { return rows_ == 0; }
  std::size_t size() const { return rows_; }

  void add(std::size_t line) {
    if (line != next_line_) runs_.push_back({rows_, line});
    next_line_ = line + 1;
    ++rows_;
  }

  void append(const RowLines& later) {
    for (const Run& run : later.runs_) runs_.push_back({rows_ + run.row, run.line});
    rows_ += later.rows_;
    next_line_ = 0;
  }

  std::size_t operator[](std::size_t row) const {
    const Run& run = *std::prev(std::ranges::upper_bound(runs_, row, {}, &Run::row));
    return run.line + (row - run.row);
  }

 private:
  /// The first of some rows on consecutive lines.
  struct Run {
    std::size_t row;
    std::size_t line;
  };

  std::vector<Run> runs_;
  std::size_t rows_ = 0;
  std::size_t next_line_ = 0;  ///< Lines count from 1, so with 0 the next row starts a run.
};

}  // namespace askbench
