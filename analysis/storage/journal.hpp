#pragma once

#include <exception>
#include <mutex>
#include <thread>

#include "analysis/storage/parts_folder.hpp"

namespace askbench {

/// Commits one process's finished trials to parts: every two seconds, and whenever 16 MB have
/// gathered. Any thread may use it.
class Journal {
 public:
  /// The folder and the layout must outlive it.
  Journal(const PartsFolder& parts, const Results& layout, Shard shard);

  /// Throws if a commit has failed.
  void add(const Cell& cell, const Outcome& outcome, std::size_t steps, double seconds);
  /// Commits all that has been added.
  void commit();

 private:
  std::string put(const std::string& records) const;

  const PartsFolder& parts_;
  const Results& layout_;
  std::string prefix_;
  std::string header_;

  std::mutex adding_;
  std::string records_;
  std::exception_ptr failure_;

  std::mutex writing_;
  /// The latest small parts and their records, which are to be gathered into one part.
  std::vector<std::string> small_parts_;
  std::string small_records_;
  std::jthread timer_;
};

}  // namespace askbench
