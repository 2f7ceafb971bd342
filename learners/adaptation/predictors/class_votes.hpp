#pragma once

#include <algorithm>
#include <vector>

#include "sim/protocols/adaptation.hpp"

namespace askbench {

/// One point's votes. It lists only the classes that have any.
class ClassVotes {
 public:
  void add(Adaptation::Label label, double weight) {
    auto found = std::ranges::find(votes_, label, &Vote::label);
    if (found == votes_.end()) found = votes_.insert(found, {label, 0});
    found->weight += weight;
  }
  void add(const ClassVotes& other, double weight) {
    for (const Vote& vote : other.votes_) add(vote.label, weight * vote.weight);
  }

  /// A tie goes to the class that got a vote first.
  Adaptation::Label winner() const { return std::ranges::max(votes_, {}, &Vote::weight).label; }

  /// The winner's chance of being wrong, divided by 1 plus the weight of the votes. The weight of
  /// queries still `pending` counts tenfold there, as their answers may well settle the matter.
  double uncertainty(std::size_t classes, double pending) const {
    constexpr double prior = 0.2;  // Imagined votes, shared among the classes.
    double total = prior;
    double most = 0;
    for (const Vote& vote : votes_) {
      total += vote.weight;
      most = std::max(most, vote.weight);
    }
    const double wrong = 1 - (most + prior / static_cast<double>(classes)) / total;
    return wrong / (1 + total + 10 * pending);
  }

 private:
  struct Vote {
    Adaptation::Label label;
    double weight;
  };
  std::vector<Vote> votes_;
};

}  // namespace askbench
