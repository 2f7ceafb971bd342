#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "learners/adaptation/predictors/predictor.hpp"
#include "tests/support/files.hpp"
#include "tests/support/plain.hpp"
#include "tests/support/workbench.hpp"

namespace askbench::test {
namespace {

using Label = Adaptation::Label;

Adaptation::Points line(std::vector<double> values, std::size_t columns = 1) {
  return std::make_shared<DenseMatrix>(columns, std::move(values));
}

Adaptation::Sample labelled(Adaptation::Points points, std::vector<Label> labels) {
  return {std::move(points), std::make_shared<std::vector<Label>>(std::move(labels))};
}

Label label_of(std::size_t id) { return static_cast<Label>(id * id / 7 % 3); }

Adaptation::Setup random_setup(const std::string& kind, std::size_t targets, Random& random) {
  std::vector<Label> labels(80);
  for (std::size_t id = 0; id < labels.size(); ++id) labels[id] = label_of(id);
  return {labelled(make_pool(kind, 80, 2, random), labels),
          make_pool(kind, targets, 2, random),
          {"a", "b", "c"}};
}

std::vector<Item> plan_of(Adaptation::Learner& learner, std::size_t most = 1000) {
  std::vector<Item> plan;
  while (plan.size() < most) {
    const auto move = learner.act({});
    if (!std::holds_alternative<Item>(move)) break;
    plan.push_back(std::get<Item>(move));
  }
  return plan;
}

/// The query rules, from their definitions.
class PlainAnda {
 public:
  PlainAnda(const Adaptation::Setup& setup, std::size_t k, std::size_t k_prime, TieOrder ties)
      : sources_(setup.source.points->rows()),
        k_(k),
        k_prime_(k_prime),
        order_(first_items(setup.target->rows())) {
    if (!setup.stream) std::ranges::sort(order_, {}, [&](Item x) { return ties.rank(x); });
    const auto all = stack(setup.source.points, setup.target);
    for (Item x = 0; x < setup.target->rows(); ++x) {
      auto& others = others_.emplace_back(plain_neighbours(*all, setup.target->row(x)));
      std::erase_if(others, [&](const Neighbour& each) { return each.id == sources_ + x; });
      std::ranges::sort(others, NearerFirst{ties});
    }
  }

  /// The target in the order of ties, or of the stream.
  const std::vector<Item>& order() const { return order_; }

  std::vector<Item> safe() const {
    std::vector<Item> plan = order_;
    std::erase_if(plan, [&](Item x) { return deficit(x, {}) == 0; });
    return plan;
  }

  std::vector<Item> emma(std::vector<Item> candidates) const {
    std::vector<Item> plan;
    while (true) {
      std::vector<std::size_t> gains(others_.size());
      for (Item z = 0; z < gains.size(); ++z) {
        const std::size_t lacking = deficit(z, plan);
        gains[z] += lacking;
        for (const Neighbour& each : std::span(others_[z]).first(k_prime_ - 1)) {
          if (lacking > 0 && each.id >= sources_) ++gains[each.id - sources_];
        }
      }
      if (std::ranges::max(gains) == 0) return plan;
      plan.push_back(std::ranges::max(candidates, {}, [&](Item x) { return gains[x]; }));
      std::erase(candidates, plan.back());
    }
  }

  std::vector<Item> sequential(std::size_t lifetime) const {
    std::vector<Item> plan;
    std::vector<std::size_t> turns(order_.size());
    for (std::size_t turn = 0; turn < turns.size(); ++turn) turns[order_[turn]] = turn;
    for (const Item x : order_) {
      auto earlier = others_[x];
      std::erase_if(earlier, [&](const Neighbour& each) {
        if (each.id < sources_) return turns[x] >= lifetime;
        const std::size_t came = turns[each.id - sources_];
        return came > turns[x] || came + lifetime < turns[x];
      });
      earlier.resize(std::min(earlier.size(), k_prime_ - 1));
      if (labelled_among(earlier, plan) < k_) plan.push_back(x);
    }
    return plan;
  }

