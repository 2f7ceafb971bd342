// A search learner as a plugin: Rocchio's relevance feedback.

#include "sim/math/kernels.hpp"
#include "sim/math/largest_product.hpp"
#include "sim/plugin.hpp"

using namespace askbench;

/// Plays the item most like the sum of those that it has seen, each times its reward.
class Rocchio final : public Search::Learner {
 public:
  explicit Rocchio(const Briefing<Search>& briefing)
      : features_(briefing.setup.features),
        largest_(features_, briefing.ties),
        against_(briefing.parameters["against"].real()),
        query_(features_->columns()) {
    for (const auto& [item, reward] : briefing.setup.start) observe(0, item, {reward});
  }

  Move act(const Search::Context& context) override {
    return largest_.find(query_, context.closed);
  }

  void observe(Ticket /*ticket*/, const Item& item, const Search::Feedback& feedback) override {
    add_scaled(feedback.reward * (feedback.reward < 0 ? against_ : 1), features_->row(item),
               query_);
  }

  void report(Recorder& recorder) const override { recorder.set("query_length", length(query_)); }

 private:
  Search::Arms features_;
  LargestProduct largest_;
  double against_;
  std::vector<double> query_;
};

ASKBENCH_PLUGIN(registry) {
  registry.add_learner<Search, Rocchio>(
      {.name = "rocchio",
       .summary = "Moves its query towards rewarded items, and away from the others.",
       .parameters = {{"against", types::real_from(0), 0.25, "the weight of a negative reward"}},
       .series = {{"query_length", "the length of its query"}},
       .needs = {Trait::fixed_items}});
}
