#include "learners/search/models/neighbour_model.hpp"

#include <fmt/core.h>

#include "sim/math/neighbours/copies.hpp"

namespace askbench {
namespace {

/// A row for each item, which lists its followers among the tied items or among the others.
SparseRows followers_among(const NeighbourTable& table, const TrialNeighbours& neighbours,
                           bool tied) {
  SparseRows followed;
  for (Item item = 0; item < table.size(); ++item) {
    if (table.tied(item) == tied) {
      for (const Item neighbour : neighbours[item]) followed.push(neighbour, 1);
    }
    followed.end_row();
  }
  return followed.transposed(table.size());
}

}  // namespace

std::vector<Parameter> NeighbourModel::parameters() {
  return {{"k", types::whole(1, 1000), 50, "neighbours of each item"},
          {"prior_positive", types::real_above(0), 0.1, "a: imagined positive neighbours"},
          {"prior_negative", types::real_above(0), 0.9, "a': imagined negative neighbours"}};
}

NeighbourModel::NeighbourModel(const Matrix& pool, const Parameters& parameters, TieOrder ties)
    : positives_(pool.rows(), parameters["prior_positive"].real()),
      labelled_(pool.rows(),
                parameters["prior_positive"].real() + parameters["prior_negative"].real()) {
  const std::size_t k = parameters["k"].count();
  const std::string key = fmt::format("neighbour model {}", k);
  const NeighbourTable& table = pool.derived().get(key, [&] {
    return NeighbourTable([&] { return unowned(pool); }, unowned(pool),
                          {.count = k, .first_query = 0});
  });
  const TrialNeighbours neighbours(table, ties);
  sure_followers_ =
      &pool.derived().get(key, [&] { return followers_among(table, neighbours, false); });
  tied_followers_ = followers_among(table, neighbours, true);
}

void NeighbourModel::label(Item item, bool positive) {
  for_each_follower(item, [&](Item follower) {
    positives_[follower] += positive ? 1 : 0;
    labelled_[follower] += 1;
  });
}

}  // namespace askbench
