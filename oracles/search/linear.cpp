#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "oracles/builtin.hpp"
#include "oracles/search/linear_instance.hpp"
#include "oracles/search/marker.hpp"
#include "sim/math/kernels.hpp"

namespace askbench {
namespace {

constexpr std::size_t most_values = std::size_t{1} << 28U;
constexpr double usual_noise = 0.1;

std::vector<Parameter> linear_parameters() {
  using namespace types;
  return {
      {"dimension", whole(1, 1'000'000), unset(), "features of each drawn arm"},
      {"arms", whole(1, 100'000'000), unset(), "how many arms are drawn"},
      {"noise", real_from(0), usual_noise,
       "standard deviation of a reward, under the identity link", Timing::changeable},
      {"features", list_of(list_of(real())), unset(),
       "instead, the arms, a row each, in every trial"},
      {"theta", list_of(real()), unset(), "the parameter that goes with them", Timing::changeable},
      {"theta_length", real_above(0), unset(), "the length of a drawn parameter; by default 1"},
      {"turn", real(), 0.0, "turns a drawn parameter by so many degrees, in a random plane",
       Timing::changeable},
      {"theta_nonzeros", whole(1), unset(), "makes it sparse; these are the relevant features"},
      {"arm_nonzeros", whole(1), unset(), "makes drawn arms sparse"},
      {"gap", real_above(0), unset(), "turns drawn arms so that the best <x, theta> leads by this"},
      {"changing", flag(), false, "draws new arms in every round"},
      {"link", one_of({"identity", "logistic"}), "identity", "logistic makes a reward 0 or 1"},
      {"misspecification", real_from(0), 0.0,
       "adds to each arm's <x, theta> a uniform draw within this", Timing::changeable},
      Marker::parameter()};
}

/// The mean reward of arm x is <x, theta>, or the logistic function of it.
class Linear : public Search::Oracle {
 public:
  Linear(const Parameters& parameters, const Inputs& /*inputs*/)
      : logistic_(parameters["link"].text() == "logistic"),
        changing_(parameters["changing"].flag()),
        noise_(parameters["noise"].real()),
        misspecification_(parameters["misspecification"].real()),
        turn_(parameters["turn"].real() * std::numbers::pi / 180) {
    if (logistic_ && noise_ != usual_noise)
      parameters["noise"].refuse("logistic rewards have their own noise");
    if (parameters["features"].given() || parameters["theta"].given()) {
      take_listed(parameters);
    } else {
      take_shape(parameters);
    }
    if (turn_ != 0 && (arms_ || shape_.dimension < 2))
      parameters["turn"].refuse(
          "only a drawn parameter in two or more dimensions is turned; else change `theta`");
    if (parameters["marks"].given())
      marker_ = std::make_shared<Marker>(parameters["marks"], shape_.dimension);
  }

  Outline outline() const override {
    Outline outline{
        .items = shape_.count, .traits = {Trait::repeats}, .answers = Search::answers(logistic_)};
    const double reach = arms_ ? length(theta_) * row_lengths(*arms_).longest : theta_length_;
    outline.constants = {{"dimension", shape_.dimension},
                         {"reward_range", logistic_ ? 1 : 2 * (reach + misspecification_)}};
    if (logistic_) outline.traits.push_back(Trait::margins);
    if (!logistic_ && misspecification_ == 0) outline.constants["mean_bound"] = reach;
    if (arms_) add_listed_constants(outline.constants);
    if (marker_ && !arms_) add_mark_constants(outline.constants);
    if (!changing_) outline.traits.push_back(Trait::fixed_items);
    if (marker_) {
      outline.traits.push_back(Trait::marks);
      outline.series.push_back(Search::features_found());
    }
    return outline;
  }

