#include "sim/recorder.hpp"

#include <algorithm>
#include <limits>

namespace askbench {

std::vector<std::size_t> spaced_steps(std::size_t horizon, std::size_t count) {
  std::vector<std::size_t> steps(std::min(horizon, count));
  for (std::size_t i = 0; i < steps.size(); ++i) {
    steps[i] = ((i + 1) * horizon + steps.size() - 1) / steps.size();
  }
  return steps;
}

Recorder::Recorder(std::span<const Series> series, std::size_t checkpoints,
                   std::span<const std::string> details)
    : series_(series),
      checkpoints_(checkpoints),
      values_(series.size() * checkpoints, std::numeric_limits<double>::quiet_NaN()) {
  for (const std::string& name : details) details_.try_emplace(name);
}

void Recorder::keep(std::string_view detail, double value) {
  if (const auto found = details_.find(detail); found != details_.end())
    found->second.push_back(value);
}

std::size_t Recorder::index_of(std::string_view name) const {
  return static_cast<std::size_t>(std::ranges::find(series_, name, &Series::name) -
                                  series_.begin());
}

void Recorder::set_at(std::size_t checkpoint, std::string_view name, double value) {
  const std::size_t index = index_of(name);
  if (index < series_.size()) values_[index * checkpoints_ + checkpoint] = value;
}

std::vector<double> Recorder::finish() && {
  for (std::size_t index = 0; index < series_.size(); ++index) {
    const auto row = std::span(values_).subspan(index * checkpoints_, checkpoints_);
    std::ranges::fill(row.subspan(checkpoint_ + 1), row[checkpoint_]);
  }
  return std::move(values_);
}

}  // namespace askbench
