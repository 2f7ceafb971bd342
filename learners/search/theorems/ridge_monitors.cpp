#include <algorithm>
#include <cmath>

#include "learners/builtin.hpp"
#include "learners/search/models/radius.hpp"
#include "sim/math/kernels.hpp"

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

/// ln(det V / ridge^d) <= d ln(1 + n L^2 / (ridge d)), always.
class LogDeterminant final : public Monitor<Search> {
 public:
  explicit LogDeterminant(const Briefing<Search>& briefing)
      : dimension_(static_cast<double>(briefing.setup.features->columns())),
        ridge_(briefing.parameters["ridge"].real()),
        longest_(briefing.setup.lengths().longest),
        answers_(static_cast<double>(briefing.setup.start.size())) {}

  std::optional<double> at_answer(const Search::Learner& learner, const Item& item,
                                  const Search::Feedback& feedback) override {
    answers_ += 1;
    // An oracle that changes its features without declaring so may exceed the set-up's L.
    if (feedback.arms) longest_ = std::max(longest_, length(feedback.arms->row(item)));
    const double growth = longest_ * longest_ / (ridge_ * dimension_);
    const double log_det = learner.belief(item).log_det;
    return log_det == 0 ? 0 : log_det / (dimension_ * std::log1p(answers_ * growth));
  }

 private:
  double dimension_;
  double ridge_;
  double longest_;
  double answers_;
};

/// V, kept apart from the learner's.
class Design {
 public:
  explicit Design(const Briefing<Search>& briefing)
      : features_(briefing.setup.features),
        ridge_(features_->columns(), briefing.parameters["ridge"].real()) {}

  const Ridge& add(Item item, const Search::Feedback& feedback) {
    ridge_.add((feedback.arms ? feedback.arms : features_)->row(item), 0);
    return ridge_;
  }

 private:
  Search::Arms features_;
  Ridge ridge_;
};

/// |estimate - theta|_V <= radius
class ConfidenceEllipsoid final : public Monitor<Search> {
 public:
  explicit ConfidenceEllipsoid(const Briefing<Search>& briefing) : design_(briefing) {}

  std::optional<double> at_query(const Search::Learner& /*learner*/, const Item& /*item*/,
                                 const Search::Truth& truth) override {
    theta_.assign(truth.theta().begin(), truth.theta().end());
    return std::nullopt;
  }

  std::optional<double> at_answer(const Search::Learner& learner, const Item& item,
                                  const Search::Feedback& feedback) override {
    if (theta_.empty()) return std::nan("");
    std::vector<double> error = theta_;
    add_scaled(-1, learner.estimate(), error);
    const double distance = std::sqrt(dot(error, design_.add(item, feedback).multiply(error)));
    return distance == 0 ? 0 : distance / learner.belief(item).radius;
  }

 private:
  Design design_;
  std::vector<double> theta_;
};

/// regret <= 2 max(1, radius) sqrt(2 n ln(det V / ridge^d)), from the plays alone.
class OfulRegret final : public Monitor<Search> {
 public:
  explicit OfulRegret(const Briefing<Search>& briefing)
      : design_(briefing),
        rewards_(briefing.setup.rewards),
        ridge_(briefing.parameters["ridge"].real()),
        delta_(briefing.parameters["delta"].real()) {}

  std::optional<double> at_query(const Search::Learner& /*learner*/, const Item& item,
                                 const Search::Truth& truth) override {
    regret_ += truth.mean(truth.ranking()[0]) - truth.mean(item);
    return std::nullopt;
  }

  std::optional<double> at_answer(const Search::Learner& /*learner*/, const Item& item,
                                  const Search::Feedback& feedback) override {
    answers_ += 1;
    const double log_det = design_.add(item, feedback).log_det();
    bound_ = 2 * std::max(1.0, theory_radius(rewards_, ridge_, delta_, log_det)) *
             std::sqrt(2 * answers_ * log_det);
    return regret_ == 0 ? 0 : regret_ / bound_;
  }

  void report(Recorder& recorder) const override { recorder.set("oful_regret_bound", bound_); }

 private:
  Design design_;
  Search::Rewards rewards_;
  double ridge_;
  double delta_;
  double answers_ = 0;
  double regret_ = 0;
  double bound_ = 0;
};

}  // namespace

void add_ridge_monitors(Registry& registry) {
  const std::string source = "Abbasi-Yadkori, Pál and Szepesvári, NIPS 2011";
  registry.add_monitor<Search, EllipticalPotential>(
      {.name = "elliptical-potential",
       .summary =
           "The sum of min(1, squared width) of the items played, over 2 ln(det V / ridge^d).",
       .source = source,
       .capabilities = {Capability::probed}});
  registry.add_monitor<Search, PlayedConfidence>(
      {.name = "played-confidence",
       .summary = "The error in the played item's estimated mean, over radius times width.",
       .source = source,
       .capabilities = {Capability::probed}});
  registry.add_monitor<Search, LogDeterminant>(
      {.name = "log-determinant",
       .summary = "ln(det V / ridge^d) over d ln(1 + n L^2 / (ridge d)).",
       .source = source,
       .capabilities = {Capability::probed},
       .reads = {"ridge"}});
  registry.add_monitor<Search, ConfidenceEllipsoid>(
      {.name = "confidence-ellipsoid",
       .summary = "The estimate's distance from the parameter, in the norm of V, over the radius; "
                  "NaN if the oracle is not linear.",
       .source = source,
       .capabilities = {Capability::probed},
       .reads = {"ridge", "radius", "scale", "delta"}});
  registry.add_monitor<Search, OfulRegret>(
      {.name = "oful-regret",
       .summary = "Regret against the best arm, over OFUL's bound on it.",
       .source = source,
       .series = {{"oful_regret_bound",
                   "2 max(1, radius) sqrt(2 n ln(det V / ridge^d)), with the theory's radius"}},
       .reads = {"ridge", "radius", "scale", "delta"}});
}

}  // namespace askbench
