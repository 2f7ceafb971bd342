// The module askbench._core. The package's Python files put a friendlier face on it.

#include <future>
#include <iostream>

#include "analysis/statistics/comparison.hpp"
#include "analysis/storage/results_file.hpp"
#include "analysis/tables/summary.hpp"
#include "cli/command.hpp"
#include "python/components.hpp"
#include "python/loading.hpp"
#include "scenarios/build_info.hpp"
#include "scenarios/catalogue.hpp"
#include "scenarios/judge/budget_replay.hpp"
#include "scenarios/judge/checking.hpp"
#include "scenarios/judge/report.hpp"
#include "scenarios/run/slurm.hpp"
#include "scenarios/run/tuning.hpp"
#include "sim/error.hpp"
#include "sim/threads/parallel.hpp"

namespace askbench::python {
namespace {

/// Runs `work` without the GIL. Ctrl-C stops it, and what is finished by then is kept.
void interruptibly(std::size_t threads, bool overwrite,
                   const std::function<void(StoredRun&)>& work) {
  StoredRun run(overwrite,
                [](const std::string& line) { guarded([&] { helper("notify")(line); }); });
  auto done = std::async(std::launch::async, [&] {
    const py::gil_scoped_acquire state;  // This thread's own, which ends with it.
    const py::gil_scoped_release released;
    with_threads(threads > 0 ? threads : allotted_cpus(), [&] { work(run); });
  });
  const auto finished = [&] {
    const py::gil_scoped_release released;
    return done.wait_for(std::chrono::milliseconds(50)) == std::future_status::ready;
  };
  while (!finished()) {
    if (PyErr_CheckSignals() == 0) continue;
    const py::error_already_set signalled;
    run.progress().stop = true;
    while (!finished()) {
    }
    throw py::error_already_set(signalled);
  }
  done.get();
}

Results run(Scenario& scenario, const std::string& output, std::size_t threads, bool overwrite) {
  Results results;
  interruptibly(threads, overwrite,
                [&](StoredRun& stored) { results = stored.run(scenario, output); });
  return results;
}

/// Whether it passed, its table and its JSON.
py::tuple findings_of(const CheckReport& report) {
  return py::make_tuple(report.passed(), report_table(report) + report.failures,
                        report_json(report));
}

py::tuple check(Scenario& scenario, const TraceCommand& trace, std::size_t threads) {
  CheckReport report;
  interruptibly(threads, false, [&](StoredRun& run) {
    const Player play = [&](Scenario& current) {
      tune_in_memory(current);
      return run_in_memory(current, run.progress());
    };
    report = run_checks(scenario, play, trace);
  });
  return findings_of(report);
}

/// Each array by name, as (help, values).
py::dict arrays_of(const Results& results, std::span<const Results::Metric> metrics) {
  const py::dict arrays;
  for (const Results::Metric& metric : metrics) {
    py::array_t<double> values(
        {results.points, results.learners.size(), results.trials, metric.width});
    for (std::size_t index = 0; index < results.cells(); ++index)
      std::ranges::copy(metric.row(results.cell(index)),
                        values.mutable_data() + index * metric.width);
    arrays[py::str(metric.series.name)] = py::make_tuple(metric.series.help, values);
  }
  return arrays;
}

py::dict contents(const Results& results) {
  using py::literals::operator""_a;
  const py::dict sweep;
  for (const auto& [key, values] : results.sweep) sweep[py::str(key)] = to_python(values);
  return py::dict(
      "attrs"_a = results.provenance, "learners"_a = results.learners, "steps"_a = results.steps,
      "sweep"_a = sweep, "tuned"_a = results.tuned, "status_names"_a = status_names,
      "statuses"_a =
          py::array_t<std::int8_t>({results.points, results.learners.size(), results.trials},
                                   reinterpret_cast<const std::int8_t*>(results.statuses.data())),
      "metrics"_a = arrays_of(results, results.metrics),
      "details"_a = arrays_of(results, results.details));
}

/// `load` gives the results' scenario, and keeps it.
ScenarioSource source_of(const py::object& load) {
  return [load]() -> Scenario& {
    try {
      return load().cast<Scenario&>();
    } catch (const py::error_already_set& error) {
      if (!error.matches(PyExc_ValueError)) throw;
      throw InputError(py::str(error.value()));
    }
  };
}

/// The trials are played in parallel, so Python learners need the GIL to be free.
Replay replay_of(const py::object& load) {
  return [source = source_of(load)](const Results& results, const Reading& reading,
                                    std::span<const Bracket> brackets) {
    Scenario& scenario = source();
    const py::gil_scoped_release released;
    return budget_replay([&]() -> Scenario& { return scenario; })(results, reading, brackets);
  };
}

py::tuple compare(const Results& results, const Results* baseline, const std::string& metric,
                  const std::string& at, std::optional<double> alpha, std::optional<double> reach,
                  const py::object& load, const py::object& load_baseline) {
  if (alpha && !types::share().read(*alpha)) throw InputError("alpha must lie between 0 and 1");
  const ComparisonOptions options{metric, Reading::parse(at), alpha,
                                  reach,  replay_of(load),    replay_of(load_baseline)};
  const Comparison found = baseline == nullptr ? compare_learners(results, options)
                                               : compare_with_baseline(results, *baseline, options);
  return py::make_tuple(!found.alarming, comparison_table(found), comparison_json(found));
}

std::string plot(const Results& results, const py::object& load, const std::string& kind,
                 const std::string& metric, const std::string& x, const std::string& log,
                 const std::vector<std::string>& learners,
                 const std::array<std::size_t, 5>& numbers) {
  const auto [point, trial, index, width, height] = numbers;
  return picture_svg(results, {kind, metric, x, log, learners, point, trial, index, width, height},
                     source_of(load));
}

/// The name, role, family and parameters of every built-in component, with its help.
py::list components() {
  const Registry registry = builtin_registry();
  py::list all;
  for (const Component& each : registry.components()) {
    std::vector<std::string> parameters;
    std::ranges::transform(each.descriptor.parameters, std::back_inserter(parameters),
                           &Parameter::name);
    all.append(py::make_tuple(each.descriptor.name, name_of(each.role), each.family, parameters,
                              describe_component(registry, each.descriptor.name)));
  }
  return all;
}

/// The control of each built-in family, which is a learner that plays on all its oracles.
std::map<std::string, std::string> controls() {
  const Registry registry = builtin_registry();
  std::map<std::string, std::string> all;
  for (const auto& family : registry.families()) all.emplace(family->name, family->control);
  return all;
}

int command_line(const std::vector<std::string>& program,
                 const std::vector<std::string>& arguments) {
  const auto registry = registry_with(py::list());
  const py::gil_scoped_release released;
  return run_command_line(arguments, *registry, std::cout, std::cerr, program);
}

}  // namespace
}  // namespace askbench::python

