#pragma once

// What a user has added to a results file, with h5py for instance. Text attributes of the root are
// "notes", which a rerun carries over. Anything else may depend on the old arrays, so it cannot be.

#include <filesystem>

#include "analysis/results.hpp"

namespace askbench {

using Notes = std::map<std::string, std::string>;

/// Takes the notes out of the provenance of results that were read from this file.
Notes take_notes(Results& stored, const std::filesystem::path& path);

/// The results as they are written: with the notes, and a list of the attributes that are not
/// notes.
Results with_notes(Results results, Notes notes);

/// The groups, arrays, links and attributes of a results file that writing it again would lose.
std::vector<std::string> additions_in(const std::filesystem::path& path);

}  // namespace askbench
