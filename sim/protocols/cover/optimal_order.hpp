#pragma once

#include "sim/protocols/cover.hpp"

namespace askbench {

/// The best ordering for the log. Its time and memory double with each item.
Cover::Action optimal_order(const Cover::Setup& setup, const Cover::Truth& log);

}  // namespace askbench
