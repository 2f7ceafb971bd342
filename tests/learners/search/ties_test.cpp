#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "sim/math/kernels.hpp"
#include "sim/protocols/search.hpp"
#include "tests/support/files.hpp"
#include "tests/support/plain.hpp"
#include "tests/support/workbench.hpp"

namespace askbench::test {
namespace {

/// The items in the order in which they win ties.
std::vector<Item> in_tie_order(std::size_t items, TieOrder ties) {
  std::vector<Item> order(items);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](Item item) { return ties.rank(item); });
  return order;
}

/// A LIBSVM file whose features say nothing of the labels.
std::string uninformative_file(const std::string& rows, const std::vector<int>& labels) {
  std::string text;
  for (std::size_t row = 0; row < labels.size(); ++row) {
    std::string features = rows == "duplicate" ? " 1:1 2:3" : fmt::format(" {}:1", row + 1);
    if (rows == "empty" && row != labels.size() / 2) features = "";
    text += fmt::format("{}{}\n", labels[row], features);
  }
  return text;
}

TEST(LinearTies, EveryLearnerFindsItsShareWhateverTheOrderOfTheFile) {
  std::vector<int> sorted(40);
  std::fill_n(sorted.begin(), 10, 1);
  std::vector<int> mixed(sorted.size());
  std::ranges::transform(in_tie_order(mixed.size(), TieOrder(1)), mixed.begin(),
                         [&](Item row) { return sorted[row]; });
  const Scratch scratch;
  for (const std::string rows : {"orthogonal", "duplicate", "empty"}) {
    for (const std::vector<int>& labels : {sorted, {sorted.rbegin(), sorted.rend()}, mixed}) {
      const Results results = run(fmt::format(
          R"(
        trials = 40
        horizon = 8
        record = 1
        oracle = {{ type = "dataset-search", positive = 1, data.path = "{}", marks = {{ probability = 0.5, relevant = [1] }} }}
        learner = [{{ type = "oful" }}, {{ type = "oful", name = "rare", switch_after = 1 }}, {{ type = "qoful" }},
                   {{ type = "linear-thompson" }}, {{ type = "greedy" }}, {{ type = "epsilon-greedy" }},
                   {{ type = "explore-then-commit" }}, {{ type = "gloc" }}, {{ type = "qgloc" }}, {{ type = "gloc-thompson" }},
                   {{ type = "sliding-window-oful", window = 3 }}, {{ type = "ff-oful" }}, {{ type = "soft-ff-oful" }},
                   {{ type = "scout" }}, {{ type = "random" }}])",
          scratch.write("pool.svm", uninformative_file(rows, labels))));
      for (std::size_t learner = 0; learner < results.learners.size(); ++learner) {
        // One of the ten positives is the start item. Ties by id would find 8 or 0.
        const std::vector<double> found = finals(results, "found", learner);
        EXPECT_NEAR(std::reduce(found.begin(), found.end()) / 40, 8 * 9.0 / 39, 0.8)
            << results.learners[learner] << " on " << rows << " rows";
      }
    }
  }
}

/// The learner's first picks, while every reward is 0 and each round has these arms.
std::vector<Item> unrewarded_picks(const char* type, const Search::Setup& setup, TieOrder ties,
                                   std::size_t rounds) {
  Workbench bench;
  const auto learner = bench.learner<Search>(type, "", setup, rounds, ties);
  const std::vector<std::uint8_t> closed(setup.features->rows());
  std::vector<Item> played;
  for (Ticket ticket = 0; ticket < rounds; ++ticket) {
    const Item item = std::get<Item>(learner->act({setup.features, closed}));
    learner->observe(ticket, item, {0});
    played.push_back(item);
  }
  return played;
}

constexpr Search::Rewards unit_rewards{.noise_bound = 1, .theta_bound = 1};

TEST(LinearTies, UnitArmsTieInTheFirstRound) {
  Random random(1, 0, "unit");
  for (const std::size_t rows : {30, 1400}) {  // A small pool, and a large one.
    std::vector<double> values(rows * 75);
    std::ranges::generate(values, [&] { return random.normal(); });
    for (std::size_t row = 0; row < rows; ++row) {
      const auto x = std::span(values).subspan(row * 75, 75);
      divide(x, length(x));
    }
    const Search::Arms dense = std::make_shared<DenseMatrix>(75, values);
    const TieOrder ties(rows);
    for (const Search::Setup& setup :
         {Search::Setup{.features = dense, .rewards = unit_rewards},
          {.features = sparse_copy(*dense), .rewards = unit_rewards},
          {.features = dense, .extremes = dense, .rewards = unit_rewards}}) {
      for_each_vector_target([&] {
        for (const char* type : {"oful", "qoful", "sliding-window-oful", "ucb1"})
          EXPECT_EQ(unrewarded_picks(type, setup, ties, 1)[0], in_tie_order(rows, ties)[0]) << type;
      });
    }
  }
}

// As in `contextual`, each arm has the same values in columns of its own.
TEST(LinearTies, ArmsWithEqualHistoriesArePlayedInTurn) {
  Random random(2, 0, "blocks");
  constexpr std::size_t arms = 7;
  const std::vector<double> x = make_pool("gaussian", 1, 13, random)->row(0);
  std::vector<double> values(arms * arms * x.size());
  for (std::size_t arm = 0; arm < arms; ++arm)
    std::ranges::copy(x, &values[arm * (arms + 1) * x.size()]);
  const Search::Arms blocks = sparse_copy(DenseMatrix(arms * x.size(), values));
  const TieOrder ties(3);
  std::vector<Item> turns;
  for (int lap = 0; lap < 3; ++lap)
    std::ranges::copy(in_tie_order(arms, ties), std::back_inserter(turns));
  for (const Search::Arms& extremes : {Search::Arms{}, blocks}) {
    const Search::Setup setup{.features = blocks, .extremes = extremes, .rewards = unit_rewards};
    for_each_vector_target([&] {
      for (const char* type : {"oful", "qoful", "soft-ff-oful", "phased-elimination", "ucb1"})
        EXPECT_EQ(unrewarded_picks(type, setup, ties, turns.size()), turns) << type;
    });
  }
}

}  // namespace
}  // namespace askbench::test
