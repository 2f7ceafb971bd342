#include "cli/interruption.hpp"

#include <semaphore.h>

#include <atomic>

namespace askbench {
namespace {

// A handler can reach nothing but globals, and may call little besides sem_post.
sem_t woken;
std::atomic<int> caught;

void wake(int signal) {
  int none = 0;
  caught.compare_exchange_strong(none, signal);
  sem_post(&woken);
}

}  // namespace

Interruption::Interruption(std::function<void(int)> handle) {
  sem_init(&woken, 0, 0);
  caught = 0;
  waiter_ = std::thread([handle = std::move(handle)] {
    while (sem_wait(&woken) != 0) {
    }
    if (caught != 0) handle(caught);
  });
  struct sigaction action{};
  action.sa_handler = wake;
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1, SIGHUP}) {
    sigaction(signal, nullptr, &before_[signal]);
    // Under nohup a hang-up is ignored, and must stay so.
    if (signal != SIGHUP || before_[signal].sa_handler != SIG_IGN)
      sigaction(signal, &action, nullptr);
  }
}

Interruption::~Interruption() {
  for (const auto& [signal, action] : before_) sigaction(signal, &action, nullptr);
  sem_post(&woken);
  waiter_.join();
  sem_destroy(&woken);
}

}  // namespace askbench
