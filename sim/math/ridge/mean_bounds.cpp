#include "sim/math/ridge/mean_bounds.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "sim/math/bits.hpp"
#include "sim/math/kernels.hpp"
#include "sim/math/neighbours/nearest_set.hpp"
#include "sim/math/quantized/shared_products.hpp"
#include "sim/threads/parallel.hpp"

namespace askbench {
namespace {

constexpr std::size_t batch_size = RoundedBatch::most_rows;
static_assert(batch_size <= SharedProducts::most_rows && largest_cohort <= InterleavedRows::size);

void for_each_batch(std::span<const std::uint32_t> items, const auto& read) {
  for (std::size_t first = 0; first < items.size(); first += batch_size)
    read(items.subspan(first, std::min(batch_size, items.size() - first)));
}

void store(std::span<const std::uint32_t> items, const float* values, std::uint8_t slot,
           Readings& readings) {
  // Held in locals, since a store of a byte could change any member.
  const std::span all_values(readings.value);
  const std::span slots(readings.slot);
  for (std::size_t i = 0; i < items.size(); ++i) {
    all_values[items[i]] = values[i];
    slots[items[i]] = slot;
  }
}

}  // namespace

void MeanBounds::Trail::visit(std::size_t slot, std::span<const double> position,
                              std::span<const std::uint32_t> others) {
  std::array<std::int32_t, memory> products{};
  positions.set(slot, position);
  positions.products(others, positions[slot], products);
  const Rounding& here = positions.rounding(slot);
  for (std::size_t i = 0; i < others.size(); ++i) {
    const std::uint32_t other = others[i];
    const Rounding& there = positions.rounding(other);
    const double distance = rounded_distance(here, there, products[i]);
    least_distance[other] = std::max(0.0, distance - here.error - there.error);
    most_distance[other] = distance + here.error + there.error;
  }
}

MeanBounds::MeanBounds(const Matrix& pool)
    : rows_(sketch_of(pool).sketch.whole),
      bytes_(pool.derived().get("", [&] { return ByteProjections(pool); })),
      whole_trail_(pool.columns()),
      projection_trail_(bytes_.basis.size()),
      weighted_trail_(bytes_.basis.size()),
      projection_(bytes_.projection_lengths),
      residual_(bytes_.residual_lengths),
      reaching_(words_for(pool.rows())),
      rests_(pool.rows()),
      places_(pool.rows() + bits_overrun) {
  move_to(std::vector<double>(pool.columns()));
}

void MeanBounds::move_to(std::span<const double> theta) {
  slot_ = static_cast<std::uint8_t>(moves_++ % memory);
  if (used_slots_.size() < memory) used_slots_.push_back(slot_);
  std::vector<double> projection(bytes_.basis.size());
  bytes_.basis.project(theta, projection);
  whole_trail_.visit(slot_, theta, used_slots_);
  projection_trail_.visit(slot_, projection, used_slots_);
  std::ranges::transform(projection, bytes_.weights, projection.begin(), std::multiplies{});
  weighted_trail_.visit(slot_, projection, used_slots_);
  for (const std::uint32_t other : used_slots_) {
    const double most = whole_trail_.most_distance[other];
    const double share =
        most > 0 ? std::min(1.0, projection_trail_.least_distance[other] / most) : 0;
    projection_.drift[other] = float_above(weighted_trail_.most_distance[other]);
    residual_.drift[other] = float_above(
        most * std::sqrt(1 - (1 - ByteProjections::leak * ByteProjections::leak) * share * share));
  }
  projection_.drift.at(slot_) = residual_.drift.at(slot_) = 0;
  // The next move takes this slot, so whatever was read there must be read again now.
  const std::size_t oldest = moves_ % memory;
  projection_.drift.at(oldest) = residual_.drift.at(oldest) =
      std::numeric_limits<float>::infinity();
  const Rounding& weighted = weighted_trail_.positions.rounding(slot_);
  const double longest =
      ByteProjections::most_multiple * std::sqrt(static_cast<double>(projection.size()));
  theta_ = {whole_trail_.positions.rounding(slot_), weighted.unit, longest * weighted.error};
}

void MeanBounds::read_projections(std::span<const std::uint32_t> items) {
  for_each_batch(items, [&](std::span<const std::uint32_t> batch) {
    std::array<double, batch_size> units;
    std::array<std::int32_t, batch_size> products;
    std::array<float, batch_size> projections;
    std::ranges::transform(batch, units.begin(),
                           [&](std::uint32_t item) { return bytes_.units[item]; });
    listed_products(bytes_.multiples.span(), bytes_.basis.size(), batch,
                    weighted_trail_.positions[slot_], products);
    bound_projections(theta_, units, products, std::span(projections).first(batch.size()));
    store(batch, projections.data(), slot_, projection_);
  });
}

RoundedBatch MeanBounds::roundings_of(std::span<const std::uint32_t> batch) const {
  RoundedBatch roundings;
  for (std::size_t i = 0; i < batch.size(); ++i)
    roundings.set(i, rows_.rounding(batch[i]), bytes_.units[batch[i]]);
  return roundings;
}

void MeanBounds::read_residuals(std::span<const std::uint32_t> items) {
  for_each_batch(items, [&](std::span<const std::uint32_t> batch) {
    std::array<std::int32_t, batch_size> products;
    std::array<float, batch_size> projections;
    std::array<float, batch_size> residuals;
    rows_.products(batch, whole_trail_.positions[slot_], products);
    std::ranges::transform(batch, projections.begin(),
                           [&](std::uint32_t item) { return projection_.value[item]; });
    bound_residuals(theta_, roundings_of(batch), projections, products,
                    std::span(residuals).first(batch.size()));
    store(batch, residuals.data(), slot_, residual_);
  });
}

void MeanBounds::tighten(std::span<const std::uint32_t> items) {
  read_projections(items);
  read_residuals(items);
}

void MeanBounds::sweep(std::span<void* const> requests) {
  std::vector<MeanBounds*> members(requests.size());
  std::ranges::transform(requests, members.begin(),
                         [](void* each) { return static_cast<MeanBounds*>(each); });
  const MeanBounds& any = *members.front();
  const std::size_t projection_size = any.bytes_.basis.size();
  SharedProducts with_projections(projection_size);
  SharedProducts with_wholes(any.rows_.stride());
  for (MeanBounds* member : members) {
    with_projections.add(member->weighted_trail_.positions, member->slot_);
    with_wholes.add(member->whole_trail_.positions, member->slot_);
    std::ranges::fill(member->projection_.slot, member->slot_);
    std::ranges::fill(member->residual_.slot, member->slot_);
    member->used_slots_ = {member->slot_};
  }
  for_each_block(any.rows_.size(), batch_size, [&](std::size_t begin, std::size_t end) {
    std::vector<std::uint32_t> batch(end - begin);
    std::iota(batch.begin(), batch.end(), begin);
    std::array<SharedProducts::Column, largest_cohort> projection_products;
    std::array<SharedProducts::Column, largest_cohort> products;
    with_projections.multiply(any.bytes_.multiples.span().subspan(begin * projection_size),
                              batch.size(), projection_products);
    with_wholes.multiply(any.rows_.values(), any.rows_.pitch(), batch, products);
    const RoundedBatch roundings = any.roundings_of(batch);
    for (std::size_t lane = 0; lane < members.size(); ++lane) {
      MeanBounds& member = *members[lane];
      const auto projections = std::span(member.projection_.value).subspan(begin, batch.size());
      const auto residuals = std::span(member.residual_.value).subspan(begin, batch.size());
      bound_projections(member.theta_, roundings.projection_units, projection_products[lane],
                        projections);
      bound_residuals(member.theta_, roundings, projections, products[lane], residuals);
    }
  });
}

/// Whether to read every row in order is cheaper than to read the listed ones. The unit of cost is
/// one whole row read out of order, and a sample tells how many listed rows would need that. A
/// sweep is bound by memory if few trials share it, and by arithmetic if many do.
bool MeanBounds::sweep_pays(float threshold) {
  const double cost =
      static_cast<double>(rows_.size()) * std::max(0.15, 0.7 / static_cast<double>(sharers_));
  const auto stale = static_cast<double>(listed_.size());
  std::array<std::uint32_t, 64> sample;
  if (stale < cost || listed_.size() < sample.size()) return false;
  for (std::size_t i = 0; i < sample.size(); ++i)
    sample[i] = listed_[i * listed_.size() / sample.size()];
  read_projections(sample);
  const auto residuals =
      std::ranges::count_if(sample, [&](std::uint32_t item) { return !(score(item) < threshold); });
  const double projection_cost =
      static_cast<double>(bytes_.basis.size()) / static_cast<double>(2 * rows_.stride());
  return stale * (projection_cost + static_cast<double>(residuals) / sample.size()) > cost;
}

void MeanBounds::keep(const auto& passes) {
  std::size_t kept = 0;
  for (const std::uint32_t item : listed_) {
    listed_[kept] = item;
    kept += passes(item) ? 1 : 0;
  }
  listed_ = listed_.first(kept);
}

std::size_t MeanBounds::list(std::span<const float> widths, Bonus bonus, float threshold,
                             std::span<const std::uint8_t> closed) {
  const auto list_reaching = [&] {
    mark_reaching(projection_, residual_, widths, bonus, threshold, reaching_, rests_);
    listed_ = std::span(places_).first(list_bits(reaching_, places_));
  };
  list_reaching();
  swept_ = sweep_pays(threshold);
  if (!swept_) {
    read_projections(listed_);
    keep([&](std::uint32_t item) { return !(score(item) < threshold); });
  } else {
    // The trial's memory grows with its observations, until its factor becomes a d x d triangle.
    const std::size_t held =
        48 * rows_.size() + 18 * rows_.stride() * std::min(moves_ + 64, 2 * rows_.stride());
    sharers_ = share_pass({sweep, &rows_, rows_.values().size_bytes(), held}, this);
    list_reaching();
  }
  keep([&](std::uint32_t item) { return closed[item] == 0; });
  return listed_.size();
}

std::vector<std::uint32_t> MeanBounds::most_promising(std::size_t count) const {
  NearestSet best(count);
  for (const std::uint32_t item : listed_) {
    const float guess =
        score(item) - residual_.drift[residual_.slot[item]] * residual_.lengths[item];
    if (!std::isnan(guess)) best.offer({-guess, item});
  }
  std::vector<std::uint32_t> items;
  std::ranges::transform(best.sorted(), std::back_inserter(items), &Neighbour::id);
  return items;
}

std::span<const std::uint32_t> MeanBounds::read_listed(float threshold) {
  keep([&](std::uint32_t item) { return !(score(item) < threshold); });
  if (!swept_) read_residuals(listed_);
  return listed_;
}

}  // namespace askbench
