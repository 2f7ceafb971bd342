#include <algorithm>
#include <cmath>
#include <numeric>

#include "learners/adaptation/predictors/minimise.hpp"
#include "learners/adaptation/predictors/predictor.hpp"
#include "sim/math/kernels.hpp"

namespace askbench {
namespace {

/// A row of any matrix, for products with dense weights.
class LoadedRow {
 public:
  void load(const Matrix& matrix, std::size_t row) {
    sparse_ = matrix.sparse();
    row_ = row;
    if (sparse_ != nullptr) return;
    dense_.resize(matrix.columns());
    matrix.read(row, dense_);
  }
  double times(std::span<const double> weights) const {
    return sparse_ != nullptr ? sparse_->dot(row_, weights) : dot(dense_, weights);
  }
  void add_to(double factor, std::span<double> sum) const {
    if (sparse_ != nullptr) {
      sparse_->add_to(row_, factor, sum);
    } else {
      add_scaled(factor, dense_, sum);
    }
  }

 private:
  const SparseRows* sparse_ = nullptr;
  std::size_t row_ = 0;
  std::vector<double> dense_;
};

/// Each class has a weight for each column and then an intercept, which is taken at the source's
/// mean. The fit measures each in its own unit, so that it reaches the optimum whatever the
/// columns' offsets and scales.
class LogisticPredictor final : public Predictor {
 public:
  LogisticPredictor(const Evidence& evidence, double ridge)
      : evidence_(evidence),
        geometry_(evidence.geometry),
        ridge_(ridge),
        columns_(geometry_.source()->columns()),
        centre_(columns_),
        chances_(evidence.classes),
        offsets_(evidence.classes) {
    const Matrix& source = *geometry_.source();
    const auto rows = static_cast<double>(source.rows());
    for (std::size_t i = 0; i < source.rows(); ++i) {
      row_.load(source, i);
      row_.add_to(1 / rows, centre_);
    }
    find_units(source);
    tested_.weights = streamed_.weights = queried_.weights =
        std::vector<double>(evidence.classes * (columns_ + 1));
  }

  /// How often this is called must change nothing, so it never starts from its last fit.
  std::vector<Label> predict(const Geometry::Points& points) override {
    if (tested_.version != version()) std::ranges::fill(tested_.weights, 0);
    refit(tested_);
    std::vector<Label> predicted(points->rows());
    for (std::size_t i = 0; i < predicted.size(); ++i)
      predicted[i] = likeliest(tested_, *points, i);
    return predicted;
  }

  Label predict_target(Item row) override {
    refit(streamed_);
    return likeliest(streamed_, *geometry_.target(), row);
  }

  /// The second largest probability less the largest.
  Uncertainties uncertainties() override {
    refit(queried_);
    uncertainties_.resize(geometry_.target()->rows());
    for (std::size_t i = 0; i < uncertainties_.size(); ++i) {
      evaluate(queried_.weights, *geometry_.target(), i);
      const double top = std::exchange(*std::ranges::max_element(chances_), 0);
      uncertainties_[i] = std::ranges::max(chances_) - top;
    }
    return {uncertainties_};
  }

 private:
  using Version = std::pair<std::size_t, std::size_t>;

  struct Fit {
    std::vector<double> weights;
    Version version{unlimited, 0};
  };

  Version version() const { return {evidence_.bought.size(), evidence_.forgotten}; }

  template <class T>
  std::span<T> of_class(std::span<T> all, std::size_t index) const {
    return all.subspan(index * (columns_ + 1), columns_);
  }
  std::size_t intercept(std::size_t index) const { return index * (columns_ + 1) + columns_; }

  /// A unit is one over the root of the objective's curvature at zero weights. Columns of like
  /// scale share the median's unit, with which the fit takes fewer steps.
  void find_units(const Matrix& source) {
    const auto classes = static_cast<double>(evidence_.classes);
    std::vector<double> units(columns_);
    std::vector<double> x(columns_);
    for (std::size_t i = 0; i < source.rows(); ++i) {
      source.read(i, x);
      for (std::size_t j = 0; j < columns_; ++j)
        units[j] += (x[j] - centre_[j]) * (x[j] - centre_[j]);
    }
    for (double& unit : units) unit = 1 / std::sqrt(unit / classes + ridge_);
    x = units;
    std::ranges::nth_element(x, x.begin() + std::ssize(x) / 2);
    const double median = x[columns_ / 2];
    std::ranges::replace_if(
        units, [&](double unit) { return unit < 30 * median && median < 30 * unit; }, median);
    units.push_back(std::sqrt(classes / static_cast<double>(source.rows())));
    for (std::size_t c = 0; c < evidence_.classes; ++c)
      units_.insert(units_.end(), units.begin(), units.end());
  }

