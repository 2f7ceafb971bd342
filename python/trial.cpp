// A trial that a Python loop steps itself.

#include "python/bridge.hpp"
#include "scenarios/parse/changes.hpp"
#include "scenarios/scenario.hpp"
#include "sim/error.hpp"

namespace askbench::python {
namespace {

class Stepper {
 public:
  Stepper() = default;
  Stepper(const Stepper&) = delete;
  Stepper& operator=(const Stepper&) = delete;
  virtual ~Stepper() = default;

  virtual bool over() const = 0;
  virtual py::object ask(py::handle move) = 0;
  virtual py::dict metrics(const py::object& predict) = 0;
};

/// Stands in for a learner when the referee measures.
template <class P>
class Bystander : public P::Learner {
 public:
  explicit Bystander(const py::object& /*predict*/) {}

  typename P::Learner::Move act(const typename P::Context& /*context*/) override { return Done{}; }
  void observe(Ticket /*ticket*/, const typename P::Action& /*action*/,
               const typename P::Feedback& /*feedback*/) override {}
};

class Predicting final : public Bystander<Adaptation> {
 public:
  explicit Predicting(const py::object& predict) : Bystander(predict), predict_(predict) {
    if (predict.is_none())
      throw py::type_error("in adaptation, metrics() needs a function that predicts labels");
  }
  std::vector<Adaptation::Label> predict(const Adaptation::Points& points) const override {
    return to_reals(predict_(to_python(points)));
  }

 private:
  const py::object& predict_;
};

template <class P, class Learner = Bystander<P>>
class StepperOf final : public Stepper {
 public:
  StepperOf(std::shared_ptr<const Scenario> scenario, std::size_t trial, py::handle self)
      : scenario_(std::move(scenario)),
        oracle_(scenario_->registry->find(Role::oracle, "", point().settings["oracle"]["type"])),
        changes_(changes_of(point().settings, oracle_)),
        world_(drawn({scenario_->seed, trial})),
        referee_(referee()),
        view_(self, world_.current().setup()) {
    open_round();
  }

  bool over() const override {
    return round_ == std::min(point().rules.affordable, point().rules.budget.queries) ||
           referee_.exhausted();
  }

  py::object ask(py::handle move) override {
    if (over()) throw IllegalMove("the trial is over");
    const typename P::Action action = view_.action(move);
    referee_.admit(action);
    const typename P::Feedback feedback = world_.answer(action);
    referee_.settle(referee_.score(action, world_.current().truth(), world_.index()), &feedback);
    ++round_;
    open_round();
    return view_.answer(feedback);
  }

  py::dict metrics(const py::object& predict) override {
    Recorder recorder(scenario_->series(), 1);
    // NOLINTNEXTLINE(misc-const-correctness): in some families, measuring changes the referee.
    typename P::Referee judge = referee_;
    judge.measure(Learner(predict), world_.current(), recorder);
    judge.conclude(recorder);
    world_.current().report(recorder);
    recorder.set("queries", static_cast<double>(round_));
    const std::vector<double> values = std::move(recorder).finish();
    const py::dict named;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (!std::isnan(values[i])) named[py::str(scenario_->series()[i].name)] = values[i];
    }
    return named;
  }

 private:
  const Point& point() const { return scenario_->points[0]; }

  Phases<P> drawn(const Streams& streams) const {
    const auto& factory = std::any_cast<const OracleFactory<P>&>(oracle_.factory);
    typename Phases<P>::Oracles oracles;
    oracles.push_back(factory.build(point().settings["oracle"], *scenario_->inputs));
    for (const Change& change : changes_)
      oracles.push_back(factory.build(change.oracle, *scenario_->inputs));
    for (const auto& oracle : oracles) oracle->draw(streams);
    return {std::move(oracles), changes_, streams("change")};
  }

  typename P::Referee referee() const {
    const Component* reference = point().entrants[0].reference;
    if constexpr (std::is_same_v<P, Cover>) {
      return {world_.current().setup(), changes_.size() + 1,
              reference == nullptr ? Cover::Reference{}
                                   : std::any_cast<Cover::Reference>(reference->factory)};
    } else {
      return {world_.current().setup(), changes_.size() + 1};
    }
  }

  void open_round() {
    if (over()) return;
    world_.enter(round_, 0);
    view_.show(referee_.context(world_.current()));
  }

  std::shared_ptr<const Scenario> scenario_;
  const Component& oracle_;
  std::vector<Change> changes_;
  Phases<P> world_;
  typename P::Referee referee_;
  View<P> view_;
  std::size_t round_ = 0;
};

std::unique_ptr<Stepper> stepper(const std::shared_ptr<Scenario>& scenario, std::size_t trial,
                                 py::handle self) {
  const Point& point = scenario->points[0];
  if (scenario->points.size() > 1 || point.labelers || point.outline.offers(Trait::stream))
    throw InputError(
        "a trial that you step yourself takes no sweep, labelers or stream; for those, write a "
        "learner");
  if (scenario->family->name == Search::name)
    return std::make_unique<StepperOf<Search>>(scenario, trial, self);
  if (scenario->family->name == Cover::name)
    return std::make_unique<StepperOf<Cover>>(scenario, trial, self);
  return std::make_unique<StepperOf<Adaptation, Predicting>>(scenario, trial, self);
}

}  // namespace

void bind_trial(py::module_& module) {
  py::class_<Stepper>(module, "Stepper")
      .def(py::init(&stepper))
      .def("over", &Stepper::over)
      .def("ask", &Stepper::ask)
      .def("metrics", &Stepper::metrics);
}

}  // namespace askbench::python
