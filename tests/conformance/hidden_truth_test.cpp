// Each learner plays two worlds that differ only in truths that it did not ask for in the first.

#include <fmt/core.h>

#include <algorithm>

#include "oracles/cover/budgeted_sum.hpp"
#include "sim/protocols/adaptation.hpp"
#include "sim/protocols/cover.hpp"
#include "sim/settings/value_text.hpp"
#include "tests/support/files.hpp"
#include "tests/support/harness.hpp"
#include "tests/support/plain.hpp"

namespace askbench::test {
namespace {

constexpr std::uint32_t items = 60;
constexpr std::size_t horizon = 12;

/// One bit of truth for each item, or in cover for each round.
using Bits = std::vector<int>;

Bits random_bits() {
  Random random(13, 0, "bits");
  Bits bits(items, 1);
  for (std::size_t i = 1; i < items; ++i) bits[i] = static_cast<int>(random.below(2));
  return bits;
}

std::vector<Item> labels_in(const Value& list) {
  std::vector<Item> labels;
  for (const Value& label : list.list()) labels.push_back(static_cast<Item>(label.count()));
  return labels;
}

/// Fixed points, whose target labels are given. The test labels do not change, so neither may the
/// error unless a prediction does.
class GivenLabels final : public Adaptation::Oracle {
 public:
  GivenLabels(const Parameters& parameters, const Inputs& /*inputs*/)
      : labels_(labels_in(parameters["bits"])) {
    Random random(14, 0, "points");
    const Bits bits = random_bits();
    const auto labels = std::make_shared<std::vector<Adaptation::Label>>(bits.begin(), bits.end());
    setup_ = {{make_pool("low-rank", items, 3, random), labels},
              make_pool("gaussian", items, 3, random),
              {"0", "1"}};
    test_ = {{setup_.target, labels}};
  }

  Outline outline() const override {
    return {
        .items = items, .traits = {Trait::whole_target, Trait::classes}, .answers = {{"0", "1"}}};
  }
  void draw(const Streams& /*streams*/) override {}
  const Adaptation::Setup& setup() const override { return setup_; }
  const Adaptation::Truth& truth() const override { return test_; }
  Adaptation::Feedback answer(const Item& item) override {
    return {static_cast<double>(labels_[item])};
  }

 private:
  std::vector<Item> labels_;
  Adaptation::Setup setup_;
  Adaptation::Truth test_;
};

/// In each round, the item that the round's bit names covers the objective.
class GivenRounds final : public Cover::Oracle {
 public:
  GivenRounds(const Parameters& parameters, const Inputs& /*inputs*/)
      : rounds_(labels_in(parameters["bits"])) {}

  Outline outline() const override {
    return {.items = setup_.items(), .traits = {Trait::oblivious, Trait::full_information}};
  }
  void draw(const Streams& /*streams*/) override {}
  const Cover::Setup& setup() const override { return setup_; }
  const Cover::Truth& truth() const override { return objective_; }
  Cover::Feedback answer(const Cover::Action& /*order*/) override {
    objective_ = {
        std::make_shared<BudgetedSum>(std::vector<BudgetedSum::Weight>{{rounds_[next_++], 1}}, 1)};
    return {objective_};
  }

 private:
  std::vector<Item> rounds_;
  std::size_t next_ = 0;
  Cover::Setup setup_{{1, 1, 1, 1}};
  Cover::Truth objective_;
};

class HiddenTruth : public ::testing::Test {
 protected:
  HiddenTruth() {
    const std::vector<Parameter> bits{
        {"bits", types::list_of(types::whole(0, 1)), types::required, ""}};
    registry_.add_oracle<Adaptation, GivenLabels>(
        {.name = "adaptation", .summary = ".", .parameters = bits});
    registry_.add_oracle<Cover, GivenRounds>({.name = "cover", .summary = ".", .parameters = bits});
  }