  void find_offsets(std::span<const double> weights) {
    for (std::size_t c = 0; c < offsets_.size(); ++c)
      offsets_[c] = weights[intercept(c)] - dot(centre_, of_class(weights, c));
  }

  /// Fills in the classes' chances at a row, and returns the log loss if its class is `label`.
  double evaluate(std::span<const double> weights, const Matrix& points, std::size_t row,
                  std::size_t label = 0) {
    row_.load(points, row);
    for (std::size_t c = 0; c < chances_.size(); ++c)
      chances_[c] = row_.times(of_class(weights, c)) + offsets_[c];
    const double top = std::ranges::max(chances_);
    const double behind = top - chances_[label];
    for (double& chance : chances_) chance = std::exp(chance - top);
    const double total = std::accumulate(chances_.begin(), chances_.end(), 0.0);
    for (double& chance : chances_) chance /= total;
    return behind + std::log(total);
  }

  Label likeliest(const Fit& fit, const Matrix& points, std::size_t row) {
    evaluate(fit.weights, points, row);
    // Chances that are equal at the optimum can round apart, by the order of the rows.
    const double least = std::ranges::max(chances_) * (1 - 1e-9);
    return evidence_.first_class([&](std::uint32_t index) { return chances_[index] >= least; });
  }

  double objective(std::span<const double> weights, std::span<double> gradient) {
    find_offsets(weights);
    std::ranges::fill(gradient, 0);
    double loss = 0;
    const auto learn = [&](const Matrix& points, std::size_t row, std::uint32_t id) {
      const auto label = static_cast<std::size_t>(evidence_.labels[id]);
      loss += evidence_.weight(id) * evaluate(weights, points, row, label);
      chances_[label] -= 1;
      for (std::size_t c = 0; c < chances_.size(); ++c) {
        row_.add_to(evidence_.weight(id) * chances_[c], of_class(gradient, c));
        gradient[intercept(c)] += evidence_.weight(id) * chances_[c];
      }
    };
    for (std::uint32_t id = 0; evidence_.source_counts && id < geometry_.sources(); ++id)
      learn(*geometry_.source(), id, id);
    for (const Item row : evidence_.bought)
      learn(*geometry_.target(), row, geometry_.sources() + row);
    for (std::size_t c = 0; c < chances_.size(); ++c) {
      add_scaled(-gradient[intercept(c)], centre_, of_class(gradient, c));
      add_scaled(ridge_, of_class(weights, c), of_class(gradient, c));
      loss += ridge_ / 2 * dot(of_class(weights, c), of_class(weights, c));
    }
    return loss;
  }

  void refit(Fit& fit) {
    if (std::exchange(fit.version, version()) != version()) {
      std::vector<double> point(units_.size());
      std::ranges::transform(fit.weights, units_, point.begin(), std::divides{});
      const auto in_units = [&](std::span<const double> at, std::span<double> gradient) {
        std::ranges::transform(at, units_, fit.weights.begin(), std::multiplies{});
        const double value = objective(fit.weights, gradient);
        std::ranges::transform(gradient, units_, gradient.begin(), std::multiplies{});
        return value;
      };
      minimise(in_units, point);
      std::ranges::transform(point, units_, fit.weights.begin(), std::multiplies{});
    }
    find_offsets(fit.weights);
  }

  const Evidence& evidence_;
  const Geometry& geometry_;
  double ridge_;
  std::size_t columns_;
  std::vector<double> centre_;
  std::vector<double> units_;  ///< One for each weight and intercept.
  // One fit for each caller, so that what is measured cannot change what is asked.
  Fit tested_;
  Fit streamed_;
  Fit queried_;
  LoadedRow row_;
  std::vector<double> chances_;
  std::vector<double> offsets_;
  std::vector<double> uncertainties_;
};

}  // namespace

std::unique_ptr<Predictor> logistic_predictor(const Evidence& evidence, double ridge) {
  return std::make_unique<LogisticPredictor>(evidence, ridge);
}

}  // namespace askbench