 private:
  std::size_t labelled_among(std::span<const Neighbour> near,
                             const std::vector<Item>& asked) const {
    return std::ranges::count_if(near, [&](const Neighbour& each) {
      return each.id < sources_ || std::ranges::count(asked, each.id - sources_) > 0;
    });
  }

  std::size_t deficit(Item x, const std::vector<Item>& asked) const {
    if (std::ranges::count(asked, x) > 0) return 0;
    return k_ - std::min(k_, labelled_among(std::span(others_[x]).first(k_prime_ - 1), asked));
  }

  std::size_t sources_;
  std::size_t k_;
  std::size_t k_prime_;
  std::vector<Item> order_;
  std::vector<std::vector<Neighbour>> others_;
};

TEST(Anda, EveryRuleAgreesWithItsDefinitionAmongTies) {
  Random random(9, 0, "safe");
  for (const std::string& kind : pool_kinds()) {
    const Adaptation::Setup setup = random_setup(kind, 110, random);
    for (const auto& [k, k_prime] : {std::pair{1, 1}, {1, 2}, {3, 8}, {5, 5}, {7, 21}}) {
      const std::string keys = fmt::format("k = {}\nk_prime = {}", k, k_prime);
      SCOPED_TRACE(kind + keys);
      const TieOrder ties = k == 5 ? TieOrder() : TieOrder(random());
      Workbench bench;
      const auto plan = [&](const char* type) {
        return plan_of(*bench.learner<Adaptation>(type, keys, setup, 110, ties));
      };
      const PlainAnda plain(setup, k, k_prime, ties);
      EXPECT_EQ(plan("anda-safe"), plain.safe());
      EXPECT_EQ(plan("anda-emma"), plain.emma(plain.order()));
      EXPECT_EQ(plan("anda-safe-emma"), plain.emma(plain.safe()));
      EXPECT_EQ(plan("anda-sequential"), plain.sequential(1000));
    }
  }
}

/// The vote of the k nearest of these labelled points, by their ids.
Label plain_vote(const Adaptation::Setup& setup, const std::set<std::size_t>& known,
                 std::span<const double> x, std::size_t k, TieOrder ties) {
  auto near = plain_neighbours(*stack(setup.source.points, setup.target), x);
  std::ranges::sort(near, NearerFirst{ties});
  std::erase_if(near, [&](const Neighbour& each) { return !known.contains(each.id); });
  near.resize(std::min(k, near.size()));
  std::map<Label, int> votes;
  for (const Neighbour& each : near) ++votes[label_of(each.id)];
  if (near.empty())
    return std::ranges::min(first_items(3), {}, [&](Item c) { return ties.rank(c); });
  return label_of(std::ranges::max(near, {}, [&](const Neighbour& each) {
                    return votes[label_of(each.id)];
                  }).id);
}

TEST(Anda, InAStreamAsksAndPredictsFromWhatHasComeAndNotExpired) {
  Random random(4, 0, "stream");
  for (const std::size_t lifetime : {40, 1000}) {
    Adaptation::Setup setup = random_setup("lattice", 600, random);
    setup.stream = true;
    const TieOrder ties(lifetime);
    Workbench bench;
    const auto learner = bench.learner<Adaptation>(
        "anda-sequential", fmt::format("k = 3\nk_prime = 8\nexpire = {}", lifetime), setup, 600,
        ties);
    const auto sources = first_items(80);
    std::set<std::size_t> known(sources.begin(), sources.end());
    std::vector<Item> asked;
    for (Item x = 0; x < 600; ++x) {
      learner->arrive(x);
      if (x >= lifetime) known.erase(known.begin(), known.lower_bound(80 + x - lifetime));
      const Label expected = plain_vote(setup, known, setup.target->row(x), 3, ties);
      ASSERT_EQ(learner->predict_arriving(setup.target, x), expected) << x;
      if (x % 50 == 0) {
        ASSERT_EQ(learner->predict(setup.target)[x], expected) << x;
      }
      if (std::holds_alternative<Pass>(learner->act({x}))) continue;
      learner->observe(asked.size(), x, {label_of(80 + x)});
      known.insert(80 + x);
      asked.push_back(x);
    }
    EXPECT_EQ(asked, PlainAnda(setup, 3, 8, ties).sequential(lifetime));
  }
}

TEST(AndaSafe, SpendsAShortBudgetOnTheFirstOfItsPoints) {
  const auto asked = [](const std::string& head) {
    return picks(head + "\noracle = { type = 'checkerboard' }\nlearner = [{ type = 'anda-safe' }]");
  };
  const auto all = asked("");
  for (const char* limit : {"horizon = 40", "budget.cost = 40", "budget.queries = 40",
                            "budget.time = 20\nlabelers = { count = 2, latency = 1 }"}) {
    const auto some = asked(limit);
    EXPECT_EQ(some.size(), 40);
    EXPECT_TRUE(std::equal(some.begin(), some.end(), all.begin()));
  }
}

TEST(Anda, MeetsTheReferenceFiguresOnTheCheckerboard) {
  const Results results = run(R"(
    trials = 40
    record = 1
    oracle = { type = "checkerboard", source_size = 3200, test_size = 2000 }
    learner = [{ type = "anda-safe" }, { type = "anda-safe-emma" }, { type = "source-only" }]
    sweep."oracle.target_size" = [600, 1200])");
  const auto meets = [&](std::size_t point, std::size_t learner, double queries, double error) {
    EXPECT_TRUE(averages(finals(results, "queries", learner, point), queries));
    EXPECT_TRUE(averages(finals(results, "error", learner, point), error));
  };
  meets(0, 0, 236, 0.175);
  meets(0, 1, 80.8, 0.213);
  meets(0, 2, 0, 0.414);
  meets(1, 0, 524, 0.146);
  meets(1, 1, 177.4, 0.169);
}

TEST(Anda, MeetsTheReferenceFiguresFromUspsToMnist) {
  SKIP_WITHOUT(outside_data("usps_mnist"));
  const std::string toml = fmt::format(R"(
    record = 1
    ties = "lowest"
    learner = [{{ type = "anda-safe-emma" }}, {{ type = "anda-safe" }}]
    [oracle]
    type = "dataset-shift"
    source = {{ path = "{0}/usps.npz", transform = ["unit-rows"] }}
    target = {{ path = "{0}/mnist.npz", transform = ["unit-rows"] }}
    test = {{ path = "{0}/mnist.npz", transform = ["unit-rows"] }})",
                                       outside_data("usps_mnist"));
  const Results results = run(toml);
  EXPECT_THAT(finals(results, "queries", 0), ElementsAre(487));
  EXPECT_THAT(finals(results, "error", 0), ElementsAre(0.1135));
  EXPECT_THAT(finals(results, "queries", 1), ElementsAre(1958));
  EXPECT_THAT(finals(results, "error", 1), ElementsAre(0.0530));
  EXPECT_THAT(finals(results, "inside_share", 1), ElementsAre(0));
  EXPECT_THAT(picks("horizon = 5\n" + toml), ElementsAre(1688, 1750, 790, 799, 1856));
}

TEST(PassiveLearners, MatchAnothersLabelsTrialByTrial) {
  for (const char* stream : {"false", "true"}) {
    const Results results = run(fmt::format(R"(
      trials = 5
      oracle = {{ type = "checkerboard", source_size = 300, target_size = 200, test_size = 9, stream = {} }}
      learner = [{{ type = "target-only", match = "a" }}, {{ type = "anda-sequential", name = "a" }}])",
                                            stream));
    const std::vector<double> used = finals(results, "queries", 1);
    EXPECT_EQ(finals(results, "queries", 0), used);
    EXPECT_LT(std::ranges::min(used), std::ranges::max(used));
  }
  EXPECT_THAT(refusal("oracle.type = 'checkerboard'\nlearner = [{ type = 'target-only', match = "
                      "'target-only' }]"),
              HasSubstr("learner with a budget of its own"));
}

