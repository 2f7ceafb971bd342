#pragma once

#include <memory>
#include <vector>

#include "sim/protocols/search.hpp"

namespace askbench {

/// A labeler who, with each reward, may point at features of the item that matter.
class Marker {
 public:
  /// The declaration of an oracle's `marks`, with `more` keys of its own.
  static Parameter parameter(const std::vector<Parameter>& more = {});

  /// `marks` is the resolved table. `usual_chance` holds unless it has a `probability`.
  Marker(const Parameters& marks, std::size_t features, double usual_chance = 0.1);

  /// Each group that the item has a non-zero feature in is marked, whole, with one chance if such a
  /// feature is relevant and with another if none is. A feature in no group is a group by itself.
  std::vector<std::uint32_t> mark(const Matrix& arms, Item item,
                                  const std::function<bool(std::uint32_t)>& relevant,
                                  Random& random) const;
  double chance_if_relevant() const { return chance_; }

 private:
  double chance_;
  double wrong_;
  std::vector<std::vector<std::uint32_t>> groups_;
  std::vector<std::uint32_t> group_of_;  ///< Past the groups for a feature that is in none.
};

}  // namespace askbench
