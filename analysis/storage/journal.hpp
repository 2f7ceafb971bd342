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
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  ~Journal();

  /// Throws if a commit has failed.
  void add(const Cell& cell, const Outcome& outcome, std::size_t steps, double seconds);
  /// Commits all that has been added.
  void commit();
  /// Stops showing that this process is at work.
  void sign_off();

 private:
  void keep_time(const std::stop_token& stop);
  std::string put(const std::string& records) const;

  const PartsFolder& parts_;
  const Results& layout_;
  std::string prefix_;
  std::string header_;
  std::string heartbeat_;
  std::filesystem::path heartbeat_path_;

  std::mutex adding_;
  std::string records_;
  std::exception_ptr failure_;

  std::mutex writing_;
  std::vector<std::string> small_parts_;  ///< The latest, which are to be replaced by one...
  std::string small_records_;             ///< ...that holds these.
  bool signed_off_ = false;
  std::jthread timer_;
};

}  // namespace askbench
