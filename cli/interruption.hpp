#pragma once

#include <csignal>
#include <functional>
#include <map>
#include <thread>

namespace askbench {

/// While it lives, SIGINT, SIGTERM, SIGUSR1 and SIGHUP call a function on a thread of its own,
/// which is to end the process. There may be one at a time.
class Interruption {
 public:
  explicit Interruption(std::function<void(int signal)> handle);
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption();

 private:
  std::map<int, struct sigaction> before_;
  std::thread waiter_;
};

}  // namespace askbench
