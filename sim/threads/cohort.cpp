#include "sim/threads/cohort.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "sim/threads/parallel.hpp"

namespace askbench {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t least_bytes_read = std::size_t{1} << 21U;
constexpr std::size_t most_bytes_held = std::size_t{1} << 28U;
constexpr Clock::duration patience = std::chrono::minutes(1);

std::size_t divided_up(std::size_t count, std::size_t parts) { return (count + parts - 1) / parts; }

/// The queue of jobs that all cohorts draw from.
struct Jobs {
  const std::function<void(std::size_t)>& job;
  std::size_t count;
  CohortClock now;
  Clock::time_point start = now();
  std::atomic<std::size_t> next = 0;
  std::atomic_flag failed{};
  std::exception_ptr failure{};

  void play(std::size_t index) {
    try {
      job(index);
    } catch (...) {
      next = count;
      if (!failed.test_and_set()) failure = std::current_exception();
    }
  }
};

struct Request {
  SharedPass pass;
  void* content;
  std::size_t job;
  Clock::time_point deadline;
  std::size_t company = 0;  ///< How many requests shared its pass; 0 until it is served.
  Clock::duration cost{};   ///< Its share of the pass's time.
  std::exception_ptr failure{};

  bool is_like(const Request& other) const {
    return pass.serve == other.pass.serve && pass.data == other.pass.data;
  }
  /// The most requests with which this one may be served, itself included.
  std::size_t most_company(Clock::time_point now) const {
    if (now > deadline) return 1;
    return std::max<std::size_t>(1, most_bytes_held / std::max<std::size_t>(1, pass.bytes_held));
  }
};

class Cohort;

/// A thread's place in a cohort.
struct Seat {
  Cohort& cohort;
  std::unique_lock<std::mutex> turn;
  std::size_t job = 0;
  Clock::time_point deadline{};
};

thread_local Seat* seat = nullptr;
thread_local bool guest = false;
thread_local Clock::duration time_lent{};

/// Whoever holds the mutex has the turn.
class Cohort {
 public:
  Cohort(Jobs& jobs, std::size_t capacity) : jobs_(jobs), capacity_(capacity) {}

  Clock::time_point now() const { return jobs_.now(); }

  /// Plays a job whenever one is called for, until all are over.
  void attend() {
    Seat own{*this, std::unique_lock(turn_)};
    Seat* const outer = std::exchange(seat, &own);
    while (true) {
      called_.wait(own.turn, [&] { return vacancy_ || over_; });
      if (over_) break;
      vacancy_ = false;
      --idle_;
      const auto start = now();
      own.deadline = start + std::max(patience, start - jobs_.start);
      if (own.job = jobs_.next++; own.job < jobs_.count) jobs_.play(own.job);
      ++idle_;
      give_way();
    }
    seat = outer;
  }

  void wait_for(Request& request) {
    waiting_.push_back(&request);
    give_way();
    if (vacancy_) called_.notify_one();
    served_.wait(seat->turn, [&] { return request.company > 0; });
  }

 private:
  /// A member has ended its job or begun to wait. The last to do so decides what comes next.
  void give_way() {
    if (--ready_ > 0) return;
    if (jobs_.next < jobs_.count && (waiting_.empty() || (wants_company() && has_thread()))) {
      vacancy_ = true;
      ready_ = 1;
      recruits_ = waiting_.empty() ? 0 : recruits_ + 1;
    } else if (waiting_.empty()) {
      over_ = true;
      called_.notify_all();
    } else {
      serve();
    }
  }

  /// Whether to start another job, in the hope that it shares the next pass. None is started once
  /// one has asked for other data, as later ones will too, or once a cohort's worth have been
  /// tried.
  bool wants_company() const {
    const auto welcomes = [&](const Request* each) {
      return each->is_like(*waiting_.front()) && waiting_.size() < each->most_company(now());
    };
    return std::max(waiting_.size(), recruits_ + 1) < capacity_ &&
           std::ranges::all_of(waiting_, welcomes);
  }

  bool has_thread() {
    if (idle_ > 0) return true;
    try {
      guests_.emplace_back([this] {
        guest = true;
        attend();
      });
      ++idle_;
    } catch (const std::system_error&) {  // Clusters limit a user's threads.
      capacity_ = waiting_.size();
    }
    return idle_ > 0;
  }

  /// The earliest jobs go first, so that the cohort finishes with one pool before the next, and so
  /// that only those members grow that fit in memory together.
  void serve() {
    const Request& first = *std::ranges::min(waiting_, {}, &Request::job);
    const auto alike = [&](const Request* each) { return each->is_like(first); };
    std::ranges::sort(waiting_, {},
                      [&](const Request* each) { return std::pair(!alike(each), each->job); });
    ready_ =
        std::min<std::size_t>(std::ranges::count_if(waiting_, alike), first.most_company(now()));
    const auto served = std::span(waiting_).first(ready_);
    std::array<void*, largest_cohort> contents{};
    std::ranges::transform(served, contents.begin(), &Request::content);
    std::exception_ptr failure;
    const auto start = now();
    try {
      first.pass.serve(std::span(contents).first(ready_));
    } catch (...) {
      failure = std::current_exception();
    }
    const auto cost = (now() - start) / std::ssize(served);
    for (Request* each : served) {
      each->company = ready_;
      each->cost = cost;
      each->failure = failure;
    }
    std::erase_if(waiting_, [](const Request* each) { return each->company > 0; });
    recruits_ = 0;
    served_.notify_all();
  }

  Jobs& jobs_;
  std::size_t capacity_;
  std::mutex turn_;
  std::condition_variable called_;
  std::condition_variable served_;
  bool vacancy_ = true;  ///< Whether an idle thread is to take a job.
  bool over_ = false;
  std::size_t idle_ = 1;      ///< Threads without a job.
  std::size_t ready_ = 1;     ///< Members that can go on, counting the vacancy.
  std::size_t recruits_ = 0;  ///< Jobs that were started for the next pass.
  std::vector<Request*> waiting_;
  std::vector<std::jthread> guests_;  ///< Last, so that they end before the rest is gone.
};

}  // namespace

void for_each_job(std::size_t count, const std::function<void(std::size_t)>& job, CohortClock now) {
  if (count == 0) return;
  Jobs jobs{job, count, now};
  const std::size_t cohorts = std::min(count, thread_count());
  // Equal waves, so that no CPU is left with the last one alone.
  const std::size_t share = divided_up(count, cohorts);
  const std::size_t capacity = divided_up(share, divided_up(share, largest_cohort));
  for_each_block(cohorts, 1, [&](std::size_t, std::size_t) { Cohort(jobs, capacity).attend(); });
  if (jobs.failure) std::rethrow_exception(jobs.failure);
}

std::size_t share_pass(const SharedPass& pass, void* request) {
  if (seat == nullptr || pass.bytes_read < least_bytes_read) {
    pass.serve({&request, 1});
    return 1;
  }
  Request own{pass, request, seat->job, seat->deadline};
  const auto start = seat->cohort.now();
  seat->cohort.wait_for(own);
  time_lent += seat->cohort.now() - start - own.cost;
  if (own.failure) std::rethrow_exception(own.failure);
  return own.company;
}

Clock::time_point own_time() {
  return (seat != nullptr ? seat->cohort.now() : Clock::now()) - time_lent;
}

bool is_guest_thread() { return guest; }

}  // namespace askbench
