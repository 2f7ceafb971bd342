#include "sim/math/mean_bounds.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "sim/math/kernels.hpp"
#include "sim/math/nearest_set.hpp"
#include "sim/parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/math/mean_bounds.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace askbench::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Lists the rows whose stale bound is not below the threshold, with the part of it that is not the
/// head's. One that is not a number is listed.
std::size_t scan(const MeanBounds::Readings& head, const float* head_lengths,
                 const MeanBounds::Readings& tail, const float* tail_lengths,
                 std::span<const float> widths, float linear, float quadratic, float threshold,
                 std::uint32_t* listed, float* rests) {
  std::size_t count = 0;
  const auto step = [&](auto tag, std::size_t i) HWY_ATTR {
    const hn::Rebind<std::int32_t, decltype(tag)> indices;
    const hn::Rebind<std::uint32_t, decltype(tag)> ids;
    const hn::Rebind<std::uint8_t, decltype(tag)> bytes;
    const auto part = [&](const MeanBounds::Readings& readings, const float* lengths) HWY_ATTR {
      const auto slots = hn::PromoteTo(indices, hn::LoadU(bytes, &readings.slot[i]));
      return hn::MulAdd(hn::GatherIndex(tag, readings.drift.data(), slots),
                        hn::LoadU(tag, lengths + i), hn::LoadU(tag, &readings.value[i]));
    };
    const auto width = hn::LoadU(tag, &widths[i]);
    const auto rest =
        hn::MulAdd(width, hn::MulAdd(width, hn::Set(tag, quadratic), hn::Set(tag, linear)),
                   part(tail, tail_lengths));
    const auto reaches = hn::Not(rest + part(head, head_lengths) < hn::Set(tag, threshold));
    hn::StoreU(hn::Compress(rest, reaches), tag, rests + count);
    const auto id = hn::Add(hn::Iota(ids, 0), hn::Set(ids, static_cast<std::uint32_t>(i)));
    hn::StoreU(hn::Compress(id, hn::RebindMask(ids, reaches)), ids, listed + count);
    count += hn::CountTrue(tag, reaches);
  };
  const hn::ScalableTag<float> wide;
  std::size_t i = 0;
  for (; i + hn::Lanes(wide) <= widths.size(); i += hn::Lanes(wide)) step(wide, i);
  for (; i < widths.size(); ++i) step(hn::CappedTag<float, 1>{}, i);
  return count;
}

}  // namespace
}  // namespace askbench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace askbench {
namespace {

// The head of row x is <a, P theta>, with a its rounded coordinates, and the tail is the rest. When
// theta moves by m, the tail moves by <x_out, m_out> + <P x - a, P m>. Cauchy-Schwarz bounds that
// by |(x_out, (P x - a) / leak)| |(m_out, leak P m)|.
constexpr double leak = 0.1;

constexpr double most_multiple = 127;

}  // namespace

HWY_EXPORT(scan);

MeanBounds::Index::Index(const Matrix& pool)
    : basis(sketch_of(pool).basis),
      sketch(sketch_of(pool).sketch),
      weights(basis.size(), 1e-9),
      units(pool.rows()),
      heads(pool.rows() * basis.size()),
      head_lengths(pool.rows()),
      tail_lengths(pool.rows()) {
  for (std::size_t row = 0; row < pool.rows(); row += 1 + pool.rows() / 4096) {
    const auto head = sketch.heads[row];
    for (std::size_t j = 0; j < weights.size(); ++j) weights[j] += std::abs(head[j]);
  }
  const double largest = largest_magnitude(weights);
  for (double& weight : weights) weight = std::sqrt(std::max(weight / largest, 1e-4));
  for_each_block(pool.rows(), 1024, [&](std::size_t begin, std::size_t end) {
    std::vector<double> weighted(weights.size());
    std::vector<double> misses(weights.size());
    for (std::size_t row = begin; row < end; ++row) {
      std::ranges::transform(sketch.heads[row], weights, weighted.begin(), std::divides{});
      const double step = std::max(largest_magnitude(weighted), 1.0) / most_multiple;
      divide(weighted, step);
      const auto head = heads.span().subspan(row * weights.size(), weights.size());
      for (std::size_t j = 0; j < head.size(); ++j) {
        head[j] = static_cast<std::int8_t>(weighted[j] + std::copysign(0.5, weighted[j]));
        misses[j] = (weighted[j] - head[j]) * weights[j];
        weighted[j] = head[j];
      }
      units[row] = step * sketch.heads.rounding(row).unit;
      head_lengths[row] = float_above(units[row] * length(weighted));
      const double error = sketch.head_errors[row] + units[row] * length(misses);
      tail_lengths[row] = float_above(std::hypot(sketch.tail_lengths[row], error / leak));
    }
  });
}

void MeanBounds::Trail::visit(std::size_t slot, std::span<const double> position,
                              std::size_t known) {
  std::array<std::uint32_t, memory> slots{};
  std::array<std::int32_t, memory> products{};
  std::iota(slots.begin(), slots.end(), 0);
  positions.set(slot, position);
  positions.products(std::span(slots).first(known), positions[slot], products);
  const Rounding& here = positions.rounding(slot);
  for (std::size_t other = 0; other < known; ++other) {
    const Rounding& there = positions.rounding(other);
    const double distance = rounded_distance(here, there, products[other]);
    least_distance[other] = std::max(0.0, distance - here.error - there.error);
    most_distance[other] = distance + here.error + there.error;
  }
}

