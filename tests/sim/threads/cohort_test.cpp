#include "sim/threads/cohort.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <atomic>
#include <thread>

#include "sim/threads/parallel.hpp"

namespace askbench::test {
namespace {

using std::chrono::seconds;
using ::testing::Each;
using ::testing::ElementsAre;

/// Time passes only when a job adds to this.
std::atomic<seconds::rep> simulated_seconds = 0;

/// Runs the jobs by that clock.
void run_jobs(std::size_t threads, std::size_t count, const std::function<void(std::size_t)>& job) {
  const auto now = [] { return std::chrono::steady_clock::time_point(seconds(simulated_seconds)); };
  with_threads(threads, [&] { for_each_job(count, job, now); });
}

/// A pass adds one to each counter.
void count_pass(std::span<void* const> requests) {
  for (void* request : requests) ++*static_cast<int*>(request);
}

SharedPass over(const void* data, std::size_t held = 0) {
  return {count_pass, data, 1U << 30U, held};
}

/// Runs the jobs, and gives the company that each had at each of its passes over `data(job)`.
std::vector<std::vector<std::size_t>> companies(
    std::size_t threads, std::size_t jobs, const std::function<int(std::size_t)>& passes,
    const std::function<const void*(std::size_t)>& data) {
  std::vector<std::vector<std::size_t>> found(jobs);
  std::vector<int> served(jobs);
  std::atomic<std::size_t> running = 0;
  run_jobs(threads, jobs, [&](std::size_t job) {
    for (int pass = 0; pass < passes(job); ++pass) {
      EXPECT_LE(++running, threads);
      std::this_thread::yield();
      --running;
      found[job].push_back(share_pass(over(data(job)), &served[job]));
      EXPECT_EQ(served[job], pass + 1);
    }
  });
  for (std::size_t job = 0; job < jobs; ++job) EXPECT_EQ(served[job], passes(job));
  return found;
}

const std::array<int, 100> pools{};
const void* one_pool(std::size_t /*job*/) { return pools.data(); }

TEST(Cohort, SharesPassesInEqualWaves) {
  const auto three = [](std::size_t) { return 3; };
  EXPECT_THAT(companies(1, 32, three, one_pool), Each(Each(16)));
  EXPECT_THAT(companies(1, 18, three, one_pool), Each(Each(9)));
  EXPECT_THAT(companies(1, 1, three, one_pool), Each(Each(1)));
}

TEST(Cohort, ServesJobsOfAnyLengthOnAnyThreads) {
  const auto uneven = [](std::size_t job) { return static_cast<int>(job * job % 11); };
  const auto runs_of_seven = [](std::size_t job) { return &pools.at(job / 7); };
  for (const std::size_t threads : {1, 2, 5}) {
    EXPECT_THAT(companies(threads, 100, uneven, one_pool), Each(Each(::testing::Le(16))));
    EXPECT_THAT(companies(threads, 100, uneven, runs_of_seven), Each(Each(::testing::Le(7))));
  }
}

TEST(Cohort, HoldsAtMostTwoPoolsThatAreNotShared) {
  int open = 0;
  int most = 0;
  run_jobs(1, 20, [&](std::size_t job) {
    most = std::max(most, ++open);
    for (int served = 0; served < 4;) share_pass(over(&pools.at(job)), &served);
    --open;
  });
  EXPECT_EQ(most, 2);
}

TEST(Cohort, ShrinksAsItsMembersGrow) {
  std::vector<std::vector<std::size_t>> found(16);
  run_jobs(1, found.size(), [&](std::size_t job) {
    int served = 0;
    for (const std::size_t megabytes : {1, 64, 1000})
      found[job].push_back(share_pass(over(pools.data(), megabytes << 20U), &served));
  });
  EXPECT_THAT(found, Each(ElementsAre(16, 4, 1)));
}

TEST(Cohort, FinishesItsMembersOneByOneOnceItsPatienceEnds) {
  std::vector<std::size_t> turns;
  const auto job = [&](std::size_t index) {
    int served = 0;
    EXPECT_EQ(share_pass(over(pools.data()), &served), 4);
    if (index == 0) simulated_seconds += 61;
    for (int pass = 0; pass < 3; ++pass) {
      EXPECT_EQ(share_pass(over(pools.data()), &served), 1);
      turns.push_back(index);
    }
  };
  run_jobs(1, 4, job);
  EXPECT_THAT(turns, ElementsAre(0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3));
}

TEST(Cohort, KeepsNobodyWaitingForJobsThatNeedNoPass) {
  std::vector<std::size_t> ended;
  bool guests = false;
  run_jobs(1, 1000, [&](std::size_t job) {
    int served = 0;
    if (job == 500) share_pass(over(pools.data()), &served);
    guests = guests || (job < 500 && is_guest_thread());
    ended.push_back(job);
  });
  EXPECT_FALSE(guests);
  EXPECT_EQ(ended.at(515), 500);
}

TEST(Cohort, AFailedPassFailsItsMembersAndStartsNoMore) {
  SharedPass failing = over(pools.data());
  failing.serve = [](std::span<void* const>) { throw std::length_error("full"); };
  int started = 0;
  int told = 0;
  const auto job = [&](std::size_t) {
    ++started;
    try {
      share_pass(failing, nullptr);
    } catch (const std::length_error&) {
      ++told;
      throw;
    }
  };
  EXPECT_THROW(run_jobs(1, 64, job), std::length_error);
  EXPECT_EQ(started, 16);
  EXPECT_EQ(told, 16);
}

TEST(Cohort, MembersAreNotChargedForEachOthersTurns) {
  std::chrono::steady_clock::duration charged{};
  run_jobs(1, 8, [&](std::size_t) {
    const auto own_start = own_time();
    for (int served = 0; served < 2;) {
      ++simulated_seconds;
      share_pass(over(pools.data()), &served);
    }
    charged += own_time() - own_start;
  });
  EXPECT_EQ(charged, seconds(16));
}

// As when one trial is interrupted while another finds its neighbours.
TEST(Parallel, AnInnerLoopIsNotCutShortByAFailureBesideIt) {
  std::atomic<bool> inside = false;
  std::atomic<int> blocks = 0;
  const auto outer = [&](std::size_t index, std::size_t) {
    if (index == 1) {
      inside.wait(false);
      throw std::length_error("full");
    }
    for_each_block(1000, 1, [&](std::size_t, std::size_t) {
      inside = true;
      inside.notify_all();
      std::this_thread::yield();
      ++blocks;
    });
  };
  EXPECT_THROW(with_threads(2, [&] { for_each_block(2, 1, outer); }), std::length_error);
  EXPECT_EQ(blocks, 1000);
}

}  // namespace
}  // namespace askbench::test
