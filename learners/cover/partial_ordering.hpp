#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "learners/cover/shuffle.hpp"
#include "sim/protocols/cover.hpp"

namespace askbench {

/// An ordering that is filled in from the front, with what each expert suggests for its next
/// position. Without advice, expert v suggests item v; an adviser suggests its first unplaced item.
class PartialOrdering {
 public:
  PartialOrdering(std::size_t items, Cover::Advice advice)
      : order_(first_items(items)),
        places_(order_),
        advice_(std::move(advice)),
        cursors_(advice_ ? advice_->size() : 0) {}

  std::size_t position() const { return position_; }
  std::size_t unplaced() const { return order_.size() - position_; }
  bool placed(Item item) const { return places_[item] < position_; }
  Item random_unplaced(Random& random) const {
    return order_[position_ + random.below(unplaced())];
  }

  Item suggestion(std::uint32_t expert) {
    if (!advice_) return expert;
    const Cover::Action& advised = (*advice_)[expert];
    while (placed(advised[cursors_[expert]])) ++cursors_[expert];
    return advised[cursors_[expert]];
  }

  /// The experts who suggest this item.
  std::vector<std::uint32_t> backers(Item item) {
    if (!advice_) return {item};
    std::vector<std::uint32_t> experts = first_items(cursors_.size());
    std::erase_if(experts, [&](std::uint32_t expert) { return suggestion(expert) != item; });
    return experts;
  }

  void place(Item item) {
    const Item displaced = order_[position_];
    std::swap(order_[position_++], order_[places_[item]]);
    std::swap(places_[item], places_[displaced]);
  }

  /// The ordering, with the unplaced items shuffled.
  Cover::Action finish(Random& random) && {
    shuffle_quickly(std::span(order_).subspan(position_), random);
    return std::move(order_);
  }

 private:
  Cover::Action order_;
  std::vector<Item> places_;
  std::size_t position_ = 0;
  Cover::Advice advice_;
  std::vector<std::size_t> cursors_;
};

}  // namespace askbench
