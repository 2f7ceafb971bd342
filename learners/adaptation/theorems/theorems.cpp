// The theorems of Berlind and Urner (ICML 2015) as checks, and the monitors that they read.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "learners/builtin.hpp"
#include "sim/protocols/adaptation/geometry.hpp"

namespace askbench {
namespace {

/// Notes what is asked, and judges it at the end.
class QueryLog : public Monitor<Adaptation> {
 public:
  explicit QueryLog(const Briefing<Adaptation>& briefing)
      : geometry_(briefing),
        k_(briefing.parameters["k"].count()),
        k_prime_(briefing.parameters["k_prime"].count()) {}

  std::optional<double> at_query(const Adaptation::Learner& /*learner*/, const Item& item,
                                 const Adaptation::Truth& /*truth*/) final {
    asked_.push_back(item);
    return std::nullopt;
  }

 protected:
  /// Each query's distance to its `rank`-th nearest point; infinite if there are fewer.
  std::vector<double> reach(const Matrix& points, const Matrix& queries, std::size_t rank) const {
    std::vector<double> distances(queries.rows(), HUGE_VAL);
    if (rank > points.rows()) return distances;
    nearest_neighbours(
        points, queries, rank,
        [&](std::size_t query, std::span<const Neighbour> nearest) {
          distances[query] = geometry_.norm() == Norm::euclidean
                                 ? std::sqrt(nearest.back().distance)
                                 : nearest.back().distance;
        },
        geometry_.norm());
    return distances;
  }

  Geometry geometry_;
  std::size_t k_;
  std::size_t k_prime_;
  std::vector<Item> asked_;
};

class CoverMonitor final : public QueryLog {
 public:
  using QueryLog::QueryLog;

  std::optional<double> at_end(const Adaptation::Learner& /*learner*/,
                               const Adaptation::Truth& truth) override {
    std::vector<bool> labelled(geometry_.sources(), true);
    labelled.resize(labelled.size() + geometry_.target()->rows());
    const auto& around = geometry_.neighbourhoods(k_prime_);
    uncovered_ = unsafe_ = 0;
    for (const Item x : asked_) {
      labelled[geometry_.sources() + x] = true;
      unsafe_ += geometry_.sources_in(around[x]) >= k_ ? 1 : 0;
    }
    for (Item x = 0; x < geometry_.target()->rows(); ++x) {
      const auto known =
          std::ranges::count_if(around[x], [&](std::uint32_t id) -> bool { return labelled[id]; });
      uncovered_ += !labelled[geometry_.sources() + x] && std::cmp_less(known, k_) ? 1 : 0;
    }
    const auto probes = stack(geometry_.target(), geometry_.embedded(truth.test.points));
    const auto to_labels =
        reach(*stack(geometry_.source(), select_rows(geometry_.target(), asked_)), *probes, k_);
    const auto to_target = reach(*geometry_.target(), *probes, k_prime_);
    double worst = 0;
    for (std::size_t i = 0; i < to_labels.size(); ++i) {
      if (to_labels[i] > 0 && to_target[i] < HUGE_VAL)
        worst = std::max(worst, to_labels[i] / (3 * to_target[i]));
    }
    return worst;
  }

  void report(Recorder& recorder) const override {
    recorder.set("uncovered_points", uncovered_);
    recorder.set("unsafe_queries", unsafe_);
  }

 private:
  double uncovered_ = std::nan("");
  double unsafe_ = std::nan("");
};

class WeightMonitor final : public QueryLog {
 public:
  using QueryLog::QueryLog;

  std::optional<double> at_end(const Adaptation::Learner& /*learner*/,
                               const Adaptation::Truth& truth) override {
    if (!truth.weight_ratio || k_prime_ <= k_) return std::nullopt;
    const Matrix& target = *geometry_.target();
    const std::vector<double> radii = reach(target, target, k_prime_ - k_);
    const auto served = [&](Item x) { return truth.weight_ratio(target.row(x), radii[x]) > 0; };
    served_ = static_cast<double>(std::ranges::count_if(first_items(target.rows()), served));
    asked_served_ = static_cast<double>(std::ranges::count_if(asked_, served));
    return asked_served_ / std::max(1.0, served_);
  }

  void report(Recorder& recorder) const override {
    recorder.set("served_points", served_);
    recorder.set("served_queries", asked_served_);
  }

