#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

namespace askbench {

/// A class that one worker named.
struct Vote {
  std::uint32_t worker;
  std::uint32_t label;
};

using ClassVotes = std::vector<Vote>;

/// The share of a ballot's votes that each class has.
std::vector<double> vote_shares(const ClassVotes& ballot, std::size_t classes);

/// A confusion matrix for each worker, estimated without the true labels (Dawid and Skene, 1979).
/// Only the columns of the answers that a worker has given are kept, so memory follows the votes.
class DawidSkene {
 public:
  struct Options {
    std::size_t classes;
    double right = 1e-10;  ///< Added to each count of a right answer.
    double wrong = 1e-10;  ///< Added to each count of a wrong answer.
    bool learns_prior = true;
  };

  explicit DawidSkene(Options options)
      : options_(options), prior_(options.classes, options.right) {}

  /// Expectation-maximisation, starting from the vote shares.
  static DawidSkene fitted(Options options, std::span<const ClassVotes> ballots,
                           std::size_t rounds);

  /// The chance of each class.
  std::vector<double> posterior(const ClassVotes& ballot) const;
  /// Counts a ballot whose true class has these chances.
  void count(const ClassVotes& ballot, std::span<const double> chances);

 private:
  /// A count for each true class; null for zeros. Until it is added to, a column that has counted
  /// one ballot shares that ballot's chances with the other workers who voted in it.
  using Column = std::shared_ptr<std::vector<double>>;

  struct Confusions {
    Column total;
    std::vector<std::pair<std::uint32_t, Column>> by_answer;
  };

  Options options_;
  std::vector<double> prior_;
  std::unordered_map<std::uint32_t, Confusions> workers_;
};

}  // namespace askbench
