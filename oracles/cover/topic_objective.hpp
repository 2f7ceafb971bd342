#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "sim/math/matrix.hpp"
#include "sim/protocols/cover/objective.hpp"

namespace askbench {

/// F(S) = the weighted sum over topics of how well S serves each, over the need.
///
/// An item serves a topic with a strength from 0 to 1. With strengths of 1 this is weighted
/// coverage.
class TopicObjective final : public Objective {
 public:
  enum class Service : std::uint8_t {
    independent,  ///< Strengths are independent chances of covering it: probabilistic coverage.
    best,         ///< The strongest item serves it: facility location.
  };

  struct Strengths {
    /// `rows` has a row for each item and a column for each topic.
    Strengths(SparseRows rows, std::size_t topics)
        : by_item(std::move(rows)), by_topic(by_item.transposed(topics)) {}

    SparseRows by_item;
    SparseRows by_topic;
  };

  /// There is a weight for each topic.
  TopicObjective(std::shared_ptr<const Strengths> strengths, std::span<const double> weights,
                 Service service, double need);

  /// The weight that all the items together serve.
  static double most_served(const std::shared_ptr<const Strengths>& strengths,
                            std::span<const double> weights, Service service);

  double need() const override { return need_; }
  std::unique_ptr<Coverage> start() const override;

 private:
  class Served;

  std::shared_ptr<const Strengths> strengths_;
  std::vector<std::uint32_t> topics_;  ///< The topics whose weight is not 0.
  std::vector<double> weights_;        ///< Their weights.
  Service service_;
  double need_;
};

}  // namespace askbench
