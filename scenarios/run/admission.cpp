#include "scenarios/run/admission.hpp"

#include <fmt/core.h>

#include "analysis/storage/atomic_file.hpp"
#include "analysis/storage/heartbeat.hpp"
#include "scenarios/parse/document.hpp"
#include "scenarios/run/provenance.hpp"
#include "scenarios/run/runner.hpp"
#include "scenarios/run/slurm_queue.hpp"
#include "scenarios/run/tuning.hpp"
#include "sim/error.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

namespace fs = std::filesystem;

void refuse_input_as_output(const Scenario& scenario, const PartsFolder& parts) {
  std::error_code absent;
  if (!fs::exists(parts.file(), absent)) return;
  const Value inputs = data_hashes(scenario);
  for (const auto& [path, hash] : inputs.table()) {
    if (fs::equivalent(path, parts.file(), absent))
      throw InputError(fmt::format(
          "the scenario reads {}, so its results cannot go there; name another file with -o",
          parts.name()));
  }
}

/// What an earlier run of the same learners, candidates and sweep chose, as tuning will again.
std::vector<std::string> earlier_choices(const Scenario& scenario, const PartsFolder& parts) {
  const auto tuning_terms = [&](const std::string& text) {
    Value written = parse_toml(text, {parts.name(), {}});
    std::string terms;
    for (const char* key : {"learner", "tuning", "sweep"}) terms += to_json(written.entry(key));
    return terms;
  };
  try {
    const Results plan = parts.plan();
    if (tuning_terms(plan.about("scenario")) == tuning_terms(to_toml_document(scenario.whole)))
      return plan.tuned;
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): `admit` says what is wrong.
  }
  return {};
}

/// Tuning results in which each missing trial has an extreme score, which differs by candidate. If
/// any candidate lacks trials, the two signs lead to different choices.
Results with_extreme_scores(Results results, double sign) {
  Results::Metric& score = results.metrics[0];
  score.row = [stored = score.row, statuses = results.statuses, learners = results.learners.size(),
               trials = results.trials, sign,
               row = std::vector<double>(score.width)](const Cell& cell) mutable {
    if (statuses[(cell.point * learners + cell.learner) * trials + cell.trial] != Status::missing)
      return stored(cell);
    std::ranges::fill(row, sign * types::largest_real * static_cast<double>(cell.learner + 1));
    return std::span<const double>(row);
  };
  std::ranges::replace(results.statuses, Status::missing, Status::horizon);
  return results;
}

/// Nothing if some learner's candidates have all failed; their trials are then played again.
std::optional<Scenario> tuned_by(Scenario scenario, const Results& results) {
  try {
    adopt_tuning(scenario, results);
    return scenario;
  } catch (const InputError&) {
    throw;
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

void admit_any_choice(const Scenario& scenario, const Results& tuning,
                      const Destination& destination) {
  for (const double sign : {1, -1}) {
    const auto tuned = tuned_by(scenario, with_extreme_scores(tuning, sign));
    if (!tuned) return;
    const StoredInventory found =
        admit(*tuned, layout_of(*tuned), {destination.parts, true, destination.shard});
    if (const std::size_t lost = found.lost_from_file + found.lost_from_parts;
        lost > 0 && !destination.overwrite) {
      throw InputError(fmt::format(
          "{} holds {} results that this run may drop, as the scenario differs or tuning may now "
          "choose other values; choose another file, or pass --overwrite, which still reuses every "
          "trial that matches",
          destination.parts.name(), lost));
    }
  }
}

}  // namespace

fs::path tuning_file_of(const fs::path& results) {
  fs::path file = link_target(results);
  return file.replace_extension(".tuning" + file.extension().string());
}

Destination Destination::for_tuning() const {
  return {PartsFolder(tuning_file_of(parts.name())), overwrite};
}

StoredInventory admit(const Scenario& scenario, const Results& layout,
                      const Destination& destination) {
  const PartsFolder& parts = destination.parts;
  refuse_input_as_output(scenario, parts);
  refuse_rivals(parts, layout);
  if (parts.has_other_plan(layout)) refuse_while_queued(parts);
  StoredInventory found = take_inventory(parts, layout, destination.shard);
  if (scenario.is_tuning && !found.file_title.empty() && !found.file_title.ends_with(", tuning")) {
    throw InputError(fmt::format(
        "the tuning trials would go to {}, which holds other results; name another file with -o",
        parts.name()));
  }
  if (!found.up_to_date || !std::ranges::all_of(found.results.statuses, has_values))
    refuse_protected(parts);
  if (!destination.overwrite)
    found.refuse_loss(found.lost_from_file + found.lost_from_parts, parts);
  return found;
}

void admit_before_tuning(const Scenario& scenario, const Destination& destination) {
  if (!needs_tuning(scenario)) {
    admit(scenario, layout_of(scenario), destination);
    return;
  }
  const Destination for_tuning = destination.for_tuning();
  // Looked at first: if another shard of this run has begun there, the tuning is complete by now.
  const bool unused = destination.parts.is_unused();
  if (unused && for_tuning.parts.is_unused()) return;
  const Scenario stage = tuning_stage(scenario);
  const Results tuning = admit(stage, layout_of(stage), for_tuning).results;
  if (unused) return;
  if (tuning.count(Status::missing) == 0) {
    if (const auto tuned = tuned_by(scenario, tuning)) admit_before_tuning(*tuned, destination);
  } else if (auto chosen = earlier_choices(scenario, destination.parts); !chosen.empty()) {
    Scenario tuned = scenario;
    restore_tuning(tuned, std::move(chosen));
    admit_before_tuning(tuned, destination);
  } else {
    admit_any_choice(scenario, tuning, destination);
  }
}

}  // namespace askbench
