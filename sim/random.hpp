#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

#include "sim/ties.hpp"

namespace askbench {

/// A counter-based random stream (Philox 4x64-10). Its numbers depend on its key alone, never on
/// which other streams exist. Distributions are Boost's, as the standard library's differ between
/// platforms.
class Random {
 public:
  using result_type = std::uint64_t;

  Random() = default;
  Random(std::uint64_t seed, std::uint64_t trial, std::string_view role);

  /// A stream of its own for each pair of numbers, whatever has been drawn from this one.
  Random fork(std::uint64_t first, std::uint64_t second) const;

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return ~result_type{0}; }
  result_type operator()() {
    if (used_ == block_.size()) refill();
    return block_[used_++];
  }

  /// Uniform on [0, 1).
  double uniform();
  double normal();
  /// With mean 1.
  double exponential();
  /// Uniform on 0 ... count - 1.
  std::size_t below(std::size_t count);

  /// An index drawn in proportion to the chances, whose sum is 1.
  std::size_t weighted(std::span<const double> chances);

  /// Moves a uniform sample of `count` items, in random order, to the front.
  template <class T>
  void sample_to_front(std::span<T> items, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) std::swap(items[i], items[i + below(items.size() - i)]);
  }

  template <class T>
  void shuffle(std::span<T> items) {
    sample_to_front(items, items.size());
  }

 private:
  void refill();

  std::array<std::uint64_t, 2> key_{};
  std::uint64_t trial_ = 0;
  std::array<std::uint64_t, 2> branch_{};
  std::uint64_t blocks_ = 0;
  std::array<result_type, 4> block_{};
  std::size_t used_ = block_.size();
};

/// The streams of one trial, one for each role.
struct Streams {
  std::uint64_t seed = 0;
  std::uint64_t trial = 0;
  bool lowest_wins_ties = false;

  Random operator()(std::string_view role) const { return {seed, trial, role}; }
  TieOrder ties() const { return lowest_wins_ties ? TieOrder() : TieOrder((*this)("ties")()); }
};

}  // namespace askbench
