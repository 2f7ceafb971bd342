#include <fmt/core.h>

#include "oracles/builtin.hpp"
#include "oracles/cover/budgeted_sum.hpp"
#include "oracles/cover/rounds.hpp"

namespace askbench {
namespace {

/// Ads must be placed until they have drawn enough clicks. In most rounds items 0 and 1 give 1 and
/// clicks - 1. In one round of n, one of the other items gives them all.
class AdPlacement final : public Rounds {
 public:
  AdPlacement(const Parameters& parameters, const Inputs& /*inputs*/)
      : clicks_(static_cast<double>(parameters["clicks"].count())) {
    const std::size_t items = parameters["items"].count();
    if (parameters["clicks"].count() < items * items) {
      parameters["clicks"].expected(
          fmt::format("at least items squared, which is {}", items * items));
    }
    std::vector<double> weights(items - 1, 1);
    weights[0] = static_cast<double>((items - 1) * (items - 2));
    define(parameters, std::vector<double>(items, 1), std::move(weights));
  }

 private:
  bool numbered_by_rows() const override { return false; }

  std::shared_ptr<const Objective> make_objective(std::size_t index) override {
    using Weights = std::vector<BudgetedSum::Weight>;
    return std::make_shared<BudgetedSum>(index == 0
                                             ? Weights{{0, 1}, {1, clicks_ - 1}}
                                             : Weights{{static_cast<Item>(index + 1), clicks_}},
                                         clicks_);
  }

  double clicks_;
};

}  // namespace

void add_ad_placement(Registry& registry) {
  registry.add_oracle<Cover, AdPlacement>(
      {.name = "ad-placement",
       .summary = "Usually two ads together draw the clicks needed; rarely one other ad draws them "
                  "alone. Cumulative greedy puts the weaker of the two last.",
       .source = "Guillory and Bilmes, NIPS 2011",
       .parameters = Rounds::parameters(
           {{"items", types::whole(3, 10'000), 25, "ads to order"},
            {"clicks", types::whole(9, std::int64_t{1} << 53U), 100'000'000,
             "clicks needed in a round; at least items squared", Timing::changeable}})});
}

}  // namespace askbench
