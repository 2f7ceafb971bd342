#pragma once

// The commands that draw conclusions.

#include "cli/command.hpp"

namespace askbench {

ExitStatus check_command(const Call& call);
ExitStatus conform_command(const Call& call);

}  // namespace askbench