PYBIND11_MODULE(_core, module) {
  using namespace askbench;
  using namespace askbench::python;
  py::register_exception<InputError>(module, "InputError", PyExc_ValueError);
  py::register_exception<IllegalMove>(module, "IllegalMove", PyExc_ValueError);
  module.attr("version") = version();
  py::class_<ObjectiveView>(module, "Objective")
      .def("value", &ObjectiveView::value, "F of these items, from 0 to 1.")
      .def("gains", &ObjectiveView::gains, "By how much each item would raise that.");
  py::class_<Scenario, std::shared_ptr<Scenario>>(module, "Scenario")
      .def(py::init(&load))
      .def("run", &run)
      .def("check", &check);
  py::class_<Results>(module, "Results")
      .def(py::init([](const std::string& path) { return read_results(path); }))
      .def("contents", &contents)
      .def("compare", &compare)
      .def("check",
           [](const Results& results, const py::object& load, const TraceCommand& trace,
              const std::vector<std::string>& settings) {
             return findings_of(check_stored(source_of(load), results, trace, settings));
           })
      .def("refuse_other_settings",
           [](const Results& results, const std::vector<std::string>& settings) {
             refuse_other_settings(results, settings);
           })
      .def("plot", &plot)
      .def("report",
           [](const Results& results, const std::string& name, const py::object& load) {
             return report_page(results, name, source_of(load));
           })
      .def("failures", &describe_failures)
      .def("table", [](const Results& results) { return summary_table(results); })
      .def("summary", [](const Results& results, const std::string& at, const py::object& load) {
        return summary_json(results, Reading::parse(at), replay_of(load));
      });
  module.def("save_picture",
             [](const std::string& svg, const std::string& path) { save_picture(svg, path); });
  module.def("write_output",
             [](const std::string& path, const std::string& text) { write_output(path, text); });
  module.def("looks_like_results",
             [](const std::string& path) { return looks_like_results(path); });
  module.def("components", &components);
  module.def("controls", &controls);
  module.def("command_line", &command_line);
  bind_trial(module);
}
