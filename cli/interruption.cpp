#include "cli/interruption.hpp"

#include <pthread.h>

namespace askbench {

Interruption::Interruption(std::function<void(int)> handle) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1}) sigaddset(&signals, signal);
  // Under nohup a hang-up is ignored, and must stay so.
  struct sigaction hang_up{};
  if (sigaction(SIGHUP, nullptr, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN)
    sigaddset(&signals, SIGHUP);
  pthread_sigmask(SIG_BLOCK, &signals, &before_);
  waiter_ = std::thread([this, signals, handle = std::move(handle)] {
    int signal = 0;
    if (sigwait(&signals, &signal) == 0 && !over_) handle(signal);
  });
}

Interruption::~Interruption() {
  over_ = true;
  pthread_kill(waiter_.native_handle(), SIGUSR1);
  waiter_.join();
  pthread_sigmask(SIG_SETMASK, &before_, nullptr);
}

}  // namespace askbench
