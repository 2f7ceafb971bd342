// The linear bandit theorems (Abbasi-Yadkori, Pál and Szepesvári, NIPS 2011), as checks.

#include <fmt/core.h>

#include <cmath>

#include "learners/builtin.hpp"
#include "sim/protocols/search.hpp"

namespace askbench {
namespace {

std::string unmet_for_confidence(const Facts& facts) {
  const Value& radius = facts.learner["radius"];
  return first_unmet(
      {{radius.is<std::string>() && radius.text() == "theory" && facts.learner["scale"].real() == 1,
        R"(radius = "theory" and scale = 1)"},
       {facts.knows("mean_bound"),
        "a linear oracle, with the identity link and no misspecification"},
       {facts.steady, "a world that does not change"},
       {facts.faithful, "labelers who add no noise to the oracle's"}});
}

Claim confidence(const Facts& facts) {
  return {.kind = Claim::Kind::chance,
          .observed = "confidence_ellipsoid",
          .bound = "1",
          .every_step = true,
          .allowed_share = facts.learner["delta"].real(),
          .unmet = unmet_for_confidence(facts)};
}

Claim potential(const Facts& facts) {
  return {.observed = "max(elliptical_potential, log_determinant)",
          .bound = "1",
          .every_step = true,
          .unmet = first_unmet(
              {{facts.prompt && facts.complete, "each answer before the next query"},
               {!facts.learner_is("explore-then-commit"), "a learner that uses every answer"}})};
}

Claim regret(const Facts& facts) {
  std::string unmet = unmet_for_confidence(facts);
  if (unmet.empty()) {
    unmet = first_unmet({{facts.learner_is("oful") && !facts.learner["switch_after"].given(),
                          "oful, without `switch_after`"},
                         {facts.constant("mean_bound") <= 1 + 1e-12, "mean rewards within [-1, 1]"},
                         {facts.prompt && facts.complete, "each answer before the next query"}});
  }
  return {.kind = Claim::Kind::chance,
          .observed = "regret",
          .bound = "oful_regret_bound",
          .every_step = true,
          .allowed_share = facts.learner["delta"].real(),
          .unmet = unmet};
}

/// Every play of a dense arm has every feature, so then any learner will do.
Claim discovery(const Facts& facts) {
  if (!facts.knows("mark_chance"))
    return {.unmet =
                "it needs a linear oracle with `marks`, whose arms are dense or drawn anew in each "
                "round"};
  const double relevant = facts.constant("relevant_features");
  const double unseen =
      std::pow(1 - facts.constant("mark_chance"), static_cast<double>(facts.most_queries));
  return {
      .kind = Claim::Kind::chance,
      .observed = "features_found",
      .bound = fmt::format("{}", relevant),
      .at_most = false,
      .allowed_share = relevant * unseen,
      .unmet = first_unmet({{facts.learner_is("random") || !facts.oracle["arm_nonzeros"].given(),
                             "uniform play, or dense arms"},
                            {facts.complete, "an answer to every query"},
                            {facts.steady, "a world that does not change"}})};
}

}  // namespace

void add_search_theorems(Registry& registry) {
  const std::string source = "Abbasi-Yadkori, Pál and Szepesvári, NIPS 2011";
  registry.add_theorem<Search>({.name = "oful-confidence",
                                .summary = "With probability 1 - delta, the parameter lies in the "
                                           "learner's ellipsoid at every step.",
                                .source = source,
                                .monitors = {"confidence-ellipsoid"}},
                               confidence);
  registry.add_theorem<Search>(
      {.name = "elliptical-potential",
       .summary = "Always, the sum of min(1, squared width) is at most 2 ln(det V / ridge^d), and "
                  "det V is at most (ridge + n L^2 / d)^d.",
       .source = source,
       .monitors = {"elliptical-potential", "log-determinant"}},
      potential);
  registry.add_theorem<Search>(
      {.name = "oful-regret",
       .summary = "With probability 1 - delta, regret is at most 2 max(1, radius) sqrt(2 n ln(det "
                  "V / ridge^d)).",
       .source = "after " + source + ", in a form that is sound for any L and ridge",
       .monitors = {"oful-regret"}},
      regret);
  registry.add_theorem<Search>(
      {.name = "feature-discovery",
       .summary = "After s plays that each mark a given relevant feature with chance p, one of the "
                  "k is unseen with chance at most k (1 - p)^s."},
      discovery);
}

}  // namespace askbench
