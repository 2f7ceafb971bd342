#pragma once

#include "analysis/checks/verdict.hpp"

namespace askbench {

/// One `[[check]]`, judged.
struct CheckResult {
  std::string name;
  std::string learner;
  std::string claim;  ///< In words.
  Verdict expected = Verdict::holds;
  Finding finding{};
  std::string place{};   ///< The swept keys' values at the finding's point.
  std::string replay{};  ///< The command that traces the witness of a violation.
  /// The learner that a performance bound was also tried on, and if it was played, whether it met
  /// it.
  std::string control{};
  std::optional<bool> control_passes{};

  bool passed() const { return finding.verdict == expected; }
};

struct CheckReport {
  std::string scenario;
  std::size_t trials = 0;
  double false_alarm = 0;
  std::string caveat{};
  std::string failures{};  ///< Of trials; empty if none failed.
  std::string scope{};     ///< What the intervals cover, if that is less than it may seem.
  std::vector<CheckResult> checks{};

  bool passed() const {
    return failures.empty() && std::ranges::all_of(checks, &CheckResult::passed);
  }
};

std::string report_table(const CheckReport& report);
std::string report_json(const CheckReport& report);
std::string report_junit(const CheckReport& report);

}  // namespace askbench
