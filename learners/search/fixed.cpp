#include <fmt/core.h>

#include "learners/builtin.hpp"
#include "sim/protocols/search.hpp"

namespace askbench {
namespace {

class Fixed final : public Search::Learner {
 public:
  explicit Fixed(const Briefing<Search>& briefing)
      : item_(static_cast<Item>(briefing.parameters["item"].count())) {}

  Move act(const Search::Context& /*context*/) override { return item_; }
  void observe(Ticket /*ticket*/, const Item& /*item*/,
               const Search::Feedback& /*feedback*/) override {}

 private:
  Item item_;
};

void check_item(const Parameters& parameters, const Outline& outline) {
  if (parameters["item"].count() >= outline.items)
    parameters["item"].expected(fmt::format("an item from 0 to {}", outline.items - 1));
}

}  // namespace

void add_fixed_item(Registry& registry) {
  registry.add_learner<Search, Fixed>({.name = "fixed",
                                       .summary = "Always plays one item.",
                                       .parameters = {{"item", types::whole(0), 0, "the item"}},
                                       .needs = {Trait::repeats},
                                       .check = check_item});
}

}  // namespace askbench
