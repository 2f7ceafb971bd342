#include <fmt/core.h>

#include "learners/builtin.hpp"
#include "sim/protocols/cover.hpp"

namespace askbench {
namespace {

/// Plays the listed items first, and then the others by id.
class FixedOrdering final : public Cover::Learner {
 public:
  explicit FixedOrdering(const Briefing<Cover>& briefing) {
    std::vector<bool> listed(briefing.setup.items());
    for (const Value& item : briefing.parameters["order"].list())
      listed[order_.emplace_back(static_cast<Item>(item.count()))] = true;
    for (Item item = 0; item < listed.size(); ++item) {
      if (!listed[item]) order_.push_back(item);
    }
  }

  Move act(const Cover::Context& /*context*/) override { return order_; }

  void observe(Ticket /*ticket*/, const Cover::Action& /*order*/,
               const Cover::Feedback& /*feedback*/) override {}

 private:
  Cover::Action order_;
};

void check_order(const Parameters& parameters, const Outline& outline) {
  std::vector<bool> listed(outline.items);
  for (const Value& item : parameters["order"].list()) {
    if (item.count() >= outline.items || listed[item.count()])
      item.expected(fmt::format("an item below {}, once", outline.items));
    listed[item.count()] = true;
  }
}

}  // namespace

void add_fixed_ordering(Registry& registry) {
  registry.add_learner<Cover, FixedOrdering>(
      {.name = "fixed",
       .summary = "Always plays one ordering.",
       .parameters = {{"order", types::list_of(types::whole(0)), Value::List{},
                       "the first items; the others follow by id"}},
       .check = check_order});
}

}  // namespace askbench
