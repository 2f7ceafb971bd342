#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "sim/math/matrix.hpp"
#include "sim/math/ridge/ridge.hpp"
#include "sim/ties.hpp"

namespace askbench {

/// Throws the error for a score that is not finite.
[[noreturn]] void overflowed();

/// What is added to an item's mean for its width. Neither weight is negative.
struct Bonus {
  double linear = 0;
  double quadratic = 0;

  double operator()(double width) const { return width * (linear + quadratic * width); }
  bool any() const { return linear > 0 || quadratic > 0; }
};

struct Observation {
  std::uint32_t item = 0;
  double reward = 0;
};

/// Ridge regression on the rows of a pool, and the search for its most optimistic row.
///
/// A decision is defined by the double-precision score mean + bonus(width), and the tie order
/// chooses among scores that are equal to within rounding (see `lowest_tie`). Cheaper values only
/// ever rule rows out, by bounds that hold for any data.
class LinearScores {
 public:
  LinearScores() = default;
  LinearScores(const LinearScores&) = delete;
  LinearScores& operator=(const LinearScores&) = delete;
  virtual ~LinearScores() = default;

  virtual void add(std::uint32_t item, double reward) = 0;
  /// Takes out an observation of an item, which leaves those that are `kept`. Returns false, and
  /// does nothing, if starting anew is as quick.
  virtual bool forget(std::uint32_t /*item*/, std::span<const Observation> /*kept*/) {
    return false;
  }
  /// The best item whose entry in `closed` is 0. There must be one, and no item may open again.
  virtual std::uint32_t best(Bonus bonus, std::span<const std::uint8_t> closed) = 0;
  virtual Prediction predict(std::uint32_t item) const = 0;
  /// ln(det V / ridge^d)
  virtual double log_det() const = 0;
  /// The same regression, for those who need its vectors. A caller may change it or move from it
  /// only once it has finished with this object.
  virtual Ridge& ridge() = 0;
};

/// The fastest of the methods below that is accurate on this pool, which must outlive the result.
std::unique_ptr<LinearScores> linear_scores(const Matrix& pool, double ridge, TieOrder ties = {});

/// For a small pool: keeps every row in the coordinates in which V is the identity. It loses
/// digits on rows that are long beside the root of the ridge.
std::unique_ptr<LinearScores> whitened_scores(const Matrix& pool, double ridge, TieOrder ties = {});

/// For a large dense pool: looks only at the rows whose stale upper bounds could still win.
std::unique_ptr<LinearScores> screened_scores(const Matrix& pool, double ridge, TieOrder ties = {});

/// For a large sparse pool: one pass over its non-zero values updates every score.
std::unique_ptr<LinearScores> sparse_scores(const Matrix& pool, double ridge, TieOrder ties = {});

}  // namespace askbench
