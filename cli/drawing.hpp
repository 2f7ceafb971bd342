#pragma once

// The commands that draw.

#include "cli/command.hpp"

namespace askbench {

ExitStatus report_command(const Call& call);
ExitStatus plot_command(const Call& call);

}  // namespace askbench
