// Oracles written in Python.

#include <fmt/core.h>

#include "oracles/adaptation/shift.hpp"
#include "python/bridge.hpp"
#include "sim/error.hpp"

namespace askbench::python {
namespace {

/// One trial's Python object. A copy has a deep copy of it, so each learner plays its own.
class Instance {
 public:
  Instance(const Parameters& parameters, Shared type)
      : type_(std::move(type)), parameters_(std::make_shared<Parameters>(parameters)) {}
  Instance(const Instance& other) : type_(other.type_), parameters_(other.parameters_) {
    if (other.self_) self_ = guarded([&] { return share(helper("copy_oracle")(*other.self_)); });
  }
  Instance& operator=(const Instance&) = delete;
  ~Instance() = default;

  py::object drawn(const Streams& streams) const {
    py::object object = helper("create")(*type_, to_python(*parameters_), streams("oracle")());
    object.attr("draw")();
    return object;
  }
  const py::object& draw(const Streams& streams) { return *(self_ = share(drawn(streams))); }
  const py::object& operator*() const { return *self_; }

  /// Looks at a first draw, in which any fault is the user's input.
  void inspect(const std::function<void(const py::object&)>& look) const {
    try {
      guarded([&] { look(drawn({})); });
    } catch (const InputError&) {
      throw;
    } catch (const std::runtime_error& error) {
      parameters_->refuse(error.what());
    }
  }

  void report(Recorder& recorder) const {
    guarded([&] { report_series(*self_, recorder); });
  }

 private:
  Shared type_;
  std::shared_ptr<const Parameters> parameters_;
  Shared self_;
};

double to_real(py::handle object) {
  return to_reals(py::float_(py::reinterpret_borrow<py::object>(object)))[0];
}

class PythonSearch final : public Search::Oracle {
 public:
  PythonSearch(const Parameters& parameters, const Inputs& /*inputs*/, const Shared& type)
      : instance_(parameters, type) {
    instance_.inspect([&](const py::object& example) { adopt(example); });
  }

  Outline outline() const override {
    return {.items = setup_.features->rows(),
            .traits = {setup_.repeats ? Trait::repeats : Trait::pool, Trait::fixed_items},
            .answers = Search::answers(false),
            .constants = {{"reward_range", setup_.rewards.high - setup_.rewards.low}}};
  }
  void draw(const Streams& streams) override {
    const std::size_t items = setup_.features->rows();
    guarded([&] { adopt(instance_.draw(streams)); });
    if (setup_.features->rows() != items)
      throw std::runtime_error("every draw must have equally many items");
  }
  const Search::Setup& setup() const override { return setup_; }
  const Search::Truth& truth() const override { return *truth_; }
  void report(Recorder& recorder) const override { instance_.report(recorder); }

  const Search::Arms& arms() const override { return arms_; }

  Search::Feedback answer(const Item& item) override {
    if (next_truth_) truth_ = std::exchange(next_truth_, nullptr);
    const Search::Arms played = arms_;
    const double reward = guarded([&]() -> double {
      const double answered = py::float_((*instance_).attr("answer")(item));
      if (may_change_) follow(*instance_);
      return answered;
    });
    if (!(std::abs(reward) <= types::largest_real))
      throw std::runtime_error(fmt::format("the oracle answered {}", reward));
    return {.reward = reward, .arms = played == setup_.features ? nullptr : played};
  }

 private:
  void adopt(const py::object& self) {
    const std::vector<double> range = to_reals(self.attr("reward_range"));
    const bool repeats = py::bool_(self.attr("repeats"));
    setup_ = {.features = to_matrix(self.attr("features")),
              .repeats = repeats,
              .rewards = {.noise_bound = to_real(self.attr("noise_bound")),
                          .theta_bound = to_real(self.attr("theta_bound")),
                          .low = range.at(0),
                          .high = range.at(1),
                          .threshold = repeats ? std::nullopt
                                               : std::optional(std::midpoint(range[0], range[1]))}};
    arms_ = setup_.features;
    truth_ = truth_of(self);
    may_change_ = py::bool_(helper("has_own_answer")(self));
    if (repeats) {
      shown_ = dense_values(self.attr("features"));
    } else {
      pool_ = share(helper("freeze_features")(self));
    }
  }