  void draw(const Streams& streams) override {
    random_ = {streams("arms"), streams("misspecification"), streams("noise"), streams("marks")};
    const bool drawn = arms_ == nullptr;
    if (drawn) {
      Random random = streams("theta");
      theta_ = random_direction(shape_.dimension, theta_filled_, random);
      divide(theta_, 1 / theta_length_);
      arms_ = draw_arms(shape_, theta_, random_.arms);
      if (turn_ != 0) turn_theta(random);
    }
    std::vector<std::uint8_t> relevant(theta_.size());
    std::ranges::transform(theta_, relevant.begin(),
                           [](double weight) { return weight != 0 ? 1 : 0; });
    relevant_ = std::make_shared<std::vector<std::uint8_t>>(std::move(relevant));
    truth_ = next_truth_ = truth_of(*arms_);
    const double reach =
        length(theta_) * (drawn ? 1 : row_lengths(*arms_).longest) + misspecification_;
    setup_ = {.features = arms_,
              .extremes = changing_ ? arms_ : nullptr,
              .rewards = logistic_ ? Search::Rewards{0.5, length(theta_), 0, 1, true}
                                   : Search::Rewards{noise_, length(theta_), -reach, reach}};
  }

  /// Drawn arms are in a random order already.
  TieOrder ties(const Streams& streams) const override {
    return listed_ ? streams.ties() : TieOrder();
  }

  const Search::Setup& setup() const override { return setup_; }
  const Search::Arms& arms() const override { return arms_; }
  const Search::Truth& truth() const override { return *truth_; }

  double margin(Item arm) const override { return std::abs(2 * truth_->mean(arm) - 1); }

  Search::Feedback answer(const Item& arm) override {
    if (changing_) truth_ = next_truth_;
    const double mean = truth_->mean(arm);
    Search::Feedback feedback{logistic_ ? static_cast<double>(random_.noise.uniform() < mean)
                                        : mean + noise_ * random_.noise.normal()};
    if (marker_) {
      feedback.marks = marker_->mark(
          *arms_, arm, [&](std::uint32_t feature) { return truth_->relevant(feature); },
          random_.marks);
    }
    if (changing_) {
      feedback.arms = std::exchange(arms_, draw_arms(shape_, theta_, random_.arms));
      next_truth_ = truth_of(*arms_);
    }
    return feedback;
  }

 private:
  void add_listed_constants(Constants& constants) const {
    if (!constants.contains("mean_bound")) return;
    std::vector<double> means(arms_->rows());
    for (std::size_t arm = 0; arm < means.size(); ++arm) means[arm] = dot(arms_->row(arm), theta_);
    constants["mean_bound"] = largest_magnitude(means);
    constants["reward_range"] = std::ranges::max(means) - std::ranges::min(means);
  }

  /// The least chance that a uniform play marks a given relevant feature.
  void add_mark_constants(Constants& constants) const {
    if (turn_ != 0) return;
    constants["relevant_features"] = static_cast<double>(theta_filled_);
    if (changing_ || shape_.filled == shape_.dimension)
      constants["mark_chance"] = marker_->chance_if_relevant() *
                                 static_cast<double>(shape_.filled) /
                                 static_cast<double>(shape_.dimension);
  }

  void turn_theta(Random& random) {
    std::vector<double> across;
    while (length(across) < 1e-6) {
      across = random_direction(shape_.dimension, theta_filled_, random);
      add_scaled(-dot(across, theta_) / dot(theta_, theta_), theta_, across);
    }
    divide(across, length(across) / theta_length_);
    rotate(std::cos(turn_), std::sin(turn_), theta_, across);
  }

  void take_listed(const Parameters& parameters) {
    const Value& theta = parameters["theta"];
    const Value& rows = parameters["features"];
    if (!theta.given() || theta.list().empty()) theta.expected("a list of numbers, with features");
    if (!rows.given() || rows.list().empty()) rows.expected("a list of rows, with theta");
    shape_ = {.count = rows.list().size(), .dimension = theta.list().size()};
    for (const auto& [key, size] :
         {std::pair{"dimension", shape_.dimension}, {"arms", shape_.count}}) {
      if (parameters[key].given() && parameters[key].count() != size)
        parameters[key].expected(fmt::format("{}, to match features and theta", size));
    }
    for (const char* key : {"theta_length", "theta_nonzeros", "arm_nonzeros", "gap", "changing"}) {
      if (parameters[key].is<bool>() ? changing_ : parameters[key].given())
        parameters[key].refuse("listed features and theta are used as they are");
    }
    listed_ = true;
    theta_ = theta.reals();
    arms_ = listed_arms(rows, shape_.dimension);
  }

