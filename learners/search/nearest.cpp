#include <algorithm>
#include <cmath>

#include "learners/builtin.hpp"
#include "sim/math/neighbours/neighbours.hpp"
#include "sim/protocols/search.hpp"

namespace askbench {
namespace {

/// One item's neighbours in order, found a few more at a time.
class NeighbourWalk {
 public:
  explicit NeighbourWalk(Item origin) : origin_(origin) {}

  /// The nearest item that is not shown. There must be one.
  Neighbour next(const Search::Arms& pool, std::span<const std::uint8_t> shown, TieOrder ties) {
    for (;; ++place_) {
      if (place_ == order_.size())
        order_ =
            neighbours_of_row(pool, origin_, std::max<std::size_t>(64, 4 * order_.size()), ties);
      if (shown[order_[place_].id] == 0) return order_[place_];
    }
  }

  void restart() { place_ = 0; }

 private:
  Item origin_;
  std::vector<Neighbour> order_;
  std::size_t place_ = 0;
};

/// Plays the unseen item that is nearest to any of its origins.
class Nearest final : public Search::Learner {
 public:
  Nearest(const Briefing<Search>& briefing, bool adaptive)
      : setup_(briefing.setup),
        ties_(briefing.ties),
        adaptive_(adaptive),
        shown_(setup_.features->rows()) {
    for (const Search::Example& start : setup_.start) {
      walks_.emplace_back(start.item);
      shown_[start.item] = 1;
    }
    if (walks_.empty())
      walks_.emplace_back(static_cast<Item>(Random(briefing.random).below(shown_.size())));
  }

  Move act(const Search::Context& /*context*/) override {
    if (setup_.repeats && asked_++ % shown_.size() == 0) {
      std::ranges::fill(shown_, 0);
      std::ranges::for_each(walks_, &NeighbourWalk::restart);
    }
    chosen_ = {HUGE_VAL, 0};
    for (NeighbourWalk& walk : walks_)
      chosen_ = std::min(chosen_, walk.next(setup_.features, shown_, ties_), NearerFirst{ties_});
    shown_[chosen_.id] = 1;
    return chosen_.id;
  }

  void observe(Ticket /*ticket*/, const Item& item, const Search::Feedback& feedback) override {
    if (adaptive_ && feedback.reward > setup_.rewards.threshold) walks_.emplace_back(item);
  }

  Value::Table explain(const Item& /*item*/) const override {
    return {{"score", -std::sqrt(chosen_.distance)}};
  }

 private:
  const Search::Setup& setup_;
  TieOrder ties_;
  bool adaptive_;
  std::vector<std::uint8_t> shown_;
  std::vector<NeighbourWalk> walks_;
  std::size_t asked_ = 0;
  Neighbour chosen_;
};

}  // namespace

void add_nearest(Registry& registry) {
  registry.add_learner<Search, Nearest>(
      {.name = "nearest",
       .summary = "Plays the start items' neighbours in order, ignoring feedback. Without a start "
                  "item it draws one; where items repeat, it goes round again.",
       .capabilities = {Capability::randomised},
       .needs = {Trait::fixed_items}},
      false);
  registry.add_learner<Search, Nearest>(
      {.name = "nearest-adaptive",
       .summary = "Plays the unseen item that is nearest to any known positive.",
       .capabilities = {Capability::randomised},
       .needs = {Trait::pool}},
      true);
}

}  // namespace askbench
