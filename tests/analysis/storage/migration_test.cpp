#include "analysis/storage/results_file.hpp"
#include "tests/support/files.hpp"
#include "tests/support/harness.hpp"

namespace askbench::test {
namespace {

// Version 0.1.0 wrote this file. At its second point nine answers in ten were lost, and their
// queries went unscored, so random play seems to have a tenth of its regret.
TEST(Migration, TellsTheTrialsWhoseUnansweredQueriesWereNotScored) {
  const Results results = read_results(source_path("tests/analysis/released/unanswered.h5"));
  for (std::size_t trial = 0; trial < results.trials; ++trial) {
    EXPECT_EQ(results.status({0, 0, trial}), Status::horizon);
    EXPECT_EQ(results.status({1, 0, trial}), Status::stalled);
    EXPECT_LT(curve(results, "regret", {1, 0, trial}).back(),
              curve(results, "regret", {0, 0, trial}).back() / 3);
  }
}

}  // namespace
}  // namespace askbench::test
