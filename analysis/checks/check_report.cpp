#include "analysis/checks/check_report.hpp"

#include <fmt/format.h>

#include "analysis/tables/text_table.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

std::string number(double value) {
  return std::isnan(value) ? "-" : fmt::format("{:.4g}", value + 0.0);
}

double ratio(const Finding& finding) {
  return finding.bound == 0 ? std::nan("") : finding.observed / finding.bound;
}

/// What a reader needs beside the figures.
std::vector<std::string> remarks(const CheckResult& check) {
  const Finding& finding = check.finding;
  std::vector<std::string> lines{check.claim};
  if (!finding.reason.empty())
    lines.push_back(fmt::format("{}: {}", name_of(finding.verdict), finding.reason));
  if (finding.verdict == Verdict::inconclusive && finding.reason.empty()) {
    lines.push_back(
        std::isnan(finding.more_trials)
            ? "too close to the bound for more trials to settle it"
            : fmt::format("about {:.0f} more trials would settle it", finding.more_trials));
  }
  if (!finding.terms.empty()) lines.push_back(finding.terms);
  if (!finding.method.empty()) lines.push_back("by " + finding.method);
  if (finding.witness) {
    lines.push_back(fmt::format("worst trial: {}, with {} against {} at step {}", *finding.witness,
                                number(finding.witness_observed), number(finding.witness_bound),
                                finding.step));
  }
  if (!check.place.empty())
    lines.push_back(fmt::format("at point {}: {}", finding.point, check.place));
  if (check.control_passes == true) {
    lines.push_back(fmt::format("the control, {}, passes too, so this says little of the learner",
                                check.control));
  } else if (!check.control.empty()) {
    lines.push_back(
        check.control_passes
            ? fmt::format("the control, {}, does not pass", check.control)
            : fmt::format("the control, {}, is not among the stored results", check.control));
  }
  if (!check.replay.empty()) lines.push_back("replay: " + check.replay);
  return lines;
}

std::string outcome(const CheckResult& check) {
  return check.expected == Verdict::holds
             ? std::string(name_of(check.finding.verdict))
             : fmt::format("{} (expected {})", name_of(check.finding.verdict),
                           name_of(check.expected));
}

std::string interval(const Finding& finding) {
  return std::isnan(finding.low)
             ? ""
             : fmt::format("[{}, {}]", number(finding.low), number(finding.high));
}

}  // namespace

std::string report_table(const CheckReport& report) {
  std::vector<std::vector<std::string>> rows{
      {"check", "learner", "verdict", "bound", "observed", "interval", "ratio"}};
  std::string notes;
  for (const CheckResult& check : report.checks) {
    const Finding& finding = check.finding;
    rows.push_back({check.name, check.learner, outcome(check), number(finding.bound),
                    number(finding.observed), interval(finding), number(ratio(finding))});
    notes += fmt::format("\n{}, on {}: {}\n", check.name, check.learner,
                         fmt::join(remarks(check), "\n  "));
  }
  return fmt::format(
      "{}: {} of {} checks as expected, on {} trials, with a false-alarm rate of at most "
      "{:g}%\n\n{}{}{}{}",
      report.scenario, std::ranges::count_if(report.checks, &CheckResult::passed),
      report.checks.size(), report.trials, 100 * report.false_alarm, aligned(rows, 3), notes,
      report.caveat.empty() ? "" : fmt::format("\nThese results are {}.\n", report.caveat),
      report.scope.empty() ? "" : fmt::format("\n{}\n", report.scope));
}

std::string report_json(const CheckReport& report) {
  const auto text = [](std::string_view words) {
    return words.empty() ? Value{} : Value(std::string(words));
  };
  Value::List list;
  for (const CheckResult& check : report.checks) {
    const Finding& finding = check.finding;
    list.emplace_back(Value::Table{
        {"name", check.name},
        {"learner", check.learner},
        {"verdict", text(name_of(finding.verdict))},
        {"expect", text(name_of(check.expected))},
        {"passed", check.passed()},
        {"claim", check.claim},
        {"reason", text(finding.reason)},
        {"method", text(finding.method)},
        {"terms", text(finding.terms)},
        {"bound", finding.bound},
        {"observed", finding.observed},
        {"ci_low", finding.low},
        {"ci_high", finding.high},
        {"ratio", ratio(finding)},
        {"trials", report.trials},
        {"more_trials", finding.more_trials},
        {"point", finding.point},
        {"step", finding.step},
        {"witness", finding.witness ? Value(*finding.witness) : Value{}},
        {"replay", text(check.replay)},
        {"control", text(check.control)},
        {"control_passes", check.control_passes ? Value(*check.control_passes) : Value{}},
        {"caveat", text(report.caveat)},
        {"scope", text(report.scope)}});
  }
  return to_json(list, true) + '\n';
}

std::string report_junit(const CheckReport& report) {
  std::string cases;
  std::size_t failures = 0;
  const auto add = [&](const std::string& name, const std::string& group,
                       const std::string& failure, const std::string& text) {
    failures += failure.empty() ? 0 : 1;
    cases += fmt::format("  <testcase name=\"{}\" classname=\"{}\">\n", markup_text(name),
                         markup_text(group));
    cases += failure.empty() ? fmt::format("    <system-out>{}</system-out>\n", markup_text(text))
                             : fmt::format("    <failure message=\"{}\">{}</failure>\n",
                                           markup_text(failure), markup_text(text));
    cases += "  </testcase>\n";
  };
  for (const CheckResult& check : report.checks) {
    const Finding& finding = check.finding;
    add(check.name, check.learner, check.passed() ? "" : outcome(check),
        fmt::format("{}: bound {}, observed {} {}, ratio {}\n{}\n{}\n{}", outcome(check),
                    number(finding.bound), number(finding.observed), interval(finding),
                    number(ratio(finding)), fmt::join(remarks(check), "\n"), report.caveat,
                    report.scope));
  }
  if (!report.failures.empty())
    add("every trial ends", report.scenario, "trials failed", report.failures);
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuite name=\"{}\" tests=\"{}\" "
      "failures=\"{}\">\n{}</testsuite>\n",
      markup_text(report.scenario), report.checks.size() + (report.failures.empty() ? 0 : 1),
      failures, cases);
}

}  // namespace askbench
