#pragma once

#include <atomic>
#include <csignal>
#include <functional>
#include <thread>

namespace askbench {

/// While it lives, SIGINT, SIGTERM, SIGUSR1 and SIGHUP call a function on a thread of its own,
/// which is to end the process. It must be made before any other thread.
class Interruption {
 public:
  explicit Interruption(std::function<void(int signal)> handle);
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption();

 private:
  sigset_t before_{};
  std::atomic<bool> over_ = false;
  std::thread waiter_;
};

}  // namespace askbench
