#include "sim/math/ridge/whitened_rows.hpp"

#include <bit>

#include "sim/math/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/math/ridge/whitened_rows.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "sim/math/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace askbench::HWY_NAMESPACE {
namespace {

using Tag = hn::CappedTag<double, 8>;

/// With z = <w, played>: mean += step * z, w -= pull * z * played, product = damping * z.
/// Two vectors of rows and two columns at a time keep the multipliers busy.
void update(double* lines, std::size_t stride, const double* played, std::size_t columns,
            double step, double pull, double damping) {
  const Tag tag;
  const std::size_t lanes = hn::Lanes(tag);
  for (std::size_t i = 0; i < stride; i += 2 * lanes) {
    double* const first = lines + WhitenedRows::first_column * stride + i;
    const auto pass = [=](const auto& term, auto& low, auto& high) HWY_ATTR {
      auto low_odd = low = high = hn::Zero(tag);
      auto high_odd = low_odd;
      for (std::size_t j = 0; j < columns; j += 2) {
        term(first + j * stride, hn::Set(tag, played[j]), low, high);
        term(first + (j + 1) * stride, hn::Set(tag, played[j + 1]), low_odd, high_odd);
      }
      low = hn::Add(low, low_odd);
      high = hn::Add(high, high_odd);
    };
    auto z_low = hn::Zero(tag);
    auto z_high = z_low;
    pass(
        [=](const double* w, auto p, auto& low, auto& high) HWY_ATTR {
          low = hn::MulAdd(hn::Load(tag, w), p, low);
          high = hn::MulAdd(hn::Load(tag, w + lanes), p, high);
        },
        z_low, z_high);
    const auto pull_low = hn::Mul(z_low, hn::Set(tag, pull));
    const auto pull_high = hn::Mul(z_high, hn::Set(tag, pull));
    auto width_low = z_low;
    auto width_high = z_high;
    pass(
        [=](double* w, auto p, auto& low, auto& high) HWY_ATTR {
          const auto a = hn::NegMulAdd(pull_low, p, hn::Load(tag, w));
          const auto b = hn::NegMulAdd(pull_high, p, hn::Load(tag, w + lanes));
          hn::Store(a, tag, w);
          hn::Store(b, tag, w + lanes);
          low = hn::MulAdd(a, a, low);
          high = hn::MulAdd(b, b, high);
        },
        width_low, width_high);
    const auto finish = [=](double* at, auto z, auto width) HWY_ATTR {
      double* const mean = at + WhitenedRows::means * stride;
      hn::Store(hn::MulAdd(z, hn::Set(tag, step), hn::Load(tag, mean)), tag, mean);
      hn::Store(width, tag, at + WhitenedRows::squared_widths * stride);
      hn::Store(hn::Mul(z, hn::Set(tag, damping)), tag, at + WhitenedRows::products * stride);
    };
    finish(lines + i, z_low, width_low);
    finish(lines + i + lanes, z_high, width_high);
  }
}

Ranking rank(double* lines, std::size_t stride, Pending pending, Bonus bonus) {
  const Tag tag;
  const auto infinity = hn::Set(tag, std::numeric_limits<double>::infinity());
  const auto zero = hn::Zero(tag);
  auto top = hn::Neg(infinity);
  auto second = top;
  auto leader = zero;
  auto largest_product = zero;
  auto largest_width = zero;
  auto poison = zero;  // Becomes NaN if a score is not finite.
  auto id = hn::Iota(tag, 0);
  for (std::size_t i = 0; i < stride; i += hn::Lanes(tag)) {
    const auto load = [=](std::size_t line)
                          HWY_ATTR { return hn::Load(tag, lines + line * stride + i); };
    const auto z = load(WhitenedRows::products);
    const auto mean = hn::MulAdd(z, hn::Set(tag, pending.step), load(WhitenedRows::means));
    const auto square = hn::NegMulAdd(hn::Mul(z, hn::Set(tag, pending.shrink)), z,
                                      load(WhitenedRows::squared_widths));
    const auto width = hn::Sqrt(hn::Max(zero, square));
    const auto open_score = hn::MulAdd(
        width, hn::MulAdd(width, hn::Set(tag, bonus.quadratic), hn::Set(tag, bonus.linear)), mean);
    const auto score = hn::Sub(open_score, load(WhitenedRows::barriers));
    hn::Store(score, tag, lines + WhitenedRows::scores * stride + i);
    poison = hn::MulAdd(open_score, zero, poison);
    leader = hn::IfThenElse(hn::Gt(score, top), id, leader);
    second = hn::Max(second, hn::Min(top, score));
    top = hn::Max(top, score);
    largest_product = hn::Max(largest_product, hn::Abs(z));
    largest_width = hn::Max(largest_width, width);
    id = hn::Add(id, hn::Set(tag, static_cast<double>(hn::Lanes(tag))));
  }
  const auto largest = [=](auto v) HWY_ATTR { return hn::GetLane(hn::MaxOfLanes(tag, v)); };
  const auto best = hn::MaxOfLanes(tag, top);
  if (!hn::AllTrue(tag, hn::Eq(poison, zero))) return {.top = std::nan("")};
  const auto first = hn::MinOfLanes(tag, hn::IfThenElse(hn::Eq(top, best), leader, infinity));
  const auto leading = hn::And(hn::Eq(leader, first), hn::Eq(top, best));
  return {.leader = static_cast<std::uint32_t>(hn::GetLane(first)),
          .top = hn::GetLane(best),
          .runner_up = largest(hn::IfThenElse(leading, second, top)),
          .largest_product = largest(largest_product),
          .largest_width = largest(largest_width)};
}

std::uint32_t first_reaching(const double* scores, std::size_t stride, double bar, TieOrder ties) {
  const Tag tag;
  std::uint32_t first = 0;
  std::uint64_t least = std::numeric_limits<std::uint64_t>::max();
  for (std::size_t i = 0; i < stride; i += hn::Lanes(tag)) {
    const auto reaching = hn::Ge(hn::Load(tag, scores + i), hn::Set(tag, bar));
    for (std::uint64_t rest = bits_of(tag, reaching); rest != 0; rest &= rest - 1) {
      const auto row = static_cast<std::uint32_t>(i + std::countr_zero(rest));
      if (const std::uint64_t place = ties.rank(row); place <= least) {
        least = place;
        first = row;
      }
    }
  }
  return first;
}

}  // namespace
}  // namespace askbench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace askbench {

