#include "learners/adaptation/rules/multiset_cover.hpp"

#include <algorithm>
#include <numeric>

#include "sim/math/tie_order.hpp"

namespace askbench {
namespace {

/// Every point's gain, kept up to date as points are taken.
class Gains {
 public:
  Gains(const TrialNeighbours& neighbourhoods, std::uint32_t sources,
        std::vector<std::uint32_t> deficits)
      : neighbourhoods_(neighbourhoods),
        sources_(sources),
        deficits_(std::move(deficits)),
        served_(deficits_.size()),
        starts_(deficits_.size() + 1) {
    const auto for_each_link = [&](const auto& visit) {
      for (Item z = 0; z < deficits_.size(); ++z) {
        if (deficits_[z] > 0) for_each_target_around(z, [&](Item x) { visit(x, z); });
      }
    };
    for_each_link([&](Item x, Item /*z*/) { ++served_[x]; });
    std::inclusive_scan(served_.begin(), served_.end(), starts_.begin(), std::plus{},
                        std::size_t{0});
    starts_.back() = starts_[served_.size() - 1];
    clients_.resize(starts_.back());
    for_each_link([&](Item x, Item z) { clients_[--starts_[x]] = z; });
  }

  std::uint32_t of(Item x) const { return deficits_[x] + served_[x]; }

  void take(Item x) {
    if (std::exchange(deficits_[x], 0) > 0) satisfied(x);
    for (const Item z : std::span(clients_).subspan(starts_[x], starts_[x + 1] - starts_[x])) {
      if (deficits_[z] == 0) continue;
      if (--deficits_[z] == 0) satisfied(z);
    }
  }

 private:
  void for_each_target_around(Item z, const auto& visit) const {
    for (const std::uint32_t id : neighbourhoods_[z]) {
      if (id >= sources_) visit(id - sources_);
    }
  }

  void satisfied(Item z) {
    for_each_target_around(z, [&](Item x) { --served_[x]; });
  }

  const TrialNeighbours& neighbourhoods_;
  std::uint32_t sources_;
  std::vector<std::uint32_t> deficits_;
  std::vector<std::uint32_t> served_;  ///< How many of each point's clients still have a deficit.
  std::vector<std::size_t> starts_;    ///< Where each point's clients begin in `clients_`.
  std::vector<Item> clients_;  ///< For each point, those that have it in their neighbourhood.
};

}  // namespace

MultisetCover::MultisetCover(const Geometry& geometry, std::size_t k, std::size_t k_prime)
    : geometry_(geometry),
      neighbourhoods_(geometry.neighbourhoods(k_prime)),
      deficits_(neighbourhoods_.size()) {
  for (std::size_t x = 0; x < deficits_.size(); ++x)
    deficits_[x] =
        static_cast<std::uint32_t>(k - std::min(k, geometry.sources_in(neighbourhoods_[x])));
}

std::vector<Item> MultisetCover::safe_set() const {
  std::vector<Item> items = first_items(deficits_.size());
  std::erase_if(items, [&](Item x) { return deficits_[x] == 0; });
  return items;
}

// Gains only fall. So each candidate waits in the bucket of a gain that it once had, and moves to a
// lower bucket if its gain has fallen by the time its turn comes.
std::vector<Item> MultisetCover::greedy_cover(std::span<const Item> candidates) const {
  Gains gains(neighbourhoods_, geometry_.sources(), deficits_);
  std::vector<std::vector<Item>> buckets(1);
  for (const Item x : candidates) {
    if (gains.of(x) >= buckets.size()) buckets.resize(gains.of(x) + 1);
    buckets[gains.of(x)].push_back(x);
  }
  std::vector<Item> taken;
  for (; buckets.size() > 1; buckets.pop_back()) {
    for (const Item x : in_tie_order(std::move(buckets.back()), geometry_.ties())) {
      if (gains.of(x) < buckets.size() - 1) {
        buckets[gains.of(x)].push_back(x);
      } else {
        gains.take(x);
        taken.push_back(x);
      }
    }
  }
  return taken;
}

}  // namespace askbench