  std::vector<const Component*> learners_of(std::string_view family) const {
    std::vector<const Component*> learners;
    for (const Component& each : registry_.components()) {
      if (each.role == Role::learner && each.family == family) learners.push_back(&each);
    }
    EXPECT_FALSE(learners.empty());
    return learners;
  }

  std::string toml(const Component& learner, const Bits& bits) const {
    std::string oracle = fmt::format("type = '{}', bits = {}", learner.family,
                                     to_toml(Value::List(bits.begin(), bits.end())));
    if (std::ranges::count(learner.descriptor.needs, Trait::repeats) > 0) {
      Value::List features(items, Value::List(items, 0));
      Value::List theta;
      for (std::size_t i = 0; i < items; ++i) {
        features[i].list()[i] = 1;
        theta.emplace_back(2 * bits[i] - 1);
      }
      oracle = fmt::format("type = 'linear', features = {}, theta = {}", to_toml(features),
                           to_toml(theta));
    } else if (learner.family == "search") {
      Bits features(std::size_t{3} * items);
      std::ranges::generate(
          features, [random = Random()]() mutable { return static_cast<int>(random.below(9)); });
      oracle = fmt::format(
          "type = 'dataset-search', positive = 1, start = 0, marks.relevant = [0, 2], data = {{ "
          "path = '{}', labels = '{}' "
          "}}",
          scratch_.write("x.idx", idx({items, 3}, features)),
          scratch_.write("y.idx", idx({items}, bits)));
    }
    return fmt::format("horizon = {}\noracle = {{ {} }}\nlearner = [{{ type = '{}' }}]", horizon,
                       oracle, learner.descriptor.name);
  }

  /// The same bits for the start item and those that the learner asks, and the opposite elsewhere.
  Bits flipped_where_unasked(const Component& learner, const Bits& bits) const {
    Bits other = bits;
    for (std::size_t i = 1; i < items; ++i) other[i] = 1 - bits[i];
    for (const std::int64_t item : picks(toml(learner, bits), registry_)) other[item] = bits[item];
    return other;
  }

  const Registry& registry() const { return registry_; }

 private:
  Registry registry_ = builtin_registry();
  Scratch scratch_;
};

TEST_F(HiddenTruth, UnaskedLabelsChangeNoQueryInSearch) {
  const Bits bits = random_bits();
  for (const Component* learner : learners_of("search")) {
    const Bits other = flipped_where_unasked(*learner, bits);
    const auto asked = picks(toml(*learner, bits));
    EXPECT_EQ(picks(toml(*learner, other)), asked) << learner->descriptor.name;
  }
}

TEST_F(HiddenTruth, UnaskedLabelsChangeNoQueryOrPredictionInAdaptation) {
  const Bits bits = random_bits();
  for (const Component* learner : learners_of("adaptation")) {
    SCOPED_TRACE(learner->descriptor.name);
    const std::string first = toml(*learner, bits);
    const std::string second = toml(*learner, flipped_where_unasked(*learner, bits));
    EXPECT_EQ(picks(second, registry()), picks(first, registry()));
    EXPECT_EQ(curve(run(second, registry()), "error"), curve(run(first, registry()), "error"));
  }
}

TEST_F(HiddenTruth, OnlyClairvoyantLearnersFeelLaterRoundsInCover) {
  // Three rounds alike, and then nine that all favour one item or all favour the other.
  const Bits later_zero(items, 0);
  Bits later_one(items, 1);
  std::fill_n(later_one.begin(), 3, 0);
  for (const Component* learner : learners_of("cover")) {
    const auto first_orders = [&](const Bits& bits) {
      auto events = trace(scenario_from(toml(*learner, bits), registry()));
      events.resize(7);  // Up to the fourth query.
      return to_json(events);
    };
    EXPECT_EQ(first_orders(later_zero) != first_orders(later_one),
              learner->descriptor.has(Capability::clairvoyant))
        << learner->descriptor.name;
  }
}

}  // namespace
}  // namespace askbench::test
