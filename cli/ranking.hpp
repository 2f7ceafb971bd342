#pragma once

#include "cli/command.hpp"

namespace askbench {

ExitStatus leaderboard_command(const Call& call);

}  // namespace askbench
