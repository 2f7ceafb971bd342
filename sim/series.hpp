#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace askbench {

/// Which way a series improves. Learners are never ranked by one that does not say.
enum class Better : std::uint8_t { neither, lower, higher };

/// How a series builds up over a trial's rounds.
enum class Accrual : std::uint8_t {
  none,   ///< It describes the present, as a test error does.
  total,  ///< It sums the rounds so far, as regret does, or keeps their maximum.
  mean,   ///< It averages the rounds so far, or the latest of them.
  goal,   ///< It is the step at which something first happened, and NaN until then.
};

/// The only one who may set a series.
enum class Writer : std::uint8_t { oracle, learner, monitor, referee, labelers, engine };

// The words for those, in results files and in Python.
inline constexpr std::array<std::string_view, 3> better_names{"neither", "lower", "higher"};
inline constexpr std::array<std::string_view, 4> accrual_names{"none", "total", "mean", "goal"};
inline constexpr std::array<std::string_view, 6> writer_names{"oracle",  "learner",  "monitor",
                                                              "referee", "labelers", "engine"};

/// The one declaration of a quantity that is recorded at every checkpoint: a built-in metric, or a
/// component's own. The results file keeps it, and every judgement follows from it.
struct Series {
  std::string name;
  std::string help;
  bool usual = true;  ///< Whether it is recorded without being asked for.
  /// Formulas over `step` and the oracle's constants between which it lies, if they are known.
  std::string least{};
  std::string most{};
  Better better = Better::neither;
  Accrual accrual = Accrual::none;
  /// The registry fills this in for the series of a descriptor or a family.
  Writer writer = Writer::oracle;

  /// Whether playing fewer rounds could make it look better.
  bool flattered_by_stopping() const {
    return accrual == Accrual::mean || (accrual == Accrual::total && better != Better::higher);
  }

  friend bool operator==(const Series&, const Series&) = default;
};

}  // namespace askbench
