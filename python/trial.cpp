// A trial that a Python loop steps itself.

#include "python/bridge.hpp"
#include "scenarios/scenario.hpp"
#include "sim/error.hpp"
#include "sim/file_bytes.hpp"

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

/// What the Python loop and its stand-in share.
template <class P>
struct Seat {
  py::handle trial;
  std::unique_ptr<View<P>> view{};
  py::list answers{};  ///< Those that have come since the last move.
  py::object predict{};
};

/// Takes the learner's place in the engine, and passes on what it is told.
template <class P>
class StandIn : public P::Learner {
 public:
  StandIn(const Briefing<P>& briefing, Seat<P>* seat) : seat_(*seat) {
    seat_.view = std::make_unique<View<P>>(seat_.trial, briefing.setup);
  }

  typename P::Learner::Move act(const typename P::Context& /*context*/) override {
    throw std::logic_error("the moves of a stepped trial come from its caller");
  }
  void observe(Ticket ticket, const typename P::Action& action,
               const typename P::Feedback& feedback) override {
    seat_.answers.append(py::make_tuple(ticket, action, seat_.view->answer(feedback)));
  }
  void miss(Ticket ticket, const typename P::Action& action) override {
    seat_.answers.append(py::make_tuple(ticket, action, py::none()));
  }

 protected:
  const Seat<P>& seat() const { return seat_; }

 private:
  Seat<P>& seat_;
};

class PredictingStandIn final : public StandIn<Adaptation> {
 public:
  using StandIn::StandIn;

  std::vector<Adaptation::Label> predict(const Adaptation::Points& points) const override {
    if (seat().predict.is_none())
      throw py::type_error("in adaptation, metrics() needs a function that predicts labels");
    return to_reals(seat().predict(to_python(points)));
  }
};

template <class P, class Learner = StandIn<P>>
class StepperOf final : public Stepper {
 public:
  StepperOf(std::shared_ptr<const Scenario> scenario, std::size_t number, py::handle trial,
            const py::object& predict)
      : scenario_(std::move(scenario)),
        seat_{.trial = trial, .predict = predict},
        stand_in_{
            {}, Role::learner, P::name, LearnerFactory<P>([this](const Briefing<P>& briefing) {
              return std::make_unique<Learner>(briefing, &seat_);
            })},
        entrant_{
            .learner = &stand_in_, .parameters = {}, .reference = point().entrants[0].reference},
        rules_(point().rules),
        world_(point().environment->draw(scenario_->streams(number))) {
    rules_.steps = {rules_.horizon};
    // A stream's running error needs a prediction of each point as it comes.
    std::erase_if(rules_.series, [&](const Series& series) {
      return predict.is_none() && (series.name == "running_error" || series.name == "recent_error");
    });
    trial_ = world_->start(entrant_, rules_);
    advance();
  }

  bool over() const override { return over_; }

  py::object ask(py::handle chosen) override {
    if (over_) throw IllegalMove("the trial is over");
    auto move = to_move(chosen, *seat_.view, signal_);
    const bool asks = std::holds_alternative<typename P::Action>(move);
    typed().play(std::move(move));
    issued_ += asks ? 1 : 0;
    advance();
    for (const py::handle each : seat_.answers) {
      if (asks && each[py::int_(0)].template cast<Ticket>() == issued_ - 1)
        return each[py::int_(2)];
    }
    return py::none();
  }

  py::dict metrics(const py::object& predict) override {
    if (!predict.is_none()) seat_.predict = predict;
    const std::vector<double> values = trial_->values_so_far();
    refuse_if_changed(*scenario_->inputs);
    const py::dict named;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (!std::isnan(values[i])) named[py::str(rules_.series[i].name)] = values[i];
    }
    return named;
  }

 private:
  const Point& point() const { return scenario_->points[0]; }
  SteppedTrialOf<P>& typed() { return static_cast<SteppedTrialOf<P>&>(*trial_); }

  void advance() {
    seat_.trial.attr("answers") = seat_.answers = py::list();
    over_ = !trial_->await_move();
    if (!over_) seat_.view->show(typed().context());
  }

  std::shared_ptr<const Scenario> scenario_;
  Seat<P> seat_;
  Component stand_in_;
  Entrant entrant_;
  Rules rules_;
  std::unique_ptr<World> world_;
  std::unique_ptr<SteppedTrial> trial_;
  py::object signal_ = helper("Signal");
  Ticket issued_ = 0;
  bool over_ = false;
};

std::unique_ptr<Stepper> stepper(const std::shared_ptr<Scenario>& scenario, std::size_t number,
                                 py::handle trial, const py::object& predict) {
  if (scenario->points.size() > 1)
    throw InputError("a trial that you step yourself takes no sweep; choose a point with `set`");
  const std::string_view family = scenario->family->name;
  if (family == Search::name)
    return std::make_unique<StepperOf<Search>>(scenario, number, trial, predict);
  if (family == Cover::name)
    return std::make_unique<StepperOf<Cover>>(scenario, number, trial, predict);
  if (family == Adaptation::name) {
    return std::make_unique<StepperOf<Adaptation, PredictingStandIn>>(scenario, number, trial,
                                                                      predict);
  }
  throw InputError("Python cannot step a trial of a plugin's own family");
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
