#pragma once

#include <span>
#include <vector>

#include "oracles/labelers/dawid_skene.hpp"
#include "sim/roles.hpp"

namespace askbench {

/// What one worker answered.
struct Opinion {
  std::uint32_t worker;
  double answer;
};

/// Makes one answer of those to a query. Ties between classes are broken at random.
class Merger {
 public:
  enum class Rule : std::uint8_t { majority, dawid_skene, mean, median };

  /// The declaration of `merge`, and the rule that its value names.
  static Parameter parameter();
  static Rule rule_named(const Value& name, bool classes);

  Merger(Rule rule, const Answers& answers, Random random);

  /// There is at least one opinion.
  double merge(std::span<const Opinion> opinions, const Question& question);
  /// The share of the queries that Dawid-Skene gets wrong when fitted to all of them at once.
  double hindsight_error() const;

 private:
  std::vector<double> judge_online(ClassVotes ballot);

  Rule rule_;
  const Answers& answers_;
  Random random_;
  DawidSkene model_;
  std::vector<ClassVotes> ballots_;
  std::vector<std::size_t> truths_;
  std::size_t refit_at_ = 8;
};

}  // namespace askbench
