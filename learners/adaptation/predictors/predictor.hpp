#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "sim/engine/labelers.hpp"
#include "sim/protocols/adaptation/geometry.hpp"

namespace askbench {

/// The labels that a learner goes by. Points are known by their ids in the geometry.
struct Evidence {
  using Label = Adaptation::Label;

  const Geometry& geometry;
  std::size_t classes;        ///< 0 in regression.
  std::vector<Label> labels;  ///< By id; meaningful for the source and for what was bought.
  bool source_counts = true;
  std::vector<double> source_weights{};  ///< Empty if all are 1. A bought label's is 1.
  std::vector<Item> bought{};            ///< Target rows, in the order in which they came.
  std::size_t forgotten = 0;             ///< How many labels have ever been dropped.

  double weight(std::uint32_t id) const {
    return id < source_weights.size() ? source_weights[id] : 1;
  }

  /// Of the classes that are `eligible`, the first in the order of ties, so that neither the names
  /// of the classes nor their order decides. It is 0 in regression.
  Label first_class(const auto& eligible) const {
    std::optional<std::uint32_t> first;
    for (std::uint32_t each = 0; each < classes; ++each) {
      if (eligible(each) && (!first || geometry.ties().before(each, *first))) first = each;
    }
    return first.value_or(0);
  }
};

/// How unsure a predictor is of each target row; only the order of the values matters.
struct Uncertainties {
  std::span<const double> values;
  /// The only rows whose values may differ from the last time, if that is known.
  std::optional<std::span<const Item>> changed{};
};

/// Predicts from evidence that may grow or shrink between calls. With none, all classes tie.
class Predictor {
 public:
  using Label = Adaptation::Label;

  Predictor() = default;
  Predictor(const Predictor&) = delete;
  Predictor& operator=(const Predictor&) = delete;
  virtual ~Predictor() = default;

  /// Predicts for points in the geometry's coordinates. Calling it changes no later result.
  virtual std::vector<Label> predict(const Geometry::Points& points) = 0;
  /// Predicts for one target row. The rows come in rising order.
  virtual Label predict_target(Item row) = 0;
  virtual Uncertainties uncertainties() = 0;
};

/// The weighted vote of the k nearest labelled points or, in regression, their weighted mean. A
/// tie goes to the tied class with the nearest member, so renaming the classes changes nothing.
std::unique_ptr<Predictor> knn_predictor(const Evidence& evidence, std::size_t k);

/// Multinomial logistic regression with an intercept, and a penalty of ridge |w|^2 / 2.
std::unique_ptr<Predictor> logistic_predictor(const Evidence& evidence, double ridge);

}  // namespace askbench