std::vector<Label> predicted(const char* type, const std::string& keys,
                             const Adaptation::Setup& setup, const Adaptation::Points& points) {
  return Workbench().learner<Adaptation>(type, keys, setup)->predict(points);
}

TEST(KnnPredictor, ATiedVoteGoesToTheNearerPointWhateverItsClassIsCalled) {
  for (const Label first : {0, 1}) {
    const Adaptation::Setup setup{
        labelled(line({0, 3}), {first, 1 - first}), line({0}), {"a", "b"}};
    EXPECT_THAT(predicted("source-only", "k = 2", setup, line({1, 2})),
                ElementsAre(first, 1 - first));
  }
}

TEST(KnnPredictor, LearnsAClassThatTheSourceLacks) {
  const Adaptation::Setup setup{labelled(line({0, 1}), {0, 1}), line({9, 10}), {"a", "b", "c"}};
  Workbench bench;
  for (const char* keys : {"", "predictor = 'logistic'\nridge = 0.01"}) {
    const auto safe =
        bench.learner<Adaptation>("anda-safe", fmt::format("k = 1\nk_prime = 2\n{}", keys), setup);
    for (const Item item : plan_of(*safe)) safe->observe(item, item, {2});
    EXPECT_THAT(safe->predict(line({0, 1, 8})), ElementsAre(0, 1, 2));
  }
}

