#include "sim/protocols/cover/objective.hpp"

#include "sim/math/kernels.hpp"

namespace askbench {

CoverTime cover_time(const Objective& objective, std::span<const Item> order,
                     std::span<const double> costs) {
  const auto coverage = objective.start();
  CoverTime time;
  for (auto item = order.begin(); item != order.end() && !time.covered; ++item) {
    coverage->add(*item);
    time = {time.cost + costs[*item], coverage->deficit() == 0};
  }
  return time;
}

void rule_gains(GainRule rule, const Objective& objective, const Coverage& coverage,
                std::span<double> gains) {
  coverage.gains(gains);
  divide(gains, rule == GainRule::relative ? coverage.deficit() : objective.need());
}

}  // namespace askbench
