#include "sim/math/ridge/best_row.hpp"

#include <algorithm>

#include "sim/math/ridge/linear_scores.hpp"

namespace askbench {

void BestRow::admit(std::uint32_t row, double score) {
  if (!std::isfinite(score)) overflowed();
  const std::uint64_t rank = ties_.rank(row);
  for (const Contender& other : contenders_) {
    if (other.rank <= rank && other.score >= score) return;
  }
  bar_ = std::max(bar_, lowest_tie(score, scale_));
  std::erase_if(contenders_, [&](const Contender& other) {
    return other.score < bar_ || (other.rank >= rank && other.score <= score);
  });
  contenders_.push_back({score, rank, row});
}

std::uint32_t BestRow::winner() const {
  return std::ranges::min(contenders_, {}, &Contender::rank).row;
}

}  // namespace askbench
