#pragma once

// What crosses between Python and the engine. Unless it says otherwise, each needs the GIL.

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "sim/protocols/adaptation.hpp"
#include "sim/protocols/cover.hpp"
#include "sim/protocols/search.hpp"
#include "sim/registry.hpp"
#include "sim/threads/cohort.hpp"

namespace askbench::python {

namespace py = pybind11;

/// Takes the GIL on any thread. A worker keeps its Python state from one time to the next.
class Gil {
  class State {
   public:
    State() : entry_(PyGILState_Ensure()), own_(PyEval_SaveThread()) {}
    State(const State&) = delete;
    State& operator=(const State&) = delete;
    ~State() {
      if (!is_guest_thread()) return;  // Other workers may end after the interpreter.
      PyEval_RestoreThread(own_);
      PyGILState_Release(entry_);
    }

   private:
    PyGILState_STATE entry_;
    PyThreadState* own_;
  };

  struct Prepared {
    Prepared() {
      if (PyGILState_GetThisThreadState() == nullptr) thread_local const State state;
    }
  };

  Prepared prepared_;
  py::gil_scoped_acquire acquired_;
};

/// An object that can be copied and dropped without the GIL.
using Shared = std::shared_ptr<const py::object>;
Shared share(py::object object);

/// Throws a std::runtime_error that holds the whole traceback.
[[noreturn]] void rethrow(const py::error_already_set& error);

/// Calls users' code, from any thread.
template <class Call>
auto guarded(const Call& call) {
  const Gil gil;
  try {
    return call();
  } catch (const py::error_already_set& error) {
    rethrow(error);
  }
}

/// A function of the package's `_bridge` module.
py::object helper(const char* name);

py::object to_python(const Value& value);
Value to_value(py::handle object);
/// A read-only NumPy array, or a SciPy CSR array, that keeps the matrix alive.
py::object to_python(const std::shared_ptr<const Matrix>& matrix);
std::shared_ptr<const Matrix> to_matrix(py::handle object);
std::vector<double> to_reals(py::handle object);
/// Whether an array has just these values.
bool holds(py::handle object, std::span<const double> values);

/// Records the attributes that a component's `series` names.
void report_series(const py::object& component, Recorder& recorder);

/// An objective as Python sees it. It can be used only while `trial` lives.
struct ObjectiveView {
  std::shared_ptr<const Objective> objective;
  std::size_t items;
  std::weak_ptr<void> trial;

  double value(const std::vector<Item>& prefix) const;
  py::array_t<double> gains(const std::vector<Item>& prefix) const;
};

/// Shows one trial to a Python object, as its attributes, and translates moves and answers.
template <class P>
class View {
 public:
  View(py::handle self, const typename P::Setup& setup);

  /// Before each move.
  void show(const typename P::Context& context);
  typename P::Action action(py::handle move);
  py::object describe(const typename P::Action& action) const { return py::cast(action); }
  /// It also shows the features or the advice of the query's own round.
  py::object answer(const typename P::Feedback& feedback);

 private:
  py::handle self_;
  const typename P::Setup& setup_;
  std::shared_ptr<const void> shown_;  ///< The arms or the advice that Python has.
  py::array_t<bool> closed_;
  bool marked_ = false;
  std::shared_ptr<void> alive_ = std::make_shared<char>();
};

/// An action, or a member of the package's `Signal`, whose type is given.
template <class P>
typename P::Learner::Move to_move(py::handle move, View<P>& view, py::handle signal) {
  if (!py::type::handle_of(move).is(signal)) return view.action(move);
  const auto name = move.attr("name").cast<std::string>();
  if (name == "WAIT") return Wait{};
  if (name == "PASS") return Pass{};
  return Done{};
}

/// Registers a subclass of one of the package's learners or oracles.
void add_learner(Registry& registry, const Descriptor& descriptor, std::string_view family,
                 const Shared& type);
void add_oracle(Registry& registry, const Descriptor& descriptor, std::string_view family,
                const Shared& type);

void bind_trial(py::module_& module);

}  // namespace askbench::python