TEST(KnnPredictor, EachDistanceHasItsOwnNearest) {
  // From (3, 3), the three are nearest by Euclid, by Manhattan and by angle. The zero row has no
  // angle.
  const auto source = line({1.2, 1.3, 3, 0, 30, 30, 0, 0}, 2);
  for (const auto& points : {source, sparse_copy(*source)}) {
    const Adaptation::Setup setup{labelled(points, {0, 1, 2, 3}), points, {"a", "b", "c", "zero"}};
    EXPECT_THAT(predicted("source-only", "k = 1", setup, line({3, 3}, 2)), ElementsAre(0));
    EXPECT_THAT(predicted("source-only", "k = 1\ndistance = 'manhattan'", setup, line({3, 3}, 2)),
                ElementsAre(1));
    EXPECT_THAT(
        predicted("source-only", "k = 1\ndistance = 'cosine'", setup, line({3, 3, 1, -9}, 2)),
        ElementsAre(2, 1));
  }
}

TEST(KnnPredictor, RegressesByTheMeanAndWeighsByTheTargetNearby) {
  // Of their six nearest, the point at 0 has two target points, and that at 2 has four.
  const Adaptation::Setup setup{
      labelled(line({0, 2, -3, -3, -3}), {1, 3, 8, 8, 8}), line({4, 4, 6, 6, 50}), {}};
  EXPECT_THAT(predicted("source-only", "k = 2", setup, line({0, -1.4})), ElementsAre(2, 4.5));
  const double near = 2.5 / 4.5;
  const double far = 4.5 / 2.5;
  EXPECT_THAT(predicted("importance-weighted", "k = 2", setup, line({0})),
              ElementsAre(DoubleNear((near * 1 + far * 3) / (near + far), 1e-12)));
  EXPECT_THAT(predicted("target-only", "", setup, line({0})), ElementsAre(0));
}

TEST(LogisticPredictor, PutsTheBoundaryWhereTheLikelihoodDoes) {
  // A quarter of the labels at 0 are 1, and nine tenths at 1: the log odds are -ln 3 and ln 9.
  std::vector<Label> labels{1, 0, 0, 0, 0};
  labels.resize(14, 1);
  for (const double offset : {0.0, 1e6}) {
    std::vector<double> places(4, offset);
    places.resize(14, offset + 1);
    const Adaptation::Setup setup{labelled(line(places), labels), line({0}), {"a", "b"}};
    EXPECT_THAT(predicted("source-only", "predictor = 'logistic'\nridge = 1e-9", setup,
                          line({offset + 0.3332, offset + 0.3335})),
                ElementsAre(0, 1));
  }
}

