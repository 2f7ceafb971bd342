#include <fmt/core.h>

#include <cmath>

#include "analysis/storage/results_file.hpp"
#include "scenarios/run/allotted_cpus.hpp"
#include "scenarios/run/stored_run.hpp"
#include "scenarios/run/tuning.hpp"
#include "sim/threads/parallel.hpp"
#include "tests/support/files.hpp"
#include "tests/support/harness.hpp"

namespace askbench::test {
namespace {

std::string bandit(const std::string& head, const std::string& learners) {
  return fmt::format(
      "{}\nhorizon = 30\noracle = {{ type = 'linear', dimension = 3, arms = 9 }}\nlearner = [{}]",
      head, learners);
}

TEST(Runner, ALearnersRecordsDependOnNeitherItsCompanyNorTheThreads) {
  Results alone;
  Results second;
  with_threads(1, [&] { alone = run(bandit("trials = 9", "{ type = 'random' }")); });
  with_threads(4, [&] {
    second = run(bandit("trials = 9", "{ type = 'nearest' }, { type = 'random', name = 'A' }"));
  });
  for (std::size_t trial = 0; trial < 9; ++trial) {
    EXPECT_EQ(curve(alone, "regret", {0, 0, trial}), curve(second, "regret", {0, 1, trial}));
  }
  EXPECT_NE(curve(alone, "regret", {0, 0, 0}), curve(alone, "regret", {0, 0, 1}));
}

TEST(Runner, ParallelWorkWithinTrialsGivesTheSameBits) {
  const std::vector<std::string> scenarios{
      "trials = 3\nrecord = 3\noracle = { type = 'checkerboard', target_size = 3000 }\n"
      "learner = [{ type = 'anda-safe' }, { type = 'anda-safe', name = 'b', k = 3 }]",
      "trials = 3\nhorizon = 20\noracle = { type = 'linear', arms = 1100, dimension = 128 }\n"
      "learner = [{ type = 'oful' }, { type = 'greedy' }]"};
  for (const std::string& toml : scenarios) {
    Results one;
    Results many;
    with_threads(1, [&] { one = run(toml); });
    with_threads(5, [&] { many = run(toml); });
    EXPECT_TRUE(one.failures.empty());
    EXPECT_TRUE(identical(all_values(one), all_values(many)));
  }
}

TEST(Identity, FollowsValuesAndNotTheirSpelling) {
  const auto identity = [](const std::string& head, const std::string& keys) {
    return layout_of(scenario_from(bandit(head, "{ type = 'oful'" + keys + " }"))).identities[0];
  };
  const std::string plain = identity("", "");
  for (const char* same : {", ridge = 1", ", ridge = 1.0", ", ridge = 1e0", ", name = 'x'"})
    EXPECT_EQ(identity("", same), plain);
  for (const char* same : {"trials = 5", "name = 'x'", "metrics = ['regret']"})
    EXPECT_EQ(identity(same, ""), plain);
  for (const char* other : {", ridge = 1.0000000000000002", ", monitors = ['played-confidence']"})
    EXPECT_NE(identity("", other), plain);
  for (const char* other : {"seed = 1", "record = 3", "labelers.count = 2", "budget.cost = 9"})
    EXPECT_NE(identity(other, ""), plain);
}

TEST(Identity, FollowsTheContentOfDataAndNotItsPath) {
  const Scratch scratch;
  const auto identity = [&](const std::string& name, int value) {
    return layout_of(
               scenario_from(fmt::format("horizon = 1\nlearner = [{{ type = 'oful' }}]\n"
                                         "oracle = {{ type = 'dataset-search', positive = 1, data "
                                         "= {{ path = '{0}', labels = '{0}' }} }}",
                                         scratch.write(name, idx({2}, {1, value})))))
        .identities[0];
  };
  EXPECT_EQ(identity("a.idx", 2), identity("b.idx", 2));
  EXPECT_NE(identity("a.idx", 2), identity("a.idx", 3));
}

class Rerun : public ::testing::Test {
 protected:
  std::string path() const { return scratch_.path("r.h5"); }

