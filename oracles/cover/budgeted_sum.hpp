#pragma once

#include <vector>

#include "sim/protocols/cover/objective.hpp"

namespace askbench {

/// F(S) = min(sum of the weights of S, need) / need.
class BudgetedSum final : public Objective {
 public:
  struct Weight {
    Item item;
    double weight;
  };

  /// Items that are not listed weigh nothing. None is listed twice.
  BudgetedSum(std::vector<Weight> weights, double need);

  double need() const override { return need_; }
  bool whole_units() const override { return slack_ == 0; }
  std::unique_ptr<Coverage> start() const override;

 private:
  class Sum;

  std::vector<Weight> weights_;
  double need_;
  double slack_;
};

}  // namespace askbench
