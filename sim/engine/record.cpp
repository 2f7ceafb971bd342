#include "sim/engine/record.hpp"

#include <algorithm>
#include <cmath>

#include "sim/error.hpp"

namespace askbench {

std::vector<std::size_t> spaced_steps(std::size_t horizon, std::size_t count) {
  std::vector<std::size_t> steps(std::min(horizon, count));
  for (std::size_t i = 0; i < steps.size(); ++i) {
    steps[i] = ((i + 1) * horizon + steps.size() - 1) / steps.size();
  }
  return steps;
}

Record::Record(std::span<const Series> series, std::size_t checkpoints,
               std::span<const std::string> details)
    : series_(series),
      checkpoints_(checkpoints),
      values_(series.size() * checkpoints, std::nan("")) {
  for (const std::string& name : details) details_.try_emplace(name);
}

std::size_t Record::index_of(std::string_view name) const {
  return static_cast<std::size_t>(std::ranges::find(series_, name, &Series::name) -
                                  series_.begin());
}

double& Record::at(std::size_t series, std::size_t checkpoint) {
  if (checkpoint > checkpoint_) throw IllegalMove("a series was set at a checkpoint still to come");
  return row(series)[checkpoint];
}

void Record::forfeit(std::size_t checkpoint) {
  for (std::size_t index = 0; index < series_.size(); ++index) {
    // What was spent, and the worst that a monitor saw, remain facts about the trial.
    const Writer writer = series_[index].writer;
    const bool score =
        writer == Writer::referee || writer == Writer::learner || writer == Writer::oracle;
    if (score && series_[index].flattered_by_stopping())
      std::ranges::fill(row(index).subspan(checkpoint), std::nan(""));
  }
}

void Record::carry_forward() {
  for (std::size_t index = 0; index < series_.size(); ++index)
    std::ranges::fill(row(index).subspan(checkpoint_ + 1), row(index)[checkpoint_]);
}

}  // namespace askbench
