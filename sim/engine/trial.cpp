#include "sim/engine/trial.hpp"

#include <algorithm>

namespace askbench {

const std::vector<Series>& engine_series() {
  using enum Better;
  using enum Accrual;
  using enum Writer;
  static const std::vector<Series> all{
      {"queries", "queries that are over: answered, given up or lost", true, "0", "step", lower,
       total, engine},
      {"time", "simulated time", true, "", "", lower, total, engine},
      {"cost", "price of the queries issued", true, "", "", lower, total, engine},
      {"label_error", "share of the answers that differ from the oracle's own", true, "0", "1",
       lower, mean, engine},
      {"issued", "queries issued", false, "", "", lower, total, engine},
      {"delivered", "answers that reached the learner", false, "0", "step", higher, total, engine},
      {"lost", "queries that will get no answer", false, "0", "step", lower, total, engine}};
  return all;
}

MonitorSeries::MonitorSeries(std::string monitor) : ratio(std::move(monitor)) {
  std::ranges::replace(ratio, '-', '_');
  step = ratio + "_step";
}

}  // namespace askbench
