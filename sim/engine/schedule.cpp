#include "sim/engine/schedule.hpp"

#include <algorithm>
#include <cmath>

namespace askbench {

std::vector<Parameter> Schedule::parameters() {
  using namespace types;
  return {
      {"after", whole(0), unset(), "it holds from the round after this one"},
      {"over", real_from(0), 0.0, "makes it gradual: its share of the rounds grows for so long"},
      {"every", real_above(0), unset(), "makes it recur: it is on for so long, then off as long"}};
}

Schedule Schedule::from(const Parameters& table) {
  Schedule schedule{.over = table["over"].real()};
  if (table["after"].given()) schedule.start = static_cast<double>(table["after"].count());
  if (const Value* time = table.find("at")) {
    schedule.by_time = time->given();
    if (schedule.by_time == table["after"].given())
      table.refuse("give exactly one of `after`, a round, and `at`, a time");
    if (schedule.by_time) schedule.start = time->real();
  }
  if (table["every"].given()) {
    schedule.every = table["every"].real();
    if (schedule.over > schedule.every) table["over"].expected("at most `every`");
  }
  return schedule;
}

double Schedule::weight(double passed) const {
  if (passed < start) return 0;
  const double switches = every > 0 ? std::floor((passed - start) / every) : 0;
  const double since = passed - start - switches * every;
  const double progress = over > 0 ? std::min(1.0, since / over) : 1;
  return std::fmod(switches, 2) == 0 ? progress : 1 - progress;
}

}  // namespace askbench
