#include "learners/search/models/neighbour_model.hpp"

#include <fmt/core.h>

#include "sim/math/neighbours/neighbours.hpp"

namespace askbench {

std::vector<Parameter> NeighbourModel::parameters() {
  return {{"k", types::whole(1, 1000), 50, "neighbours of each item"},
          {"prior_positive", types::real_above(0), 0.1, "a: imagined positive neighbours"},
          {"prior_negative", types::real_above(0), 0.9, "a': imagined negative neighbours"}};
}

NeighbourModel::NeighbourModel(const Matrix& pool, const Parameters& parameters)
    : followers_(pool.derived().get(
          fmt::format("followers {}", parameters["k"].count()),
          [&] { return neighbour_graph(pool, parameters["k"].count()).transposed(pool.rows()); })),
      positives_(pool.rows(), parameters["prior_positive"].real()),
      labelled_(pool.rows(),
                parameters["prior_positive"].real() + parameters["prior_negative"].real()) {}

void NeighbourModel::label(Item item, bool positive) {
  for (const Item follower : followers(item)) {
    positives_[follower] += positive ? 1 : 0;
    labelled_[follower] += 1;
  }
}

}  // namespace askbench
