#include <algorithm>
#include <cmath>

#include "learners/builtin.hpp"
#include "sim/protocols/search.hpp"

namespace askbench {
namespace {

/// sum min(1, width^2) <= 2 ln(det V / ridge^d), always, if each answer precedes the next query.
class EllipticalPotential final : public Monitor<Search> {
 public:
  explicit EllipticalPotential(const Briefing<Search>& /*briefing*/) {}

  std::optional<double> at_query(const Search::Learner& learner, const Item& item,
                                 const Search::Truth& /*truth*/) override {
    const double width = learner.belief(item).prediction.width;
    potential_ += std::min(1.0, width * width);
    return std::nullopt;
  }

  std::optional<double> at_answer(const Search::Learner& learner, const Item& item,
                                  const Search::Feedback& /*feedback*/) override {
    return potential_ == 0 ? 0 : potential_ / (2 * learner.belief(item).log_det);
  }

 private:
  double potential_ = 0;
};

/// |estimated mean - true mean| <= radius * width at each item played: what the confidence
/// ellipsoid implies, and all that the regret bound uses of it.
class PlayedConfidence final : public Monitor<Search> {
 public:
  explicit PlayedConfidence(const Briefing<Search>& /*briefing*/) {}

  std::optional<double> at_query(const Search::Learner& learner, const Item& item,
                                 const Search::Truth& truth) override {
    const Search::Belief belief = learner.belief(item);
    const double error = std::abs(belief.prediction.mean - truth.mean(item));
    return error == 0 ? 0 : error / (belief.radius * belief.prediction.width);
  }
};

}  // namespace

void add_ridge_monitors(Registry& registry) {
  const std::string source = "Abbasi-Yadkori, Pál and Szepesvári, NIPS 2011";
  registry.add_monitor<Search, EllipticalPotential>(
      {.name = "elliptical-potential",
       .summary =
           "The sum of min(1, squared width) of the items played, over 2 ln(det V / ridge^d).",
       .source = source});
  registry.add_monitor<Search, PlayedConfidence>(
      {.name = "played-confidence",
       .summary = "The error in the played item's estimated mean, over radius times width.",
       .source = source});
}

}  // namespace askbench
