#include "cli/summarising.hpp"

#include "analysis/statistics/comparison.hpp"
#include "analysis/tables/export.hpp"
#include "analysis/tables/summary.hpp"
#include "cli/running.hpp"
#include "cli/stored_source.hpp"
#include "scenarios/judge/budget_replay.hpp"
#include "sim/error.hpp"

namespace askbench {
namespace {

Replay replay_of(const Call& call, const std::string& path) {
  return budget_replay(source_for(call, path));
}

}  // namespace

ExitStatus summary_command(const Call& call) {
  const auto format =
      call.choice("format", Choices<std::string (*)(const Results&, const Reading&, const Replay&)>{
                                {"table", summary_table},
                                {"csv", summary_csv},
                                {"json", summary_json},
                                {"latex", summary_latex}});
  const Results results = results_at(call.operand);
  call.out << format(results, Reading::parse(call.text("at", "")), replay_of(call, call.operand))
           << std::flush;
  call.err << describe_failures(results);
  return success;
}

ExitStatus export_command(const Call& call) {
  export_csv(results_at(call.operand), call.all("metric"), call.has("final"), call.out);
  return success;
}

ExitStatus compare_command(const Call& call) {
  const auto format =
      call.choice("format", Choices<std::string (*)(const Comparison&)>{{"table", comparison_table},
                                                                        {"json", comparison_json}});
  const ComparisonOptions options{call.text("metric", ""),
                                  Reading::parse(call.text("at", "")),
                                  call.number("alpha", types::share()),
                                  call.number("reach", types::real()),
                                  replay_of(call, call.operand),
                                  replay_of(call, call.text("baseline", ""))};
  if (call.has("baseline") && options.reach)
    throw InputError("--reach compares the learners of one file, and does not go with --baseline");
  const Results results = results_at(call.operand);
  const Comparison comparison =
      call.has("baseline")
          ? compare_with_baseline(results, results_at(call.text("baseline", "")), options)
          : compare_learners(results, options);
  call.out << format(comparison);
  return comparison.alarming ? failure : success;
}

}  // namespace askbench
