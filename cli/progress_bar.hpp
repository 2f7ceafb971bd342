#pragma once

#include <string>
#include <thread>

#include "scenarios/run/runner.hpp"

namespace askbench {

/// One state of the bar, such as "[#####-----]  50%  0:07 left".
std::string progress_line(double share_done, double seconds_spent);

/// While it lives, redraws a bar on standard error, if that is a terminal.
class ProgressBar {
 public:
  explicit ProgressBar(const Progress& progress);

 private:
  std::jthread painter_;
};

}  // namespace askbench
