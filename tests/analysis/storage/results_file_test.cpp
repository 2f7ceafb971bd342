#include "analysis/storage/results_file.hpp"

#include <sys/resource.h>

#include <csignal>

#include "analysis/tables/summary.hpp"
#include "tests/support/files.hpp"
#include "tests/support/harness.hpp"

namespace askbench::test {
namespace {

void save(const Results& results, const std::string& path) {
  const TemporaryFile file(path, path);
  write_results(results, file);
  file.commit();
}

Results swept() {
  Results results = run(R"(
    name = "探索"
    trials = 3
    record = 4
    oracle = { type = "linear", dimension = 2, arms = 3 }
    learner = [{ type = "oful", name = "a/b é" }, { type = "random" }]
    [sweep]
    horizon = [2, 9]
    "oracle.noise" = [0, 0.5]
    "learner.a/b é.radius" = [1, "theory"])");
  results.statuses[results.index({5, 1, 2})] = Status::failed;
  results.failures[{5, 1, 2}] = "it broke";
  return results;
}

TEST(ResultsFile, GivesBackAllThatWasWritten) {
  const Scratch scratch;
  const Results written = swept();
  save(written, scratch.path("r.h5"));
  EXPECT_THAT(scratch.names(), ElementsAre("r.h5"));
  const Results read = read_results(scratch.path("r.h5"));
  EXPECT_EQ(read.provenance, written.provenance);
  EXPECT_EQ(read.steps, written.steps);
  EXPECT_EQ(read.identities, written.identities);
  EXPECT_EQ(read.statuses, written.statuses);
  EXPECT_EQ(read.seconds, written.seconds);
  EXPECT_EQ(read.failures, written.failures);
  EXPECT_EQ(summary_table(read), summary_table(written));
  ASSERT_EQ(read.metrics.size(), written.metrics.size());
  for (std::size_t i = 0; i < read.metrics.size(); ++i) {
    EXPECT_EQ(read.metrics[i].series.help, written.metrics[i].series.help);
    EXPECT_EQ(read.metrics[i].owners, written.metrics[i].owners);
  }
  EXPECT_TRUE(identical(all_values(read), all_values(written)));
}

TEST(ResultsFile, IsReadInBlocksThatJoinUp) {
  const Scratch scratch;
  const Results written =
      run("trials = 300\nhorizon = 500\nrecord = 500\nmetrics = ['regret']\n"
          "oracle = { type = 'linear', dimension = 2, arms = 3 }\nlearner = [{ type = 'random' }, "
          "{ type = 'ucb1' }]");
  save(written, scratch.path("r.h5"));
  EXPECT_TRUE(identical(all_values(read_results(scratch.path("r.h5"))), all_values(written)));
}

TEST(ResultsFile, OfFormatOneOpensWholeAndRunsAgain) {
  const std::string path = source_path("tests/analysis/released/format-1.h5");
  const Results results = read_results(path);
  EXPECT_EQ(results.about("name"), "format 1");
  EXPECT_THAT(results.learners, ElementsAre("fixed", "best"));
  EXPECT_EQ(results.describe_point(1), "labelers.latency=1.5");
  EXPECT_THAT(results.steps, ElementsAre(2, 4, 2, 4));
  EXPECT_THAT(results.statuses, AllOf(::testing::SizeIs(8), Each(Status::horizon)));
  EXPECT_THAT(curve(results, "regret", {1, 0, 1}), ElementsAre(0.5, 1));
  Progress progress;
  EXPECT_EQ(all_values(run_in_memory(load_scenario(path, {}, builtins()), progress)),
            all_values(results));
}

TEST(ResultsFile, AFailedWriteLeavesTheOldFileAndNothingElse) {
  const Scratch scratch;
  const std::string path = scratch.write("r.h5", "old");
  const Results results = swept();
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small{4096, before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  EXPECT_THROW(save(results, path), std::system_error);
  setrlimit(RLIMIT_FSIZE, &before);
  static_cast<void>(std::signal(SIGXFSZ, handler));
  EXPECT_EQ(content_of(path), "old");
  EXPECT_THAT(scratch.names(), ElementsAre("r.h5"));
}

TEST(ResultsFile, OtherFilesAreRefusedByName) {
  const Scratch scratch;
  save(swept(), scratch.path("r.h5"));
  const std::string whole = content_of(scratch.path("r.h5"));
  for (const std::string& content : {std::string("text"), whole.substr(0, whole.size() / 2)}) {
    EXPECT_THAT(refusal([&] { read_results(scratch.write("bad.h5", content)); }),
                HasSubstr("bad.h5 is not an askbench results file"));
  }
}

}  // namespace
}  // namespace askbench::test
