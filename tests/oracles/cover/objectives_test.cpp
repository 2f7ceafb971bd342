#include "sim/protocols/cover.hpp"

#include <algorithm>

#include "oracles/cover/budgeted_sum.hpp"
#include "oracles/cover/hypotheses.hpp"
#include "oracles/cover/topic_objective.hpp"
#include "tests/support/harness.hpp"

namespace askbench::test {
namespace {

using ObjectivePtr = std::shared_ptr<const Objective>;
constexpr std::size_t items = 6;

ObjectivePtr sum_of(const std::vector<double>& weights, double need) {
  std::vector<BudgetedSum::Weight> listed(weights.size());
  for (Item item = 0; item < weights.size(); ++item) listed[item] = {item, weights[item]};
  return std::make_shared<BudgetedSum>(std::move(listed), need);
}

CoverTime in_order(const ObjectivePtr& objective, std::size_t count) {
  return cover_time(*objective, first_items(count), std::vector<double>(count, 1));
}

Cover::Action solve(const char* reference, const Cover::Setup& setup, const Cover::Truth& log) {
  return std::any_cast<Cover::Reference>(
      builtins().find(Role::learner, "cover", reference).factory)(setup, log);
}

double loss_of(const Cover::Action& order, const Cover::Setup& setup, const Cover::Truth& log) {
  double loss = 0;
  for (const auto& objective : log)
    loss += std::min(cover_time(*objective, order, setup.costs).cost, setup.truncation);
  return loss;
}

TEST(CoverTime, TenGainsOfATenthCoverAtTen) {
  EXPECT_EQ(in_order(sum_of(std::vector(12, 0.1), 1), 12).cost, 10);
}

TEST(CoverTime, WholeUnitsHaveNoTolerance) {
  EXPECT_EQ(in_order(sum_of({1e15 - 1, 0, 1, 0}, 1e15), 4).cost, 3);
}

/// An objective, and what it has met of its need with a set of items, from its definition.
struct Twin {
  ObjectivePtr objective;
  std::function<double(unsigned set)> met;
};

bool has(unsigned set, std::size_t item) { return (set >> item & 1U) != 0; }

Twin random_sum(Random& random) {
  std::vector<double> weights(items);
  for (double& weight : weights) weight = static_cast<double>(random.below(4));
  return {sum_of(weights, 7), [weights](unsigned set) {
            double sum = 0;
            for (std::size_t item = 0; item < items; ++item)
              sum += has(set, item) ? weights[item] : 0;
            return sum;
          }};
}

Twin random_topics(TopicObjective::Service service, Random& random) {
  std::vector<std::vector<double>> dense(items, std::vector<double>(4));
  SparseRows rows;
  for (auto& row : dense) {
    for (double& strength : row) strength = std::clamp(3 * random.uniform() - 1.5, 0.0, 1.0);
    rows.push_dense(row);
    rows.end_row();
  }
  const auto strengths = std::make_shared<TopicObjective::Strengths>(rows, 4);
  std::vector weights{1.0, 2.0, 3.0, 4.0};
  weights[random.below(4)] *= static_cast<double>(random.below(2));
  return {std::make_shared<TopicObjective>(strengths, weights, service, 8), [=](unsigned set) {
            double sum = 0;
            for (std::size_t topic = 0; topic < 4; ++topic) {
              double missed = 1;
              for (std::size_t item = 0; item < items; ++item) {
                const double miss = has(set, item) ? 1 - dense[item][topic] : 1;
                missed = service == TopicObjective::Service::best ? std::min(missed, miss)
                                                                  : missed * miss;
              }
              sum += weights[topic] * (1 - missed);
            }
            return sum;
          }};
}

Labels random_column(std::size_t rows, Random& random) {
  Labels column{std::vector<std::uint32_t>(rows), std::vector<std::string>(1 + random.below(3))};
  for (std::uint32_t& id : column.ids)
    id = static_cast<std::uint32_t>(random.below(column.classes.size()));
  return column;
}

Twin random_diagnosis(Random& random) {
  const std::size_t rows = 1 + random.below(600);
  std::vector<Labels> tests(items);
  for (Labels& test : tests) test = random_column(rows, random);
  const auto classes =
      random.below(2) == 0 ? std::optional(random_column(rows, random)) : std::nullopt;
  const auto table = std::make_shared<Hypotheses>(tests, classes);
  const std::size_t row = random.below(rows);
  const std::size_t leave = 1 + random.below(rows);
  const auto is_rival = [=](std::size_t other) {
    return classes ? classes->ids[other] != classes->ids[row] : other != row;
  };
  const auto ruled_out = [tests, row, is_rival, table](unsigned set) {
    double count = 0;
    for (std::size_t other = 0; other < table->rows(); ++other) {
      const auto differs = [&](Item test) {
        return has(set, test) && tests[test].ids[other] != tests[test].ids[row];
      };
      count += is_rival(other) && std::ranges::any_of(first_items(items), differs) ? 1 : 0;
    }
    return count;
  };
  const ObjectivePtr objective = Hypotheses::objective(table->new_memo(), row, leave);
  const auto rivals = static_cast<double>(std::ranges::count_if(first_items(rows), is_rival));
  EXPECT_EQ(objective->need(),
            std::clamp(rivals - static_cast<double>(leave - 1), 0.0, ruled_out(63)));
  return {objective, ruled_out};
}

std::vector<Twin> one_of_each(Random& random) {
  return {random_sum(random), random_topics(TopicObjective::Service::independent, random),
          random_topics(TopicObjective::Service::best, random), random_diagnosis(random)};
}

void check_along(const Twin& twin, std::span<const Item> order) {
  const auto deficit = [&](unsigned set) {
    return std::max(0.0, twin.objective->need() - twin.met(set));
  };
  auto coverage = twin.objective->start();
  std::vector<double> earlier(items, HUGE_VAL);
  std::vector<double> gains(items);
  unsigned set = 0;
  for (const Item next : order) {
    ASSERT_NEAR(coverage->deficit(), deficit(set), 1e-9);
    coverage->gains(gains);
    for (Item item = 0; item < items; ++item) {
      ASSERT_NEAR(gains[item], deficit(set) - deficit(set | 1U << item), 1e-9);
      ASSERT_GE(gains[item], 0);                      // Monotone.
      ASSERT_LE(gains[item], earlier[item] + 1e-12);  // Submodular.
    }
    earlier = gains;
    coverage = coverage->copy();
    coverage->add(next);
    set |= 1U << next;
  }
}

TEST(Objectives, MatchTheirDefinitionsAndAreMonotoneAndSubmodular) {
  Random random(25, 0, "objectives");
  Cover::Action order = first_items(items);
  for (int i = 0; i < 40; ++i) {
    for (const Twin& twin : one_of_each(random)) {
      for (int walk = 0; walk < 4; ++walk) {
        random.shuffle(std::span(order));
        check_along(twin, order);
      }
    }
  }
}

TEST(OfflineOptimal, IsTheBestOfAllOrderings) {
  Random random(26, 0, "optimal");
  for (int i = 0; i < 12; ++i) {
    const std::vector<Twin> twins = one_of_each(random);
    Cover::Truth log;
    for (int round = 0; round < 7; ++round) log.push_back(twins[random.below(4)].objective);
    Cover::Setup setup{std::vector<double>(items), i % 2 == 0 ? HUGE_VAL : 6};
    for (double& cost : setup.costs) cost = static_cast<double>(1 + random.below(4));
    Cover::Action order = first_items(items);
    double least = loss_of(order, setup, log);
    while (std::ranges::next_permutation(order).found)
      least = std::min(least, loss_of(order, setup, log));
    EXPECT_EQ(loss_of(solve("offline-optimal", setup, log), setup, log), least);
  }
}

TEST(References, NeverRepeatAnItem) {
  for (const char* reference :
       {"offline-adaptive-residual", "offline-cumulative", "offline-optimal"}) {
    EXPECT_THAT(solve(reference, {{1, 1, 1, 1}}, {sum_of({1, 1, 1, 1}, 1)}),
                ElementsAre(0, 1, 2, 3));
  }
}

TEST(References, GiveTheDerivedCoverTimesOnTheAdExample) {
  // One whole rotation has every objective in its exact proportion.
  const Results results = run(R"(
    horizon = 575
    oracle = { type = "ad-placement", items = 25, draw = "rotating" }
    learner = [{ type = "offline-adaptive-residual" }, { type = "offline-cumulative" }])");
  EXPECT_DOUBLE_EQ(finals(results, "cover_time", 0)[0], 2.48);
  EXPECT_DOUBLE_EQ(finals(results, "cover_time", 1)[0], 24.52);
}

TEST(References, RegretIsAgainstTheOneNamed) {
  // In 9 rounds of 10, cumulative greedy pays 10 where the optimum pays 2; in the rest, 1 less.
  const std::string toml = R"(
    horizon = 80
    reference = "offline-optimal"
    learner = [{ type = "offline-cumulative" }]
    oracle = { type = "ad-placement", draw = "rotating", items = )";
  const Results results = run(toml + "10 }");
  EXPECT_THAT(finals(results, "regret"), ElementsAre(72 * 8 - 8));
  EXPECT_EQ(results.provenance.at("reference"), "offline-optimal");
  EXPECT_THAT(refusal(toml + "25 }"),
              HasSubstr("test.toml:3: reference: offline-optimal takes at most 24 items"));
}

}  // namespace
}  // namespace askbench::test
