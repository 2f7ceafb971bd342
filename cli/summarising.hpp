#pragma once

#include "cli/command.hpp"

namespace askbench {

// The commands that read numbers off a results file.

ExitStatus summary_command(const Call& call);
ExitStatus compare_command(const Call& call);
ExitStatus export_command(const Call& call);

}  // namespace askbench
