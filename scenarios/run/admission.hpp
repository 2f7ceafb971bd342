#pragma once

// Whether a run may go into a file. Nothing here plays a trial or changes a file.

#include "analysis/storage/stored_inventory.hpp"
#include "scenarios/scenario.hpp"

namespace askbench {

/// Where a run's results go.
struct Destination {
  PartsFolder parts;
  bool overwrite = false;  ///< Whether results that askbench stored there may be dropped.
  Shard shard{};

  /// That of the run's tuning trials.
  Destination for_tuning() const;
};

/// Where the trials that tune a scenario are kept: beside its results, also behind a symbolic link.
std::filesystem::path tuning_file_of(const std::filesystem::path& results);

/// What is stored of a tuned scenario's layout. It refuses a run that would destroy anything there,
/// or that another run has a claim against.
StoredInventory admit(const Scenario& scenario, const Results& layout,
                      const Destination& destination);

/// The same refusals for a scenario that may not have been tuned yet, whatever tuning could choose.
void admit_before_tuning(const Scenario& scenario, const Destination& destination);

}  // namespace askbench