MeanBounds::MeanBounds(const Matrix& pool)
    : index_(pool.derived().get("", [&] { return Index(pool); })),
      whole_trail_(pool.columns()),
      head_trail_(index_.basis.size()),
      weighted_trail_(index_.basis.size()),
      head_{std::vector<float>(pool.rows()), std::vector<std::uint8_t>(pool.rows())},
      tail_(head_),
      listed_(pool.rows()),
      scores_(pool.rows()),
      products_(pool.rows()) {
  move_to(std::vector<double>(pool.columns()));
}

void MeanBounds::move_to(std::span<const double> theta) {
  slot_ = static_cast<std::uint8_t>(moves_++ % memory);
  const std::size_t known = std::min(moves_, memory);
  std::vector<double> head(index_.basis.size());
  index_.basis.project(theta, head);
  whole_trail_.visit(slot_, theta, known);
  head_trail_.visit(slot_, head, known);
  std::ranges::transform(head, index_.weights, head.begin(), std::multiplies{});
  weighted_trail_.visit(slot_, head, known);
  for (std::size_t other = 0; other < known; ++other) {
    const double most = whole_trail_.most_distance[other];
    const double share = most > 0 ? std::min(1.0, head_trail_.least_distance[other] / most) : 0;
    head_.drift[other] = float_above(weighted_trail_.most_distance[other]);
    tail_.drift[other] = float_above(most * std::sqrt(1 - (1 - leak * leak) * share * share));
  }
  head_.drift.at(slot_) = tail_.drift.at(slot_) = 0;
  // The next move takes this slot, so whatever was read there must be read again now.
  const std::size_t oldest = moves_ % memory;
  head_.drift.at(oldest) = tail_.drift.at(oldest) = std::numeric_limits<float>::infinity();
}

double MeanBounds::head_error() const {
  return most_multiple * std::sqrt(static_cast<double>(index_.basis.size())) *
         weighted_trail_.positions.rounding(slot_).error;
}

void MeanBounds::read_heads(std::span<const std::uint32_t> items, const auto& take) {
  listed_products(index_.heads.span(), index_.basis.size(), items, weighted_trail_.positions[slot_],
                  products_);
  // Held in locals, since a store of a byte could change any member.
  const double unit = weighted_trail_.positions.rounding(slot_).unit;
  const double error = head_error();
  const std::uint8_t slot = slot_;
  const std::span units(index_.units);
  const std::span products(products_);
  const std::span values(head_.value);
  const std::span slots(head_.slot);
  for (std::size_t i = 0; i < items.size(); ++i) {
    const std::uint32_t item = items[i];
    const float value = float_above(units[item] * (unit * products[i] + error));
    values[item] = value;
    slots[item] = slot;
    take(i, value);
  }
}

void MeanBounds::read_tails(std::span<const std::uint32_t> items) {
  const Rounding theta = whole_trail_.positions.rounding(slot_);
  const double error = head_error();
  rows().products(items, whole_trail_.positions[slot_], products_);
  for (std::size_t i = items.size(); i-- > 0;) {  // The last rows are still in the cache.
    const std::uint32_t item = items[i];
    const Rounding& x = rows().rounding(item);
    const double most = x.unit * theta.unit * products_[i] + product_error(x, theta);
    const double head = head_.value[item];
    const double least_head =
        head - 2 * (index_.units[item] * error + 1e-6 * std::abs(head) + 1e-36);
    // A head that left the range of floats is no guide to its true value.
    tail_.value[item] = std::abs(head) < 1e36 ? float_above(most - least_head)
                                              : std::numeric_limits<float>::infinity();
    tail_.slot[item] = slot_;
  }
}

void MeanBounds::tighten(std::span<const std::uint32_t> items) {
  read_heads(items, [](std::size_t, float) {});
  read_tails(items);
}

void MeanBounds::keep(const auto& passes) {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < count_; ++i) {
    const bool stays = passes(i);
    listed_[kept] = listed_[i];
    scores_[kept] = scores_[i];
    kept += stays ? 1 : 0;
  }
  count_ = kept;
}

std::size_t MeanBounds::list(std::span<const float> widths, Bonus bonus, float threshold,
                             std::span<const std::uint8_t> closed) {
  const std::span listed(listed_);
  const std::span scores(scores_);
  const std::size_t stale = HWY_DYNAMIC_DISPATCH(scan)(
      head_, index_.head_lengths.data(), tail_, index_.tail_lengths.data(), widths,
      float_above(bonus.linear), float_above(bonus.quadratic), threshold, listed.data(),
      scores.data());
  std::size_t kept = 0;
  read_heads(listed.first(stale), [&](std::size_t i, float head) {
    const float score = scores[i] + head;
    listed[kept] = listed[i];
    scores[kept] = score;
    kept += score < threshold ? 0 : 1;
  });
  count_ = kept;
  keep([&](std::size_t i) { return closed[listed[i]] == 0; });
  return count_;
}

std::vector<std::uint32_t> MeanBounds::most_promising(std::size_t count) const {
  NearestSet best(count);
  for (std::size_t i = 0; i < count_; ++i) {
    const std::uint32_t item = listed_[i];
    const float guess = scores_[i] - tail_.drift[tail_.slot[item]] * index_.tail_lengths[item];
    if (!std::isnan(guess)) best.offer({-guess, item});
  }
  std::vector<std::uint32_t> items;
  std::ranges::transform(best.sorted(), std::back_inserter(items), &Neighbour::id);
  return items;
}

std::span<const std::uint32_t> MeanBounds::read_listed(float threshold) {
  keep([&](std::size_t i) { return !(scores_[i] < threshold); });
  read_tails(std::span(listed_).first(count_));
  return std::span(listed_).first(count_);
}

}  // namespace askbench
#endif