  std::shared_ptr<const Search::Truth> truth_of(const py::object& self) const {
    std::vector<double> means = to_reals(self.attr("means"));
    const Search::Rewards& rewards = setup_.rewards;
    if (means.size() != setup_.features->rows())
      throw std::runtime_error("`means` must have a value for each row of `features`");
    if (std::ranges::min(means) < rewards.low - 1e-12 ||
        std::ranges::max(means) > rewards.high + 1e-12)
      throw std::runtime_error(fmt::format(
          "`means` must lie within `reward_range`, which is ({}, {})", rewards.low, rewards.high));
    return std::make_shared<Search::Truth>(std::move(means), rewards.threshold);
  }

  /// Takes up, for the next round, whatever `answer` has changed.
  void follow(const py::object& self) {
    if (!holds(self.attr("means"), *truth_->means())) next_truth_ = truth_of(self);
    const py::object features = self.attr("features");
    if (pool_) {
      if (!features.is(*pool_)) throw std::runtime_error("a pool's `features` must not change");
    } else if (!holds(features, *shown_)) {
      arms_ = to_matrix(features);
      shown_ = dense_values(features);
      if (arms_->rows() != setup_.features->rows() ||
          arms_->columns() != setup_.features->columns())
        throw std::runtime_error("`features` must keep its shape");
    }
  }

  static std::shared_ptr<const std::vector<double>> dense_values(py::handle features) {
    return std::make_shared<std::vector<double>>(to_reals(features));
  }

  Instance instance_;
  Search::Setup setup_;
  bool may_change_ = false;
  Search::Arms arms_;                                 ///< The features of the next round.
  std::shared_ptr<const std::vector<double>> shown_;  ///< Their values, unless it is a pool.
  Shared pool_;  ///< A pool's features, which every learner's copy shares, read-only.
  std::shared_ptr<const Search::Truth> truth_;
  std::shared_ptr<const Search::Truth> next_truth_;  ///< Null unless it differs.
};

class PythonShift final : public Shift {
 public:
  PythonShift(const Parameters& parameters, const Inputs& /*inputs*/, const Shared& type)
      : instance_(parameters, type) {
    Outline outline;
    instance_.inspect([&](const py::object& example) {
      classes_ = example.attr("classes").cast<std::size_t>();
      outline.items = domains_of(example).target.sample.points->rows();
    });
    for (std::size_t index = 0; index < classes_; ++index)
      outline.answers.classes.push_back(std::to_string(index));
    define(parameters, std::move(outline), std::nullopt);
  }

  void report(Recorder& recorder) const override { instance_.report(recorder); }

 private:
  Domains domains_of(const py::object& self) const {
    const auto domain = [&](const std::string& name) {
      const Adaptation::Sample sample{
          to_matrix(self.attr(name.c_str())),
          std::make_shared<std::vector<double>>(to_reals(self.attr((name + "_labels").c_str())))};
      const auto is_class = [&](double label) {
        return classes_ == 0 ||
               (label >= 0 && label < static_cast<double>(classes_) && label == std::floor(label));
      };
      if (sample.labels->size() != sample.points->rows() ||
          !std::ranges::all_of(*sample.labels, is_class))
        throw std::runtime_error(fmt::format(
            "`{0}_labels` must have a label for each row of `{0}`, from 0 to `classes` - 1", name));
      return Domain{sample};
    };
    Domains domains{domain("source"), domain("target"), domain("test")};
    const std::size_t columns = domains.source.sample.points->columns();
    if (domains.target.sample.points->columns() != columns ||
        domains.test.sample.points->columns() != columns)
      throw std::runtime_error("`source`, `target` and `test` must be equally wide");
    return domains;
  }

