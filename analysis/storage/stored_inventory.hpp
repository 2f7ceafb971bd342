#pragma once

#include "analysis/storage/parts_folder.hpp"
#include "analysis/storage/user_additions.hpp"

namespace askbench {

/// What a results file and its parts hold of a layout. A stored trial serves a cell if it has the
/// same identity and number, and all that the cell's learner records.
struct StoredInventory {
  /// The layout with those trials filled in. Its values are read from the files when asked for.
  Results results;
  /// Stored trials that these results would lack, in whole or in part, even once complete.
  std::size_t lost_from_file = 0;
  std::size_t lost_from_parts = 0;
  bool other_build = false;  ///< Whether the file comes from another build or kind of CPU.
  bool up_to_date = false;   ///< Whether the file holds just these results.
  std::vector<std::filesystem::path> absorbed{};  ///< Parts of which nothing would be lost.
  std::vector<std::filesystem::path> foreign{};   ///< Parts that hold other trials.
  std::vector<std::filesystem::path> damaged{};   ///< Parts that fail their checksum.
  std::string file_title{};  ///< The name of the scenario that the file holds, if there is a file.
  Notes notes{};

  /// Throws an InputError if so many would be lost.
  void refuse_loss(std::size_t lost, const PartsFolder& parts) const;
};

/// Parts that belong to the other shards of the same run are not read. A file that is not a results
/// file is refused.
StoredInventory take_inventory(const PartsFolder& parts, const Results& layout, Shard shard = {});

/// Refuses a results file that must not be written again, whatever may be dropped from it: one that
/// is read-only, or to which the user has added more than notes.
void refuse_protected(const PartsFolder& parts);

}  // namespace askbench
