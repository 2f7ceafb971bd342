#include "learners/builtin.hpp"
#include "learners/search/models/uniform_choice.hpp"
#include "sim/protocols/search.hpp"

namespace askbench {
namespace {

class RandomSearch final : public Search::Learner {
 public:
  explicit RandomSearch(const Briefing<Search>& briefing)
      : random_(briefing.random), choice_(briefing.setup.features->rows()) {}

  Move act(const Search::Context& context) override {
    closed_ = context.closed;
    return choice_.draw(closed_, random_);
  }

  void observe(Ticket /*ticket*/, const Item& /*item*/,
               const Search::Feedback& /*feedback*/) override {}

  Value::Table explain(const Item& /*item*/) const override {
    return {{"probability", UniformChoice::probability(closed_)}};
  }

 private:
  Random random_;
  UniformChoice choice_;
  std::span<const std::uint8_t> closed_;
};

}  // namespace

void add_random_search(Registry& registry) {
  registry.add_learner<Search, RandomSearch>({.name = "random",
                                              .summary = "Plays an item on offer, uniformly.",
                                              .capabilities = {Capability::randomised}});
}

}  // namespace askbench