HWY_EXPORT(update);
HWY_EXPORT(rank);
HWY_EXPORT(first_reaching);

WhitenedRows::WhitenedRows(std::size_t rows, std::size_t columns)
    : stride_(round_up(rows, 16)),
      played_(round_up(columns, 2)),
      closed_(rows),
      lines_((first_column + played_.size()) * stride_) {
  std::ranges::fill(lines_.span(), 0);
  std::fill(line(barriers) + rows, line(barriers) + stride_,
            std::numeric_limits<double>::infinity());
}

void WhitenedRows::set(std::size_t row, std::span<const double> values) {
  for (std::size_t j = 0; j < values.size(); ++j) line(first_column + j)[row] = values[j];
  line(squared_widths)[row] = dot(values, values);
}

void WhitenedRows::update(std::size_t row, double count, double surprise) {
  for (std::size_t j = 0; j < played_.size(); ++j) played_[j] = line(first_column + j)[row];
  const double growth = 1 + count * squared_width(row);
  HWY_DYNAMIC_DISPATCH(update)
  (line(0), stride_, played_.data(), played_.size(), surprise / growth,
   count / (growth + std::sqrt(growth)), 1 / growth);
}

Ranking WhitenedRows::rank(const Pending& pending, Bonus bonus,
                           std::span<const std::uint8_t> closed) {
  if (!std::equal(closed.begin(), closed.end(), closed_.data())) {
    std::ranges::copy(closed, closed_.begin());
    std::ranges::transform(closed, line(barriers), [](std::uint8_t shut) {
      return shut != 0 ? std::numeric_limits<double>::infinity() : 0;
    });
  }
  return HWY_DYNAMIC_DISPATCH(rank)(line(0), stride_, pending, bonus);
}

std::uint32_t WhitenedRows::first_reaching(double bar, TieOrder ties) const {
  return HWY_DYNAMIC_DISPATCH(first_reaching)(line(scores), stride_, bar, ties);
}

}  // namespace askbench
#endif
