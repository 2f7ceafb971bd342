#include "scenarios/run/stored_run.hpp"

#include <fmt/format.h>

#include <set>

#include "analysis/tables/summary.hpp"
#include "analysis/tables/text_table.hpp"
#include "scenarios/run/tuning.hpp"
#include "sim/error.hpp"

namespace askbench {

void StoredRun::admit_ahead(const Scenario& scenario, const std::filesystem::path& path) const {
  admit_before_tuning(scenario, {PartsFolder(path), overwrite_});
}

void StoredRun::tune(Scenario& scenario, const std::filesystem::path& path, Shard shard) {
  if (!needs_tuning(scenario)) return;
  admit_before_tuning(scenario, {PartsFolder(path), overwrite_, shard});
  Scenario tuning = tuning_stage(scenario);
  adopt_tuning(scenario, run(tuning, tuning_file_of(path)));
}

Results StoredRun::claim(const Scenario& scenario, const Results& layout,
                         const Destination& destination) {
  const PartsFolder& parts = destination.parts;
  try {
    auto heartbeat = std::make_unique<Heartbeat>(parts, layout, destination.shard);
    StoredInventory found = admit(scenario, layout, destination);
    parts.announce(layout);
    discard_damaged(found, notify_);
    heartbeat->start_playing();
    const std::scoped_lock lock(mutex_);
    heartbeat_ = std::move(heartbeat);
    journal_ = std::make_unique<Journal>(parts, layout, destination.shard);
    return std::move(found.results);
  } catch (const std::system_error& error) {
    // A full disk is a failure; any other place that cannot be written is the user's to change.
    const bool no_room = error.code() == std::errc::no_space_on_device ||
                         error.code() == std::errc::file_too_large ||
                         error.code().value() == EDQUOT;
    if (no_room) throw;
    throw InputError(error.what());
  }
}

void StoredRun::play(const Scenario& scenario, const Results& layout,
                     const Destination& destination, const std::function<void()>& finish) {
  const std::shared_ptr<void> release_at_exit(nullptr, [&](void*) {
    const std::scoped_lock lock(mutex_);
    journal_.reset();
    heartbeat_.reset();
  });
  const std::size_t before = progress_.succeeded;
  try {
    play_missing(scenario, claim(scenario, layout, destination), destination.shard, progress_,
                 [&](const Cell& cell, const Outcome& outcome, double seconds) {
                   journal_->add(cell, outcome, scenario.points[cell.point].rules.steps.size(),
                                 seconds);
                 });
  } catch (const Interrupted&) {
    journal_->commit();
    throw;
  }
  journal_->commit();
  computed_ = progress_.succeeded - before;
  finish();
}

Results StoredRun::run(Scenario& scenario, const std::filesystem::path& path) {
  tune(scenario, path);
  const Destination destination{PartsFolder(path), overwrite_};
  const Results layout = layout_of(scenario);
  Results merged;
  play(scenario, layout, destination,
       [&] { merged = merge(destination.parts, layout, overwrite_, notify_); });
  destination.parts.tidy(layout);
  return merged;
}

void StoredRun::run_shard(Scenario& scenario, const std::filesystem::path& path, Shard shard) {
  tune(scenario, path, shard);
  play(scenario, layout_of(scenario), {PartsFolder(path), overwrite_, shard}, [] {});
}

void StoredRun::abandon() {
  const std::scoped_lock lock(mutex_);
  if (!journal_) return;
  journal_->commit();
  heartbeat_->stop();
}

std::string describe_status(const PartsFolder& parts) {
  const StoredInventory found = take_inventory(parts, parts.plan());
  const Results& results = found.results;
  std::map<std::size_t, std::set<std::size_t>> working;
  for (const RunningProcess& process : running_processes(parts))
    working[process.shard.count].insert(process.shard.index);
  const ShardAssignment assignment(results);
  const std::vector<std::size_t> originals = results.originals();
  std::size_t running = 0;
  for (std::size_t index = 0; index < results.cells(); ++index) {
    if (results.statuses[index] != Status::missing) continue;
    const Cell cell =
        results.cell(originals[index / results.trials] * results.trials + index % results.trials);
    running +=
        std::ranges::any_of(working,
                            [&](const auto& run) {
                              return run.second.contains(assignment.shard_of(cell, run.first));
                            })
            ? 1
            : 0;
  }
  const std::size_t undone = results.count(Status::missing);
  std::string text =
      aligned({{"done", fmt::to_string(results.cells() - undone - results.failures.size())},
               {"running", fmt::to_string(running)},
               {"failed", fmt::to_string(results.failures.size())},
               {"missing", fmt::to_string(undone - running)}},
              1) +
      describe_failures(results);
  for (const auto& path : found.damaged)
    text += fmt::format("{} fails its checksum.\n", path.string());
  if (!found.absorbed.empty())
    text += fmt::format("{} parts have not been merged.\n", found.absorbed.size());
  return text;
}

}  // namespace askbench