  void take_shape(const Parameters& parameters) {
    for (const char* key : {"dimension", "arms"}) {
      if (!parameters[key].given())
        parameters[key].expected("a whole number from 1, unless features and theta are given");
    }
    const std::size_t dimension = parameters["dimension"].count();
    const auto filled = [&](const Value& count) {
      if (count.given() && count.count() > dimension)
        count.expected(fmt::format("at most the dimension, {}", dimension));
      return count.given() ? count.count() : dimension;
    };
    theta_filled_ = filled(parameters["theta_nonzeros"]);
    if (parameters["theta_length"].given()) theta_length_ = parameters["theta_length"].real();
    const Value& gap = parameters["gap"];
    shape_ = {parameters["arms"].count(), dimension, filled(parameters["arm_nonzeros"]),
              gap.given() ? gap.real() : 0};
    if (shape_.count * shape_.filled > most_values) {
      parameters["arms"].expected(
          fmt::format("at most {} of {} values each", most_values / shape_.filled, shape_.filled));
    }
    if (gap.given() && (shape_.gap > theta_length_ || shape_.count < 2 || dimension < 2 ||
                        shape_.filled < dimension)) {
      gap.refuse(
          "a gap needs two or more dense arms in two or more dimensions, and at most the length of "
          "theta");
    }
  }

  std::shared_ptr<const Search::Truth> truth_of(const Matrix& arms) {
    std::vector<double> means(arms.rows());
    for (std::size_t arm = 0; arm < means.size(); ++arm) {
      double mean =
          arms.sparse() != nullptr ? arms.sparse()->dot(arm, theta_) : dot(arms.row(arm), theta_);
      if (misspecification_ > 0)
        mean += misspecification_ * (2 * random_.misspecification.uniform() - 1);
      means[arm] = logistic_ ? 1 / (1 + std::exp(-mean)) : mean;
    }
    return std::make_shared<Search::Truth>(std::move(means), std::nullopt, relevant_,
                                           logistic_ ? std::vector<double>{} : theta_);
  }

  bool logistic_;
  bool changing_;
  bool listed_ = false;
  double noise_;
  double misspecification_;
  double turn_;
  ArmShape shape_;
  std::size_t theta_filled_ = 0;
  double theta_length_ = 1;
  std::shared_ptr<const Marker> marker_;

  struct {
    Random arms, misspecification, noise, marks;
  } random_;
  std::vector<double> theta_;
  Search::Truth::Flags relevant_;
  Search::Arms arms_;
  std::shared_ptr<const Search::Truth> truth_;
  std::shared_ptr<const Search::Truth> next_truth_;
  Search::Setup setup_;
};

/// Arm 1 is far the worst, but it is the cheapest way to tell arm 0 from arm 2. An optimist stops
/// playing it, and must then tell them apart by playing arm 2.
class EndOfOptimism final : public Linear {
 public:
  EndOfOptimism(const Parameters& parameters, const Inputs& inputs)
      : Linear(as_linear(parameters), inputs) {}

 private:
  static Parameters as_linear(const Parameters& parameters) {
    using List = Value::List;
    const double epsilon = parameters["epsilon"].real();
    return resolve(
        Value::Table{{"features", List{List{1, 0}, List{0, 1}, List{1 - epsilon, 2 * epsilon}}},
                     {"theta", List{1, 0}},
                     {"noise", parameters["noise"]}},
        linear_parameters());
  }
};

}  // namespace

void add_linear(Registry& registry) {
  registry.add_oracle<Search, Linear>(
      {.name = "linear",
       .summary =
           "A linear or logistic bandit. Its arms and parameter are listed, or drawn on the unit "
           "sphere for each trial. It declares S = |theta|, and R = noise or 1/2.",
       .parameters = linear_parameters()});
  registry.add_oracle<Search, EndOfOptimism>(
      {.name = "end-of-optimism",
       .summary =
           "Three arms on which optimism is asymptotically suboptimal. They are (1, 0), (0, 1) and "
           "(1 - epsilon, 2 epsilon), with theta = (1, 0).",
       .source = "after Lattimore and Szepesvári, \"The End of Optimism?\"; the factor 2 is not "
                 "checked against the paper",
       .parameters = {{"epsilon", types::share(), 0.01, "the gap of the third arm"},
                      {"noise", types::real_from(0), 1.0, "standard deviation of a reward",
                       Timing::changeable}}});
}

}  // namespace askbench