 private:
  double served_ = std::nan("");
  double asked_served_ = std::nan("");
};

bool is_safe(const Facts& facts) {
  return facts.learner_is("anda-safe") || facts.learner_is("anda-safe-emma");
}

/// All three theorems speak of a cover that no budget has cut short.
Claim of_whole_cover(const Facts& facts, Claim claim) {
  const std::string unmet = first_unmet(
      {{is_safe(facts) || facts.learner_is("anda-emma"), "anda-safe, anda-emma or anda-safe-emma"},
       {facts.complete, "an answer to every query"}});
  if (!unmet.empty()) claim.unmet = unmet;
  if (facts.most_queries < facts.outline.items)
    claim.premises.push_back({fmt::format("queries < {}", facts.most_queries),
                              "it needs a budget that does not cut the cover short"});
  return claim;
}

Claim cover(const Facts& facts) {
  const std::string faults =
      is_safe(facts) ? "(uncovered_points + unsafe_queries)" : "uncovered_points";
  return of_whole_cover(
      facts, {.observed = fmt::format("{0} > 0 ? 1 + {0} : anda_distance", faults), .bound = "1"});
}

/// The least of 9 lambda epsilon + 2 N k' / |T| over grids of cubes on the unit cube.
double least_grid_term(double lipschitz, double dimension, double neighbours_share) {
  double least = HUGE_VAL;
  for (std::size_t side = 1;; ++side) {
    const double cells = 2 * std::pow(side, dimension) * neighbours_share;
    if (cells >= least) return least;
    least =
        std::min(least, 9 * lipschitz * std::sqrt(dimension) / static_cast<double>(side) + cells);
  }
}

Claim error(const Facts& facts) {
  if (facts.learner.find("k_prime") == nullptr) return of_whole_cover(facts, {});
  const auto k = static_cast<double>(facts.learner["k"].count());
  const Parameters& learner = facts.learner;
  Claim claim{.kind = Claim::Kind::mean,
              .observed = "error",
              .unmet = first_unmet(
                  {{k >= 10, "k of at least 10"},
                   {facts.knows("lipschitz"),
                    "an oracle whose labelling function is Lipschitz, such as smooth-shift"},
                   {facts.outline.answers.classes.size() == 2, "two classes"},
                   {learner["predictor"].text() == "knn" && learner["source"].text() == "keep" &&
                        learner["distance"].text() == "euclidean",
                    "plain Euclidean k-NN on the source and the queries"},
                   {facts.faithful, "labelers who make no mistakes"},
                   {facts.steady, "a world that does not change"}})};
  if (claim.unmet.empty()) {
    const double share =
        static_cast<double>(learner["k_prime"].count()) / static_cast<double>(facts.outline.items);
    claim.bound = fmt::format(
        "{}", (1 + std::sqrt(8 / k)) * facts.constant("bayes") +
                  least_grid_term(facts.constant("lipschitz"), facts.constant("dimension"), share));
  }
  return of_whole_cover(facts, std::move(claim));
}

/// The theorem's weight ratio w is the oracle's own, and the points tested are those whose ball
/// lies where that ratio holds.
Claim queries(const Facts& facts) {
  if (!facts.knows("weight_ratio") || facts.constant("weight_ratio") == 0)
    return {.unmet = "it needs an oracle with a known weight ratio above 0, such as smooth-shift"};
  const double delta = facts.check["delta"].real();
  const auto k = static_cast<double>(facts.learner["k"].count());
  const auto k_prime = static_cast<double>(facts.learner["k_prime"].count());
  const auto targets = static_cast<double>(facts.outline.items);
  const double least_k =
      9 * ((facts.constant("dimension") + 1) * std::log(2 * targets) + std::log(6 / delta));
  const double scale = targets / ((k_prime / k - 1) * facts.constant("weight_ratio"));
  const double least_source = 72 * std::log(6 / delta) * scale * std::log(9 * scale);
  return of_whole_cover(
      facts,
      {.kind = Claim::Kind::chance,
       .observed = "served_queries",
       .bound = "0",
       .allowed_share = 2 * delta,
       .most = "served_points",
       .unmet = first_unmet(
           {{is_safe(facts), "anda-safe or anda-safe-emma"},
            {facts.learner["distance"].text() == "euclidean", "the Euclidean distance"},
            {k_prime > 2 * k && k_prime < targets, "k' above 2 k and below the target's size"},
            {k >= least_k, fmt::format("k of at least {:.0f}", std::ceil(least_k))},
            {facts.constant("source_size") >= least_source,
             fmt::format("a source of at least {:.0f} points", std::ceil(least_source))}})});
}

}  // namespace

void add_adaptation_theorems(Registry& registry) {
  const std::string source = "Berlind and Urner, ICML 2015";
  const std::vector<std::string> reads{"k", "k_prime", "distance"};
  registry.add_monitor<Adaptation, CoverMonitor>(
      {.name = "anda-distance",
       .summary = "At the end, a target or test point's distance to its k-th nearest label, over 3 "
                  "times that to its k'-th nearest target point.",
       .source = source,
       .series = {{"uncovered_points",
                   "at the end, unasked target points with fewer than k labels in N(x)", true, "0",
                   "", Better::lower},
                  {"unsafe_queries", "at the end, queries that had k source points in N(x)", true,
                   "0", "", Better::lower}},
       .reads = reads});
  registry.add_monitor<Adaptation, WeightMonitor>(
      {.name = "anda-served",
       .summary = "At the end, the share that was asked of the target points whose k' - k nearest "
                  "lie within the source's support.",
       .source = source,
       .series = {{"served_points",
                   "at the end, the target points that the source serves in that way", true, "0"},
                  {"served_queries", "at the end, the served points that were asked", true, "0", "",
                   Better::lower}},
       .reads = reads});
  registry.add_theorem<Adaptation>(
      {.name = "anda-cover",
       .summary = "Always, the labels are a cover, a safe variant asks only what anda-safe would, "
                  "and k labels lie within 3 times the distance of k' target points.",
       .source = source,
       .monitors = {"anda-distance"}},
      cover);
  registry.add_theorem<Adaptation>(
      {.name = "anda-error",
       .summary = "The mean error is at most (1 + sqrt(8 / k)) Bayes + 9 lambda epsilon + 2 N k' / "
                  "|T|, at the best grid of N cubes of diameter epsilon.",
       .source = source},
      error);
  registry.add_theorem<Adaptation>(
      {.name = "anda-queries",
       .summary = "With probability 1 - 2 delta, a safe variant asks no point around which the "
                  "source has enough weight.",
       .source = source,
       .parameters = {{"delta", types::share(), 0.05, "half the chance of failing"}},
       .monitors = {"anda-served"}},
      queries);
}

}  // namespace askbench