  Domains draw_domains(const Streams& streams, std::size_t spare) const override {
    Domains domains = guarded([&] { return domains_of(instance_.draw(streams)); });
    if (2 * spare > domains.source.sample.points->rows())
      throw std::runtime_error("the stream would take more than half of the source");
    return domains;
  }

  mutable Instance instance_;
  std::size_t classes_ = 0;
};

/// F is a Python function of a list of items.
class PythonObjective final : public Objective {
 public:
  PythonObjective(Shared function, std::size_t items)
      : function_(std::move(function)), items_(items) {}

  double need() const override { return 1; }
  std::unique_ptr<Coverage> start() const override { return std::make_unique<Prefix>(*this); }

 private:
  class Prefix final : public Coverage {
   public:
    explicit Prefix(const PythonObjective& objective) : objective_(objective) {}

    std::unique_ptr<Coverage> copy() const override { return std::make_unique<Prefix>(*this); }
    double deficit() const override { return deficit_; }
    void gains(std::span<double> gains) const override {
      const Gil gil;
      for (Item item = 0; item < objective_.items_; ++item)
        gains[item] = std::ranges::count(items_, item) > 0 ? 0 : deficit_ - deficit_with(item);
    }
    void add(Item item) override {
      deficit_ = deficit_with(item);
      items_.push_back(item);
    }

   private:
    double deficit_with(Item item) const {
      std::vector<Item> longer = items_;
      longer.push_back(item);
      const double value =
          guarded([&]() -> double { return py::float_((*objective_.function_)(longer)); });
      const double deficit = value >= 1 - tolerance ? 0 : 1 - value;
      if (!(deficit <= deficit_ + tolerance))
        throw std::runtime_error("an objective fell, or was not a number, when an item was added");
      return std::min(deficit, deficit_);
    }

    const PythonObjective& objective_;
    std::vector<Item> items_;
    double deficit_ = 1;
  };

  Shared function_;
  std::size_t items_;
};

class PythonCover final : public Cover::Oracle {
 public:
  PythonCover(const Parameters& parameters, const Inputs& /*inputs*/, const Shared& type)
      : instance_(parameters, type) {
    instance_.inspect([&](const py::object& example) {
      setup_.costs.assign(example.attr("items").cast<std::size_t>(), 1);
    });
    if (setup_.items() == 0) parameters.refuse("`items` must be at least 1");
  }

  Outline outline() const override {
    return {.items = setup_.items(),
            .traits = {Trait::oblivious, Trait::full_information},
            .constants = {{"least_loss", 1}, {"most_loss", setup_.items()}, {"unit_costs", 1}}};
  }
  void draw(const Streams& streams) override {
    setup_.ties = streams.ties();
    guarded([&] { instance_.draw(streams); });
  }
  const Cover::Setup& setup() const override { return setup_; }
  const Cover::Truth& truth() const override { return truth_; }
  void report(Recorder& recorder) const override { instance_.report(recorder); }

  Cover::Feedback answer(const Cover::Action& /*order*/) override {
    truth_ = {std::make_shared<PythonObjective>(
        guarded([&] { return share((*instance_).attr("objective")()); }), setup_.items())};
    return {truth_};
  }

 private:
  Instance instance_;
  Cover::Setup setup_;
  Cover::Truth truth_;
};

}  // namespace

void add_oracle(Registry& registry, const Descriptor& descriptor, std::string_view family,
                const Shared& type) {
  if (family == Search::name) registry.add_oracle<Search, PythonSearch>(descriptor, type);
  if (family == Cover::name) registry.add_oracle<Cover, PythonCover>(descriptor, type);
  if (family == Adaptation::name) {
    Descriptor shift = descriptor;
    shift.parameters = Shift::parameters(shift.parameters);
    registry.add_oracle<Adaptation, PythonShift>(shift, type);
  }
}

}  // namespace askbench::python
