#include <cmath>

#include "learners/builtin.hpp"
#include "learners/search/models/linear_learner.hpp"
#include "learners/search/models/uniform_choice.hpp"

namespace askbench {
namespace {

/// Greedy for the ridge estimate, apart from uniform plays.
class Exploring : public LinearLearner {
 public:
  explicit Exploring(const Briefing<Search>& briefing)
      : LinearLearner(briefing, Play::optimistic, [](const Regression&) { return 0.0; }),
        uniform_(briefing.setup.features->rows()) {
    if (const Value* epsilon = briefing.parameters.find("epsilon")) epsilon_ = epsilon->real();
    learn_start<LinearLearner>(*this, briefing.setup);
  }

  Move act(const Search::Context& context) override {
    closed_ = context.closed;
    greedy_ = choose(context);
    return epsilon_ > 0 && random().uniform() < epsilon_ ? uniform_.draw(closed_, random())
                                                         : greedy_;
  }

  Value::Table explain(const Item& item) const override {
    Value::Table fields = LinearLearner::explain(item);
    fields.emplace_back("probability", epsilon_ * UniformChoice::probability(closed_) +
                                           (item == greedy_ ? 1 - epsilon_ : 0));
    return fields;
  }

 protected:
  void set_epsilon(double epsilon) { epsilon_ = epsilon; }

 private:
  double epsilon_ = 0;
  UniformChoice uniform_;
  std::span<const std::uint8_t> closed_;
  Item greedy_ = 0;
};

/// Explores for a fixed number of queries, and learns from those alone.
class ExploreThenCommit final : public Exploring {
 public:
  explicit ExploreThenCommit(const Briefing<Search>& briefing) : Exploring(briefing) {
    const Value& rounds = briefing.parameters["rounds"];
    rounds_ = rounds.given()
                  ? rounds.count()
                  : static_cast<std::size_t>(std::round(std::cbrt(std::pow(briefing.horizon, 2))));
  }

  Move act(const Search::Context& context) override {
    set_epsilon(asked_++ < rounds_ ? 1 : 0);
    return Exploring::act(context);
  }

  void observe(Ticket ticket, const Item& item, const Search::Feedback& feedback) override {
    if (ticket < rounds_) Exploring::observe(ticket, item, feedback);
  }

 private:
  std::size_t rounds_;
  std::size_t asked_ = 0;
};

}  // namespace

void add_exploring_learners(Registry& registry) {
  const auto described = [](Descriptor descriptor) {
    return LinearLearner::described(std::move(descriptor), Play::optimistic);
  };
  registry.add_learner<Search, Exploring>(
      described({.name = "greedy",
                 .summary = "Plays the item whose ridge estimate is largest: oful with radius 0.",
                 .parameters = {ridge_parameter()}}));
  registry.add_learner<Search, Exploring>(
      described({.name = "epsilon-greedy",
                 .summary = "Like greedy, but now and then plays uniformly.",
                 .parameters = {ridge_parameter(),
                                {"epsilon", types::chance(), 0.1, "the chance of a uniform play"}},
                 .capabilities = {Capability::randomised}}));
  registry.add_learner<Search, ExploreThenCommit>(
      described({.name = "explore-then-commit",
                 .summary = "Plays uniformly at first, and then greedily for what that taught it.",
                 .parameters = {ridge_parameter(),
                                {"rounds", types::whole(0), types::unset(),
                                 "uniform plays; by default horizon^(2/3)"}},
                 .capabilities = {Capability::randomised}}));
}

}  // namespace askbench
