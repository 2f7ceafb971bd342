#include "oracles/labelers/dawid_skene.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace askbench {

std::vector<double> vote_shares(const ClassVotes& ballot, std::size_t classes) {
  std::vector<double> shares(classes);
  for (const Vote& vote : ballot) shares[vote.label] += 1 / static_cast<double>(ballot.size());
  return shares;
}

DawidSkene DawidSkene::fitted(Options options, std::span<const ClassVotes> ballots,
                              std::size_t rounds) {
  DawidSkene model(options);
  for (std::size_t round = 0; round < rounds; ++round) {
    DawidSkene next(options);
    for (const ClassVotes& ballot : ballots)
      next.count(ballot,
                 round == 0 ? vote_shares(ballot, options.classes) : model.posterior(ballot));
    model = std::move(next);
  }
  return model;
}

std::vector<double> DawidSkene::posterior(const ClassVotes& ballot) const {
  const std::size_t classes = options_.classes;
  const double imagined = options_.right + options_.wrong * static_cast<double>(classes - 1);
  std::vector<double> chances = options_.learns_prior ? prior_ : std::vector(classes, 1.0);
  for (const auto& [worker, label] : ballot) {
    const auto known = counts_.find(worker);
    for (std::size_t truth = 0; truth < classes; ++truth) {
      const auto seen = [&](std::size_t column) {
        return known == counts_.end() ? 0 : known->second[truth * (classes + 1) + column];
      };
      chances[truth] *= (seen(label) + (label == truth ? options_.right : options_.wrong)) /
                        (seen(classes) + imagined);
    }
    // Rescaled at every vote, so that a long ballot cannot underflow.
    const double total = std::accumulate(chances.begin(), chances.end(), 0.0);
    for (double& chance : chances) chance = std::max(chance / total, 1e-280);
  }
  return chances;
}

void DawidSkene::count(const ClassVotes& ballot, std::span<const double> chances) {
  const std::size_t classes = options_.classes;
  for (std::size_t truth = 0; truth < classes; ++truth) prior_[truth] += chances[truth];
  for (const auto& [worker, label] : ballot) {
    std::vector<double>& counts =
        counts_.try_emplace(worker, classes * (classes + 1)).first->second;
    for (std::size_t truth = 0; truth < classes; ++truth) {
      counts[truth * (classes + 1) + label] += chances[truth];
      counts[truth * (classes + 1) + classes] += chances[truth];
    }
  }
}

}  // namespace askbench
