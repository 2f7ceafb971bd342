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
    const std::vector<double>* total = nullptr;
    const std::vector<double>* answered = nullptr;
    if (const auto known = workers_.find(worker); known != workers_.end()) {
      total = known->second.total.get();
      for (const auto& [answer, column] : known->second.by_answer) {
        if (answer == label) answered = column.get();
      }
    }
    for (std::size_t truth = 0; truth < classes; ++truth) {
      const auto seen = [&](const std::vector<double>* column) {
        return column == nullptr ? 0 : (*column)[truth];
      };
      chances[truth] *= (seen(answered) + (label == truth ? options_.right : options_.wrong)) /
                        (seen(total) + imagined);
    }
    // Rescaled at every vote, so that a long ballot cannot underflow.
    const double sum = std::accumulate(chances.begin(), chances.end(), 0.0);
    for (double& chance : chances) chance = std::max(chance / sum, 1e-280);
  }
  return chances;
}

void DawidSkene::count(const ClassVotes& ballot, std::span<const double> chances) {
  const std::size_t classes = options_.classes;
  for (std::size_t truth = 0; truth < classes; ++truth) prior_[truth] += chances[truth];
  Column shared;
  const auto add_to = [&](Column& column) {
    if (!column) {
      if (!shared) shared = std::make_shared<std::vector<double>>(chances.begin(), chances.end());
      column = shared;
      return;
    }
    if (column.use_count() > 1) column = std::make_shared<std::vector<double>>(*column);
    for (std::size_t truth = 0; truth < classes; ++truth) (*column)[truth] += chances[truth];
  };
  for (const auto& [worker, label] : ballot) {
    auto& [total, by_answer] = workers_[worker];
    const auto given =
        std::ranges::find(by_answer, label, &std::pair<std::uint32_t, Column>::first);
    add_to(given == by_answer.end() ? by_answer.emplace_back(label, nullptr).second
                                    : given->second);
    add_to(total);
  }
}

}  // namespace askbench
