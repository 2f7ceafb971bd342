#include "analysis/storage/shard.hpp"

#include <fmt/core.h>

#include <charconv>

#include "sim/error.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {

Shard Shard::parse(const std::string& text) {
  Shard shard{most, 0};
  const char* const last = &text[text.size()];
  const char* const slash = std::from_chars(text.data(), last, shard.index).ptr;
  if (*slash != '/' || std::from_chars(slash + 1, last, shard.count).ptr != last ||
      shard.index >= shard.count || shard.count > most) {
    throw InputError(
        fmt::format("--shard: found \"{}\", expected I/N with I from 0 to N - 1 and N up to {}",
                    printable(text), most));
  }
  return shard;
}

ShardAssignment::ShardAssignment(const Results& layout)
    : trials_(layout.trials), ranks_(layout.points) {
  // A grid's costs repeat with a short period, which must not fall in step with the shards.
  std::vector<Item> order = first_items(layout.points);
  Random(0, 0, "deal").shuffle(std::span(order));
  std::ranges::stable_sort(order, std::greater{},
                           [&](Item point) { return layout.steps_at(point).back(); });
  for (std::size_t rank = 0; rank < order.size(); ++rank) ranks_[order[rank]] = rank;
}

std::size_t ShardAssignment::shard_of(const Cell& cell, std::size_t shards) const {
  // Back and forth, so that the first shard does not get the longest of every round.
  const std::size_t card = ranks_[cell.point] * trials_ + cell.trial;
  return card / shards % 2 == 0 ? card % shards : shards - 1 - card % shards;
}

}  // namespace askbench
