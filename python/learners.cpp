// Learners written in Python.

#include "python/bridge.hpp"

namespace askbench::python {
namespace {

/// It holds the GIL for as long as it lives, as handing that over would cost more than a round
/// does.
template <class P>
class PythonLearner : public P::Learner {
 public:
  PythonLearner(const Briefing<P>& briefing, const Shared& type)
      : self_(guarded([&] {
          return helper("create")(*type, to_python(briefing.parameters), Random(briefing.random)());
        })),
        view_(self_, briefing.setup) {
    guarded([&] {
      self_.attr("horizon") = briefing.horizon;
      self_.attr("_tie_ranks") = py::cpp_function(
          py::vectorize([ties = briefing.ties](std::uint32_t id) { return ties.rank(id); }));
      self_.attr("begin")();
      act_ = self_.attr("act");
      observe_ = self_.attr("observe");
    });
  }

  typename P::Learner::Move act(const typename P::Context& context) override {
    return guarded([&]() -> typename P::Learner::Move {
      view_.show(context);
      return to_move(act_(), view_, signal_);
    });
  }

  void observe(Ticket ticket, const typename P::Action& action,
               const typename P::Feedback& feedback) override {
    guarded([&] {
      py::setattr(self_, ticket_, py::int_(ticket));
      observe_(view_.describe(action), view_.answer(feedback));
    });
  }

  void miss(Ticket ticket, const typename P::Action& action) override {
    guarded([&] {
      py::setattr(self_, ticket_, py::int_(ticket));
      self_.attr("miss")(view_.describe(action));
    });
  }

  void report(Recorder& recorder) const override {
    guarded([&] { report_series(self_, recorder); });
  }

 protected:
  const py::object& self() const { return self_; }

 private:
  Gil gil_;
  py::object self_;
  View<P> view_;
  py::object act_;
  py::object observe_;
  py::object signal_ = helper("Signal");
  py::str ticket_{"ticket"};
};

class PythonPredictor final : public PythonLearner<Adaptation> {
 public:
  using PythonLearner::PythonLearner;

  std::vector<Adaptation::Label> predict(const Adaptation::Points& points) const override {
    return guarded([&] { return to_reals(self().attr("predict")(to_python(points))); });
  }
};

}  // namespace

void add_learner(Registry& registry, const Descriptor& descriptor, std::string_view family,
                 const Shared& type) {
  if (family == Search::name) registry.add_learner<Search, PythonLearner<Search>>(descriptor, type);
  if (family == Adaptation::name)
    registry.add_learner<Adaptation, PythonPredictor>(descriptor, type);
  if (family == Cover::name) registry.add_learner<Cover, PythonLearner<Cover>>(descriptor, type);
}

}  // namespace askbench::python