TEST(LogisticPredictor, LearnsFromASmallColumnBesideAHugeOne) {
  Random random(2, 0, "scales");
  std::vector<double> values;
  std::vector<Label> labels;
  while (labels.size() < 200) {
    values.insert(values.end(), {1e9 * random.normal(), random.normal()});
    labels.push_back(values.back() > 0 ? 1 : 0);
  }
  const Adaptation::Setup setup{labelled(line(values, 2), labels), line({0, 0}, 2), {"a", "b"}};
  EXPECT_THAT(predicted("source-only", "predictor = 'logistic'", setup,
                        line({1e9, -1, 1e9, 1, -1e9, -1, -1e9, 1}, 2)),
              ElementsAre(0, 1, 0, 1));
}

TEST(KnnPredictor, UncertaintiesThatAreKeptUpAreThoseOfAFreshPredictor) {
  Random random(4, 0, "uncertainties");
  const Adaptation::Setup setup = random_setup("lattice", 90, random);
  for (const bool source_counts : {true, false}) {
    const Geometry geometry(setup, "euclidean", TieOrder(3));
    Evidence evidence{geometry, 3, {}, source_counts};
    for (std::size_t id = 0; id < 170; ++id) evidence.labels.push_back(label_of(id));
    const auto kept = knn_predictor(evidence, 5);
    std::vector<double> heard;  // By one who looks only at what has changed.
    for (Item bought = 0; bought < 90; ++bought) {
      if (bought < 40 || bought % 12 == 0) {
        const auto [values, changed] = kept->uncertainties();
        if (!changed) heard.assign(values.begin(), values.end());
        for (const Item row : changed.value_or(std::span<const Item>{}))
          heard.at(row) = values[row];
        ASSERT_TRUE(identical(heard, values)) << bought;
        ASSERT_TRUE(identical(values, knn_predictor(evidence, 5)->uncertainties().values))
            << bought;
      }
      evidence.bought.push_back(bought * 7 % 90);
    }
  }
}

TEST(AdaptingLearner, RefusesKeysThatNeitherItsRuleNorItsPredictorReads) {
  const auto verdict = [](const std::string& keys) {
    return refusal("oracle.type = 'checkerboard'\nlearner = [{ " + keys + " }]");
  };
  const std::string logistic = "predictor = 'logistic', type = ";
  for (const char* idle : {"'source-only', k = 3", "'uncertainty', distance = 'manhattan'",
                           "'k-centre', k = 3", "'target-only', tune.k = [1, 3]"})
    EXPECT_THAT(verdict(logistic + idle), HasSubstr("can have no effect")) << idle;
  for (const char* used :
       {"'anda-safe', k = 3", "'k-centre', distance = 'manhattan'", "'importance-weighted', k = 3",
        "'uncertainty', source = 'weigh', k = 3", "'source-only', distance = 'cosine'"})
    EXPECT_EQ(verdict(logistic + used), "accepted") << used;
  for (const char* idle :
       {"type = 'source-only', ridge = 2", "type = 'anda-sequential', expire = 9",
        "type = 'uncertainty', k = 1, source = 'weigh'"})
    EXPECT_THAT(verdict(idle), HasSubstr("can have no effect")) << idle;
}

TEST(ActiveLearning, UncertaintyAsksBetweenTheClassesAndKCentreFarFromThem) {
  const Adaptation::Setup setup{
      labelled(line({0, 1, 9, 10}), {0, 0, 1, 1}), line({-1, 5.2, 30, 29, 18}), {"a", "b"}};
  Workbench bench;
  for (const char* keys : {"k = 2", "predictor = 'logistic'"})
    EXPECT_THAT(plan_of(*bench.learner<Adaptation>("uncertainty", keys, setup), 1), ElementsAre(1));
  EXPECT_THAT(plan_of(*bench.learner<Adaptation>("k-centre", "", setup), 5),
              ElementsAre(2, 4, 1, 0, 3));
}

}  // namespace
}  // namespace askbench::test
