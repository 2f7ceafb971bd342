#include "analysis/statistics/comparison.hpp"

#include <bit>
#include <memory>

#include "analysis/figures/curves.hpp"
#include "analysis/tables/headline.hpp"
#include "tests/support/harness.hpp"

namespace askbench::test {
namespace {

/// One trial of invented results, with a horizon of 100 rounds.
struct InventedTrial {
  double value = 0;
  Status status = Status::horizon;
  Usage usage{.steps = 100, .queries = 100, .cost = 100, .time = 100};
};

Series accumulated_loss() {
  return {.name = "loss",
          .help = "",
          .better = Better::lower,
          .accrual = Accrual::total,
          .writer = Writer::referee};
}

/// Forty trials of the learners "a" and "b".
Results invented(const Series& series, const std::function<InventedTrial(const Cell&)>& trial) {
  Results results;
  results.provenance["headline"] = series.name;
  results.points = results.checkpoints = 1;
  results.learners = {"a", "b"};
  results.trials = 40;
  results.steps = {100};
  for (std::size_t index = 0; index < results.cells(); ++index)
    results.statuses.push_back(trial(results.cell(index)).status);
  results.metrics = {{series, 1, {}, [=, value = 0.0](const Cell& cell) mutable {
                        value = trial(cell).value;
                        return std::span<const double>(&value, 1);
                      }}};
  results.details = {{Usage::declaration(),
                      Usage::Row().size(),
                      {},
                      [=, row = Usage::Row()](const Cell& cell) mutable {
                        row = std::bit_cast<Usage::Row>(trial(cell).usage);
                        return std::span<const double>(row);
                      }}};
  return results;
}

/// About 10 for "a" and about 20 for "b".
double ahead_for_a(const Cell& cell) {
  return static_cast<double>((10 + cell.trial % 3) * (cell.learner + 1));
}

Value only_pair(const Results& results) {
  return compare_learners(results, {}).sections[0].records[0];
}

double rank_of_a(const Results& results) {
  return compare_learners(results, {}).sections[1].records[0]["mean_rank"].real();
}

TEST(Comparison, AlwaysReachingAGoalBeatsReachingItOnce) {
  Series goal = accumulated_loss();
  goal.accrual = Accrual::goal;
  const Results results = invented(goal, [](const Cell& cell) {
    return InventedTrial{cell.learner == 0 && cell.trial > 0 ? std::nan("") : ahead_for_a(cell)};
  });
  EXPECT_EQ(only_pair(results)["finding"].text(), "b is better");
  // Only "b" finished 39 trials: two tests, each two-sided.
  EXPECT_NEAR(only_pair(results)["p"].real(), std::ldexp(4.0, -39), 1e-20);
  EXPECT_EQ(rank_of_a(results), 2);
}

TEST(Comparison, GivingUpTheHardTrialsNeverWins) {
  for (const Status status : {Status::failed, Status::quit, Status::stalled}) {
    // The value is carried forward, as in files of format 1.
    const Results results = invented(accumulated_loss(), [=](const Cell& cell) {
      return cell.learner == 0 && cell.trial < 2 ? InventedTrial{1, status, {.steps = 3}}
                                                 : InventedTrial{ahead_for_a(cell)};
    });
    EXPECT_EQ(only_pair(results)["finding"].text(), "no clear difference");
    EXPECT_TRUE(std::isnan(only_pair(results)["difference"].real()));
    EXPECT_EQ(rank_of_a(results), 2);
  }
}

TEST(Comparison, ALossOverFewerRoundsRanksLast) {
  const Results results = invented(accumulated_loss(), [](const Cell& cell) {
    const double rounds = cell.learner == 0 ? 98 : 99;
    return InventedTrial{ahead_for_a(cell), Status::budget, {.steps = rounds, .queries = rounds}};
  });
  EXPECT_EQ(only_pair(results)["finding"].text(), "differs, on unequal terms");
  EXPECT_EQ(only_pair(results)["terms"].text(), "labels 98 against 99");
  EXPECT_EQ(rank_of_a(results), 2);
  const Figure figure =
      learning_curves(results, results.headline(), "step", 0, std::vector<Item>{0});
  EXPECT_EQ(figure.layers[0].data.back().x, 98);
}

TEST(Comparison, RoundsAndTimesThatDifferByChanceAreEqualTerms) {
  const Results results = invented(accumulated_loss(), [](const Cell& cell) {
    Random random(1, cell.trial, cell.learner == 0 ? "a" : "b");
    const double rounds = 90 + std::floor(5 * random.uniform());
    return InventedTrial{ahead_for_a(cell),
                         Status::budget,
                         {.steps = rounds, .queries = rounds, .time = 100 * random.exponential()}};
  });
  EXPECT_EQ(only_pair(results)["finding"].text(), "a is better");
  EXPECT_EQ(rank_of_a(results), 1);
}

TEST(Comparison, ALearnerThatWaitedIsNotAhead) {
  // Files of format 1 do not count the waits.
  for (const double unknown : {0.0, std::nan("")}) {
    const Results results = invented(accumulated_loss(), [=](const Cell& cell) {
      InventedTrial trial{ahead_for_a(cell)};
      trial.usage.time = cell.learner == 0 ? 5000 : 100;
      trial.usage.waits = (cell.learner == 0 ? 7 : 0) + unknown;
      return trial;
    });
    EXPECT_EQ(only_pair(results)["finding"].text(), "differs, on unequal terms");
    EXPECT_THAT(headline_of(results, compare_learners(results, {})),
                AllOf(HasSubstr("time 5000 against 100"), Not(HasSubstr("wins"))));
    EXPECT_EQ(rank_of_a(results), 2);
  }
}

TEST(Comparison, GoesByTheDeclaredDirection) {
  const auto directed = [](Better better) {
    return invented({.name = "accuracy", .help = "", .better = better},
                    [](const Cell& cell) { return InventedTrial{ahead_for_a(cell)}; });
  };
  EXPECT_EQ(only_pair(directed(Better::higher))["finding"].text(), "b is better");
  EXPECT_EQ(only_pair(directed(Better::lower))["finding"].text(), "a is better");
  const Comparison undirected = compare_learners(directed(Better::neither), {});
  EXPECT_EQ(undirected.sections[0].records[0]["finding"].text(), "not judged");
  EXPECT_NEAR(undirected.sections[0].records[0]["difference"].real(), -10.975, 1e-12);
  EXPECT_TRUE(undirected.sections[1].records.empty());
}

TEST(Comparison, ATrialThatFailedNeverReachesALevel) {
  const Results results = invented(accumulated_loss(), [](const Cell& cell) {
    constexpr std::array endings{Status::failed, Status::quit, Status::stalled, Status::horizon};
    return InventedTrial{1, endings.at(cell.trial % 4)};
  });
  const Value reach = compare_learners(results, {.reach = 5}).sections[2].records[0];
  EXPECT_EQ(reach["never"].count(), 30);
  EXPECT_TRUE(std::isnan(reach["median"].real()));
}

TEST(SweepCurves, KeepEveryPointAlongALinkedKey) {
  const Results results =
      run("horizon = 5\noracle = { type = 'linear', dimension = 2, arms = 3 }\nlearner = [{ type = "
          "'random' }]\n"
          "[sweep]\n'oracle.dimension' = [2, 2, 3]\n'oracle.arms' = [4, 5, 5]\n'oracle.noise' = "
          "[0.1, 1]\n"
          "linked = [['oracle.dimension', 'oracle.arms']]");
  for (const SweptKey& key : results.sweep) {
    const Figure figure = sweep_curves(results, results.headline(), key, 0, std::vector<Item>{0});
    EXPECT_EQ(figure.layers[0].data.size(), key.key == "oracle.noise" ? 2 : 3) << key.key;
  }
}

}  // namespace
}  // namespace askbench::test
