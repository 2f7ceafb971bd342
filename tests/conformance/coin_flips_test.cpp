// Where labels are coin flips, nothing that is honest beats chance. Each dataset is drawn afresh
// and played once, so the scored labels are independent, and a learner's hits are binomial.

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <set>

#include "tests/support/files.hpp"
#include "tests/support/harness.hpp"

namespace askbench::test {
namespace {

struct CoinFlipLayout {
  const char* oracle;
  const char* metric;
  double flips;  ///< The independent labels that one trial scores, at least.
  /// In these, {0} is the folder, {1} the keys of every table and {2} a transform.
  const char* keys;
};

constexpr std::array<CoinFlipLayout, 8> coin_flip_layouts{{
    {"dataset-shift", "error", 36, R"(
      source = {{ path = '{0}a.csv'{1} }}
      target = {{ path = '{0}a.csv'{1} }}
      transform = [{2}])"},
    {"dataset-shift", "error", 30, R"(
      source = {{ path = '{0}a.csv'{1}, sample = 100 }}
      target = {{ path = '{0}reversed.csv'{1}, sample = 100 }}
      transform = [{2}])"},
    {"dataset-shift", "error", 60, R"(
      source = {{ path = '{0}a.csv'{1}, rows = [0, 100] }}
      target = {{ path = '{0}a.csv'{1}, rows = [25, 90] }}
      test = {{ path = '{0}reversed.csv'{1}, rows = [0, 60] }}
      transform = [{2}])"},
    {"dataset-shift", "error", 36, R"(
      source = {{ path = '{0}twins.csv'{1}, rows = [0, 120] }}
      target = {{ path = '{0}twins.csv'{1}, rows = [120, 240], group_column = 'patient' }}
      transform = [{2}])"},
    {"dataset-shift", "running_error", 30, R"(
      source = {{ path = '{0}a.csv'{1} }}
      target = {{ path = '{0}reversed.csv'{1}, rows = [0, 100] }}
      stream = true
      transform = [{2}])"},
    {"biased-shift", "error", 14, R"(
      data = {{ path = '{0}twins.csv'{1}, group_column = 'patient', transform = [{2}] }}
      keep = 0.9)"},
    {"dataset-search", "precision", 30, R"(
      data = {{ path = '{0}a.csv'{1}, transform = [{2}] }}
      positive = 1
      marks.relevant = [0])"},
    {"contextual", "precision", 30, R"(
      data = {{ path = '{0}a.csv'{1}, rows = [0, 45], transform = [{2}] }})"},
}};

/// 120 rows, the same in reverse, and the same followed by a second scan of each patient.
void write_coin_flips(const Scratch& scratch, Random random) {
  std::vector<std::string> rows;
  std::string twins;
  for (int patient = 0; patient < 120; ++patient) {
    const std::array x{random.normal(), random.normal(), random.normal()};
    const std::string rest = fmt::format("{},{},p{},{}\n", x[1], x[2], patient, random.below(2));
    rows.push_back(fmt::format("{},{}", x[0], rest));
    twins += fmt::format("{},{}", x[0] + 0.001, rest);
  }
  const std::string header = "a,b,c,patient,y\n";
  const std::string text = header + fmt::to_string(fmt::join(rows, ""));
  scratch.write("a.csv", text);
  scratch.write("twins.csv", text + twins);
  scratch.write("reversed.csv", header + fmt::to_string(fmt::join(rows.rbegin(), rows.rend(), "")));
}

/// Every learner that can play the oracle. In adaptation, each remembers what it has seen.
std::string learners_that_fit(const char* type, const std::string& oracle) {
  const Component& played = builtins().find(Role::oracle, "", type);
  std::string learners;
  for (const Component& learner : builtins().components()) {
    if (learner.role != Role::learner || learner.family != played.family) continue;
    for (const char* keys : {played.family == "adaptation" ? ", k = 1" : "", ""}) {
      const std::string entry = fmt::format("{{ type = '{}'{} }},", learner.descriptor.name, keys);
      if (refusal(fmt::format("horizon = 30\nlearner = [{}]\n{}", entry, oracle)) != "accepted")
        continue;
      learners += entry;
      break;
    }
  }
  return learners;
}

const char* tuned_learner_for(std::string_view oracle) {
  return oracle.ends_with("shift")
             ? "{ type = 'source-and-target', name = 'tuned', tune.k = [1, 3, 5, 9] }"
             : "{ type = 'oful', name = 'tuned', tune.radius = [0, 0.1, 1, 10] }";
}

TEST(CoinFlips, LeaveEveryLearnerAtChance) {
  const std::array transforms{"",          "'center'",    "'standardize'",
                              "'row-sum'", "'unit-rows'", "{ pca = 2 }"};
  const Scratch scratch;
  std::uint64_t seed = 0;
  std::set<std::string> oracles;
  for (const CoinFlipLayout& layout : coin_flip_layouts) {
    oracles.insert(layout.oracle);
    const char* tuned = tuned_learner_for(layout.oracle);
    std::string learners;
    std::map<std::string, std::vector<double>> scores;
    for (const char* transform : transforms) {
      for (const char* extra : {"", tuned}) {
        write_coin_flips(scratch, {++seed, 0, "coins"});
        const std::string oracle =
            fmt::format("[oracle]\ntype = '{}'\n", layout.oracle) +
            fmt::format(fmt::runtime(layout.keys), scratch.path(""),
                        ", label_column = 'y', ignore = 'patient'", transform);
        if (learners.empty()) learners = learners_that_fit(layout.oracle, oracle);
        ASSERT_FALSE(learners.empty()) << oracle;
        const Results results = run(fmt::format(
            "seed = {}\nhorizon = 30\nrecord = 1\nmetrics = ['{}']\n{}\nlearner = [{}{}]\n{}", seed,
            layout.metric, extra == tuned ? "tuning.trials = 2" : "", learners, extra, oracle));
        for (std::size_t i = 0; i < results.learners.size(); ++i)
          scores[results.learners[i]].push_back(finals(results, layout.metric, i)[0]);
      }
    }
    for (const auto& [learner, values] : scores) {
      const auto count = static_cast<double>(values.size());
      // At 4.5 standard errors, a few hundred such comparisons all hold but for a chance of 0.2%.
      EXPECT_NEAR(std::accumulate(values.begin(), values.end(), 0.0) / count, 0.5,
                  4.5 * 0.5 / std::sqrt(count * layout.flips))
          << learner << " on " << layout.keys;
    }
  }
  for (const Component& each : builtins().components()) {
    if (each.role == Role::oracle &&
        std::ranges::count(each.descriptor.parameters, "stage", &Parameter::name) > 0) {
      EXPECT_TRUE(oracles.contains(each.descriptor.name))
          << each.descriptor.name << " has no layout here";
    }
  }
}

}  // namespace
}  // namespace askbench::test
