#pragma once

// A process that plays into a results file keeps a small file in its parts folder, and touches it
// every few seconds. That shows `status` what is running, and keeps other scenarios off the file.

#include <mutex>
#include <thread>

#include "analysis/storage/parts_folder.hpp"

namespace askbench {

/// A living process, as its heartbeat describes it.
struct RunningProcess {
  Shard shard;
  int id = 0;
  std::string host;
  bool playing = false;  ///< False while it may yet be refused.
};

std::vector<RunningProcess> running_processes(const PartsFolder& parts);

/// Refuses if some process is playing other trials than the layout's into the file.
void refuse_rivals(const PartsFolder& parts, const Results& layout);

/// This process's claim to a results file, which it shares with all that play the same trials.
class Heartbeat {
 public:
  /// Of processes that claim one file for different trials, all but one are refused here.
  Heartbeat(const PartsFolder& parts, const Results& layout, Shard shard);
  Heartbeat(const Heartbeat&) = delete;
  Heartbeat& operator=(const Heartbeat&) = delete;
  ~Heartbeat() { stop(); }

  /// From now on rivals are refused. Until then they wait.
  void start_playing();
  /// Gives up the claim. Any thread may call it.
  void stop();

 private:
  void append(std::string_view text);

  const PartsFolder& parts_;
  std::filesystem::path path_;
  std::mutex mutex_;
  bool stopped_ = false;
  std::jthread timer_;
};

/// A thread that calls `tick` every two seconds, until it is destroyed.
std::jthread every_two_seconds(std::function<void()> tick);

}  // namespace askbench
