#include "learners/builtin.hpp"
#include "sim/protocols/cover.hpp"

namespace askbench {
namespace {

class RandomOrdering final : public Cover::Learner {
 public:
  explicit RandomOrdering(const Briefing<Cover>& briefing)
      : random_(briefing.random), order_(first_items(briefing.setup.items())) {}

  Move act(const Cover::Context& /*context*/) override {
    random_.shuffle(std::span(order_));
    return order_;
  }

  void observe(Ticket /*ticket*/, const Cover::Action& /*order*/,
               const Cover::Feedback& /*feedback*/) override {}

 private:
  Random random_;
  Cover::Action order_;
};

}  // namespace

void add_random_ordering(Registry& registry) {
  registry.add_learner<Cover, RandomOrdering>({.name = "random",
                                               .summary = "Plays a uniformly random ordering.",
                                               .capabilities = {Capability::randomised}});
}

}  // namespace askbench
