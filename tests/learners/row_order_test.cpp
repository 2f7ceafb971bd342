// The features here say nothing of the classes, so whatever the order of the rows, every learner
// must be at chance.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/statistics/statistics.hpp"
#include "scenarios/parse/document.hpp"
#include "sim/protocols/adaptation.hpp"
#include "tests/support/files.hpp"
#include "tests/support/harness.hpp"
#include "tests/support/plain.hpp"

namespace askbench::test {
namespace {

/// The numbers below `rows`: rising, falling and shuffled.
std::vector<std::vector<Item>> three_orders(std::size_t rows) {
  std::vector orders(3, first_items(rows));
  std::ranges::reverse(orders[1]);
  Random(1, 0, "order").shuffle(std::span(orders[2]));
  return orders;
}

TEST(RowOrder, DoesNotHelpTheNeighbourLearnersToFindPositives) {
  const Scratch scratch;
  for (const char* features : {"{}:1", "1:1 20:2", "20:0"}) {  // Orthogonal, identical and empty.
    for (const std::vector<Item>& order : three_orders(200)) {
      std::string file;
      for (const Item row : order)
        file += (row < 10 ? "1 " : "0 ") + fmt::format(fmt::runtime(features), row + 1) + '\n';
      const Results results = run(fmt::format(R"(
        horizon = 9
        record = 1
        trials = 100
        oracle = {{ type = "dataset-search", data.path = "{}", positive = 1 }}
        learner = [{{ type = "knn-search", k = 5 }}, {{ type = "ens", k = 5 }}, {{ type = "nearest" }},
                   {{ type = "nearest-adaptive" }}])",
                                              scratch.write("pool.svm", file)));
      // Nine draws from 199 rows, of which nine are positive, have a standard deviation of 0.61.
      for (std::size_t learner = 0; learner < results.learners.size(); ++learner) {
        EXPECT_NEAR(estimate_mean(finals(results, "found", learner)).mean, 81.0 / 199, 5 * 0.061)
            << results.learners[learner] << ' ' << features << ' ' << order[0];
      }
    }
  }
}

/// Rows that are told apart by nothing, or by nothing to do with `row < 20`, which is their class.
Adaptation::Sample blind_sample(const std::string& kind, std::span<const Item> order,
                                std::size_t first_column) {
  constexpr std::size_t columns = 120;
  SparseRows rows;
  auto labels = std::make_shared<std::vector<double>>();
  for (const Item row : order) {
    if (kind == "orthogonal") rows.push(static_cast<std::uint32_t>(first_column + row), 1);
    if (kind == "duplicates") rows.push(row % 2, first_column == 0 ? 1 : 2);
    rows.end_row();
    labels->push_back(row < 20 ? 0 : 1);
  }
  return {std::make_shared<SparseMatrix>(columns, std::move(rows)), labels};
}

/// The mean class of a learner's first six queries (one half if it asks none), and of its
/// predictions after them, over 64 trials.
std::pair<double, double> mean_classes(const Component& component, const Parameters& parameters,
                                       const std::string& kind, std::span<const Item> order) {
  constexpr std::size_t trials = 64;
  const Adaptation::Sample target = blind_sample(kind, order, 40);
  const Adaptation::Points test = blind_sample(kind, first_items(2), 80).points;
  const Adaptation::Setup setup{blind_sample(kind, order, 0), target.points, {"a", "b"}};
  double asked = 0.5;
  double predicted = 0;
  for (std::uint64_t trial = 0; trial < trials; ++trial) {
    const Streams streams{1, trial};
    const auto learner =
        std::any_cast<LearnerFactory<Adaptation>>(component.factory)({.parameters = parameters,
                                                                      .setup = setup,
                                                                      .horizon = 6,
                                                                      .random = streams("learner"),
                                                                      .ties = streams.ties()});
    for (Ticket ticket = 0; ticket < 6; ++ticket) {
      const auto move = learner->act({});
      if (!std::holds_alternative<Item>(move)) break;
      const double label = (*target.labels)[std::get<Item>(move)];
      learner->observe(ticket, std::get<Item>(move), {label});
      asked += (label - 0.5) / 6 / trials;
    }
    predicted += learner->predict(test)[0] / trials;
  }
  return {asked, predicted};
}

TEST(RowOrder, SwaysNeitherTheQueriesNorThePredictionsOfAdaptationLearners) {
  const char* const logistic = "predictor = 'logistic'";
  for (const auto& [type, keys] : {std::pair{"anda-safe", ""},
                                   {"anda-emma", ""},
                                   {"anda-safe-emma", ""},
                                   {"anda-sequential", "k = 21"},
                                   {"source-only", ""},
                                   {"source-only", logistic},
                                   {"importance-weighted", ""},
                                   {"target-only", "k = 1"},
                                   {"source-and-target", ""},
                                   {"uncertainty", ""},
                                   {"uncertainty", logistic},
                                   {"k-centre", ""},
                                   {"surveyor", ""}}) {
    const Component& component = builtins().find(Role::learner, Adaptation::name, type);
    const Parameters parameters =
        resolve(parse_toml(keys, {"test.toml", "."}), component.descriptor.parameters);
    for (const char* kind : {"orthogonal", "duplicates", "empty"}) {
      for (const std::vector<Item>& order : three_orders(40)) {
        SCOPED_TRACE(fmt::format("{} {} {} {}", type, keys, kind, order[0]));
        // By Hoeffding's inequality, chance alone goes this far with probability below 2e-5.
        const auto [asked, predicted] = mean_classes(component, parameters, kind, order);
        EXPECT_NEAR(asked, 0.5, 0.3);
        EXPECT_NEAR(predicted, 0.5, 0.3);
      }
    }
  }
}

TEST(RowOrder, DoesNotChooseWhatACoverAdversaryShowsFirst) {
  const Scratch scratch;
  for (const std::vector<Item>& order : three_orders(20)) {
    std::string file = "20 2  1 1";  // Half of the rows need the first column, and half the second.
    for (const Item row : order) file += row < 10 ? "  1 1" : "  1 2";
    const Results results = run(fmt::format(R"(
      horizon = 5
      trials = 64
      oracle = {{ type = "set-cover", path = "{}" }}
      learner = [{{ type = "fixed" }}]
      sweep."oracle.draw" = ["rotating", "switching"])",
                                            scratch.write("sets.txt", file)));
    for (std::size_t point = 0; point < 2; ++point)
      EXPECT_NEAR(estimate_mean(finals(results, "cover_time", 0, point)).mean, 1.5, 0.3);
  }
}

TEST(ColumnOrder, DoesNotChooseAmongEquallyGoodItems) {
  const Scratch scratch;
  const std::string path = scratch.write("sets.txt", "1 2  1 1  2 1 2");
  for (const char* type :
       {"triage", "offline-adaptive-residual", "offline-cumulative", "offline-optimal"}) {
    const Scenario scenario =
        scenario_from(fmt::format("horizon = 2\ntrials = 64\noracle = {{ type = 'set-cover', path "
                                  "= '{}' }}\nlearner = [{{ type = '{}' }}]",
                                  path, type));
    double first = 0;
    for (std::size_t trial = 0; trial < 64; ++trial) {
      Value last;
      for (const Value& event : trace(scenario, trial)) {
        if (event.find("order") != nullptr) last = event["order"];
      }
      first += static_cast<double>(last.list()[0].count()) / 64;
    }
    EXPECT_NEAR(first, 0.5, 0.3) << type;
  }
}

}  // namespace
}  // namespace askbench::test
