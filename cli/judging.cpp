#include "cli/judging.hpp"

#include "analysis/storage/results_file.hpp"
#include "cli/running.hpp"
#include "scenarios/judge/checking.hpp"
#include "scenarios/judge/conformance.hpp"
#include "sim/error.hpp"

namespace askbench {
namespace {

CheckReport checked(const Call& call) {
  TraceCommand trace{"askbench", "trace", call.operand};
  const std::vector<std::string> settings = settings_of(call);
  for (const std::string& setting : settings) trace.insert(trace.end(), {"--set", setting});
  if (looks_like_results(call.operand)) {
    if (call.has("output"))
      throw InputError("stored results are judged as they are, so there is nothing for -o to keep");
    const Results results = read_results(call.operand);
    return check_stored(stored_scenario(call.operand, settings, call.registry), results, trace,
                        settings);
  }
  CheckReport report;
  supervise(call, [&](StoredRun& run) {
    Scenario scenario = scenario_of(call);
    const std::string output = call.text("output", "");
    const Player player = [&](Scenario& current) { return play(current, run, output); };
    const bool resumes = looks_like_results(output) && !call.has("overwrite");
    report = run_checks(scenario, player, trace, resumes ? read_results(output).trials : 0);
  });
  return report;
}

}  // namespace

ExitStatus check_command(const Call& call) {
  const auto format = call.choice("format", Choices<std::string (*)(const CheckReport&)>{
                                                {"table", report_table}, {"json", report_json}});
  if (call.has("junit")) refuse_foreign_output(call.text("junit", ""), OutputKind::junit);
  const CheckReport report = checked(call);
  call.out << format(report) << std::flush;
  call.err << report.failures;
  if (call.has("junit")) write_output(call.text("junit", ""), report_junit(report));
  return report.passed() ? success : failure;
}

ExitStatus conform_command(const Call& call) {
  const Scenario scenario = scenario_of(call);
  const std::string only = call.text("learner", "");
  if (!only.empty() && std::ranges::count(scenario.learners, only) == 0)
    refuse_unknown({}, "learner", only, scenario.learners);
  ExitStatus status = success;
  for (std::size_t learner = 0; learner < scenario.learners.size(); ++learner) {
    if (!only.empty() && scenario.learners[learner] != only) continue;
    call.out << scenario.learners[learner] << '\n';
    for (const auto& [requirement, fault] : conform(scenario, learner)) {
      call.out << (fault.empty() ? "  ok      " : "  FAILED  ") << requirement
               << (fault.empty() ? "" : ": ") << fault << '\n';
      if (!fault.empty()) status = failure;
    }
  }
  return status;
}

}  // namespace askbench
