#include "scenarios/run/stored_run.hpp"

#include <fmt/format.h>

#include <set>

#include "analysis/tables/summary.hpp"
#include "analysis/tables/text_table.hpp"
#include "scenarios/run/tuning.hpp"
#include "sim/error.hpp"

namespace askbench {

std::filesystem::path StoredRun::tuning_file(const std::filesystem::path& path) {
  return std::filesystem::path(path).replace_extension(".tuning" + path.extension().string());
}

StoredInventory StoredRun::prepare(const PartsFolder& parts, const Results& layout,
                                   Shard shard) const {
  StoredInventory found = take_inventory(parts, layout, overwrite_, shard);
  if (!overwrite_) found.refuse_loss(found.lost_from_file + found.lost_from_parts, parts);
  discard_damaged(found, notify_);
  try {
    parts.announce(layout);
  } catch (const std::system_error& error) {
    parts.tidy(layout);
    const bool no_room = error.code() == std::errc::no_space_on_device ||
                         error.code() == std::errc::file_too_large ||
                         error.code().value() == EDQUOT;
    if (no_room) throw;
    throw InputError(error.what());
  }
  return found;
}

void StoredRun::tune(Scenario& scenario, const std::filesystem::path& path) {
  if (!needs_tuning(scenario)) return;
  Scenario tuning = tuning_stage(scenario);
  adopt_tuning(scenario, run(tuning, tuning_file(path)));
}

Results StoredRun::play(Scenario& scenario, const PartsFolder& parts, Shard shard) {
  tune(scenario, parts.name());
  Results layout = layout_of(scenario);
  const Results stored = prepare(parts, layout, shard).results;
  const std::size_t before = progress_.succeeded;
  Journal journal(parts, layout, shard);
  const auto enlist = [&](Journal* current) {
    const std::scoped_lock lock(mutex_);
    journal_ = current;
  };
  enlist(&journal);
  const std::shared_ptr<void> delist(nullptr, [&](void*) { enlist(nullptr); });
  try {
    play_missing(scenario, stored, shard, progress_,
                 [&](const Cell& cell, const Outcome& outcome, double seconds) {
                   journal.add(cell, outcome, scenario.points[cell.point].rules.steps.size(),
                               seconds);
                 });
  } catch (const Interrupted&) {
    journal.commit();
    throw;
  }
  journal.commit();
  computed_ = progress_.succeeded - before;
  return layout;
}

Results StoredRun::run(Scenario& scenario, const std::filesystem::path& path) {
  const PartsFolder parts(path);
  return merge(parts, play(scenario, parts, {}), overwrite_, notify_);
}

void StoredRun::run_shard(Scenario& scenario, const std::filesystem::path& path, Shard shard) {
  play(scenario, PartsFolder(path), shard);
}

void StoredRun::abandon() {
  const std::scoped_lock lock(mutex_);
  if (journal_ == nullptr) return;
  journal_->sign_off();
  journal_->commit();
}

std::string describe_status(const PartsFolder& parts) {
  const StoredInventory found = take_inventory(parts, parts.plan(), true);
  const Results& results = found.results;
  std::map<std::size_t, std::set<std::size_t>> working;
  for (const Shard& shard : parts.running()) working[shard.count].insert(shard.index);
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