  /// Returns how many results were reused. The file must equal a fresh run's.
  std::size_t run_into_file(const std::string& toml, bool overwrite = false) const {
    Scenario scenario = scenario_from(toml);
    StoredRun stored(overwrite, [&](const std::string& line) { notes_ += line; });
    const Results results = stored.run(scenario, path());
    EXPECT_TRUE(identical(all_values(read_results(path())), all_values(run(toml))));
    return results.cells() - stored.computed();
  }

  std::size_t run_shard(const std::string& toml, Shard shard) const {
    Scenario scenario = scenario_from(toml);
    StoredRun stored(false, {});
    stored.run_shard(scenario, path(), shard);
    return stored.computed();
  }

  Results merged() const {
    const PartsFolder parts(path());
    return merge(parts, parts.plan(), false, [&](const std::string& line) { notes_ += line; });
  }

  const std::string& notes() const { return notes_; }

  const Scratch& scratch() const { return scratch_; }

 private:
  Scratch scratch_;
  mutable std::string notes_;
};

TEST_F(Rerun, ComputesOnlyWhatIsNew) {
  EXPECT_EQ(run_into_file(bandit("trials = 3", "{ type = 'oful' }")), 0);
  EXPECT_EQ(run_into_file(bandit("trials = 5", "{ type = 'oful' }")), 3);
  const std::string both = "{ type = 'random' }, { type = 'oful', name = 'x' }";
  EXPECT_EQ(run_into_file(bandit("trials = 5", both)), 5);
  EXPECT_EQ(run_into_file(bandit("trials = 5\nsweep.horizon = [60, 30]", both)), 10);
}

TEST_F(Rerun, ALearnerWithSeriesOfItsOwnLeavesTheOthersAlone) {
  run_into_file(bandit("trials = 3", "{ type = 'random' }"));
  EXPECT_EQ(run_into_file(bandit("trials = 3", "{ type = 'oful' }, { type = 'random' }")), 3);
}

TEST_F(Rerun, IdenticalTrialsAreComputedOnce) {
  EXPECT_EQ(run_into_file(bandit("trials = 4\nsweep.learner.oful.ridge = [1, 2, 1.0]",
                                 "{ type = 'oful' }, { type = 'random' }")),
            24 - 12);
}

TEST_F(Rerun, AShardGivenTwiceCountsOnce) {
  const std::string toml =
      bandit("trials = 7\nsweep.horizon = [3, 30]", "{ type = 'oful' }, { type = 'random' }");
  const std::size_t first = run_shard(toml, {0, 3});
  const auto part = PartsFolder(path()).list(".part").at(0);
  std::filesystem::copy(part, part.parent_path() / "again.part");
  EXPECT_EQ(run_shard(toml, {0, 3}), 0);
  EXPECT_EQ(merged().count(Status::missing), 28 - first);
  EXPECT_EQ(first + run_shard(toml, {1, 3}) + run_shard(toml, {2, 3}), 28);
  EXPECT_THAT(describe_status(PartsFolder(path())),
              ::testing::ContainsRegex("done +28\nrunning +0\nfailed +0\nmissing +0"));
  EXPECT_TRUE(identical(all_values(merged()), all_values(run(toml))));
  EXPECT_THAT(scratch().names(), ElementsAre("r.h5"));
}

TEST_F(Rerun, ATornOrCorruptedPartIsNamedAndRedone) {
  const std::string toml = bandit("trials = 9", "{ type = 'oful' }");
  for (std::size_t shard = 0; shard < 3; ++shard) run_shard(toml, {shard, 3});
  const auto parts = PartsFolder(path()).list(".part");
  std::filesystem::resize_file(parts.at(0), std::filesystem::file_size(parts[0]) / 2);
  std::string bytes = content_of(parts.at(1));
  bytes[bytes.size() / 2] ^= 1;
  scratch().write("r.h5.parts/" + parts[1].filename().string(), bytes);
  scratch().write("r.h5.parts/plan", "torn");
  EXPECT_EQ(run_into_file(toml), 3);
  EXPECT_THAT(notes(), AllOf(HasSubstr(parts[0].string()), HasSubstr(parts[1].string()),
                             Not(HasSubstr(parts[2].string()))));
}

TEST_F(Rerun, PartsOfAnotherScenarioAreNeitherServedNorDropped) {
  run_shard(bandit("trials = 4", "{ type = 'oful' }"), {0, 2});
  const std::string changed = bandit("trials = 4", "{ type = 'oful', ridge = 2 }");
  EXPECT_THAT(refusal([&] { run_into_file(changed); }), HasSubstr("r.h5.parts holds 2 results"));
  EXPECT_EQ(run_into_file(changed, true), 0);
  EXPECT_THAT(scratch().names(), ElementsAre("r.h5"));
}

TEST_F(Rerun, KeepsQueriesAndPredictionsAsTheyGrow) {
  const auto toml = [](int trials) {
    return fmt::format(
        "trials = {}\nstore = ['queried', 'predictions']\nlearner = [{{ type = 'anda-safe' }}]\n"
        "oracle = {{ type = 'checkerboard', source_size = 90, target_size = 40, test_size = 5 }}",
        trials);
  };
  run_into_file(toml(1));
  EXPECT_EQ(run_into_file(toml(6)), 1);
  const Results results = read_results(path());
  ASSERT_EQ(results.details.size(), 4);
  EXPECT_EQ(results.details[0].width, 5);
  for (std::size_t trial = 0; trial < 6; ++trial) {
    std::vector<std::int64_t> kept;
    for (const double row : results.details[1].row({0, 0, trial})) {
      if (!std::isnan(row)) kept.push_back(static_cast<std::int64_t>(row));
    }
    EXPECT_EQ(kept, field(trace(scenario_from(toml(1)), trial), "query", "item"));
  }
}

TEST(ShardAssignment, GivesEachShardItsShareOfUnevenWork) {
  const Results layout = layout_of(scenario_from(bandit(
      "sweep.oracle.noise = { from = 0, to = 1, count = 12 }\nsweep.horizon = [10, 100, 1000]",
      "{ type = 'oful' }")));
  std::vector<std::int64_t> work(6);
  for (std::size_t point = 0; point < layout.points; ++point)
    work[ShardAssignment(layout).shard_of({point}, 6)] += layout.steps_at(point).back();
  EXPECT_THAT(work, Each(2220));
}

TEST(Tuning, ChoosesOnOtherTrialsAndReportsThePlainLearner) {
  const std::string arms =
      "trials = 3\nhorizon = 5\noracle = { type = 'linear', features = [[1], [2], [3]], theta = "
      "[1] }\n";
  const std::string tuned =
      arms + "learner = [{ type = 'fixed', tune.item = [0, 2, 1] }, { type = 'random' }]\n";
  const Results results = run(tuned + "sweep.oracle.theta = [[1], [-1]]");
  EXPECT_THAT(results.tuned, ElementsAre("{ item = 2 }", "", "{ item = 0 }", ""));
  EXPECT_EQ(results.identities[0],
            run(arms + "learner = [{ type = 'fixed', item = 2 }]").identities[0]);
  EXPECT_EQ(run(tuned + "tuning.oracle.theta = [-1]").tuned[0], "{ item = 0 }");
  EXPECT_EQ(run(tuned + "tuning.goal = 'max'").tuned[0], "{ item = 0 }");
  EXPECT_NE(tuning_stage(scenario_from(tuned)).seed, scenario_from(tuned).seed);
}

TEST(Tuning, GivesEveryLearnerTheSameBudget) {
  const std::string learners =
      "{ type = 'oful', tune = { ridge = [1, 2], radius = [0, 1] } }, { type = 'greedy', "
      "tune.ridge = [1, 2] }";
  EXPECT_THAT(refusal(bandit("", learners)), HasSubstr("as many as the others"));
  EXPECT_EQ(tuning_stage(scenario_from(bandit("tuning.candidates = 2", learners))).learners.size(),
            4);
  EXPECT_THAT(refusal(bandit("", "{ type = 'oful', tune.ridge = [1, -2] }")),
              HasSubstr("tune.ridge: found -2"));
}

TEST_F(Rerun, NeverServesOrDropsOldResultsUnasked) {
  run_into_file(bandit("trials = 3", "{ type = 'oful' }"));
  const std::string before = content_of(path());
  const std::string changed = bandit("trials = 3", "{ type = 'oful', ridge = 2 }");
  for (const std::string& toml :
       {changed, bandit("trials = 2", "{ type = 'oful' }"),
        bandit("trials = 3\nmetrics = ['regret']", "{ type = 'oful' }")}) {
    EXPECT_THAT(refusal([&] { run_into_file(toml); }), HasSubstr("--overwrite"));
    EXPECT_EQ(content_of(path()), before);
  }
  EXPECT_EQ(run_into_file(changed, true), 0);
}

TEST_F(Rerun, RecomputesForAMetricThatWasNotStored) {
  run_into_file(bandit("metrics = ['regret']", "{ type = 'oful' }"));
  EXPECT_EQ(run_into_file(bandit("", "{ type = 'oful' }")), 0);
}

TEST_F(Rerun, KeepsAFileThatIsNotItsOwn) {
  scratch().write("r.h5", "a thesis");
  for (const bool overwrite : {false, true}) {
    EXPECT_THAT(refusal([&] { run_into_file(bandit("", "{ type = 'oful' }"), overwrite); }),
                AllOf(HasSubstr("left alone"), Not(HasSubstr("--overwrite"))));
    EXPECT_EQ(content_of(path()), "a thesis");
    EXPECT_THAT(scratch().names(), ElementsAre("r.h5"));
  }
}

TEST_F(Rerun, AClaimedFileAdmitsOnlyTheSameTrials) {
  const std::string first = bandit("trials = 3", "{ type = 'oful' }");
  const std::string second = bandit("trials = 4", "{ type = 'oful' }");
  const PartsFolder parts(path());
  Heartbeat claim(parts, layout_of(scenario_from(first)), {});
  claim.start_playing();
  for (const bool overwrite : {false, true})
    EXPECT_THAT(refusal([&] { run_into_file(second, overwrite); }), HasSubstr("other trials"));
  EXPECT_THAT(parts.list(""), ::testing::SizeIs(1));
  EXPECT_EQ(run_into_file(first), 0);
  claim.stop();
  EXPECT_EQ(run_into_file(second), 3);
}

TEST(CpuQuota, IsTheTightestOfAGroupAndThoseAboveIt) {
  const auto quota = [](const std::map<std::string, std::string>& files) {
    const Scratch root;
    for (const auto& [name, text] : files) {
      std::filesystem::create_directories(std::filesystem::path(root.path(name)).parent_path());
      root.write(name, text);
    }
    return cpu_quota(root.path(""));
  };
  EXPECT_EQ(quota({}), 0);
  EXPECT_EQ(quota({{"proc/self/cgroup", "0::/\n"}, {"sys/fs/cgroup/cpu.max", "max 100000\n"}}), 0);
  EXPECT_EQ(quota({{"proc/self/cgroup", "0::/pod/box\n"},
                   {"sys/fs/cgroup/pod/cpu.max", "250000 100000\n"},
                   {"sys/fs/cgroup/pod/box/cpu.max", "800000 100000\n"}}),
            3);
  for (const auto& [written, cpus] : {std::pair("50000", 1), std::pair("-1", 0)}) {
    EXPECT_EQ(quota({{"proc/self/cgroup", "3:cpuset:/\n2:cpu,cpuacct:/docker/1f\n0::/\n"},
                     {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", written},
                     {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"}}),
              cpus);
  }
}

}  // namespace
}  // namespace askbench::test
