#include "sim/engine/world.hpp"

#include <algorithm>
#include <exception>

#include "sim/error.hpp"

namespace askbench {

const Series& Family::headline(const Outline& outline, std::span<const Series> recorded) const {
  for (const std::string_view wanted : presentation(outline).headlines) {
    if (const auto found = std::ranges::find(recorded, wanted, &Series::name);
        found != recorded.end())
      return *found;
  }
  return recorded.front();
}

std::string_view Family::axis(const Outline& outline, std::span<const Series> recorded) const {
  const std::string_view wanted = presentation(outline).axis;
  return std::ranges::count(recorded, wanted, &Series::name) > 0 ? wanted : "step";
}

std::string describe_failure(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const IllegalMove& move) {
    return std::string("illegal move: ") + move.what();
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "an exception of unknown type";
  }
}

Outline common_outline(std::span<const Outline> phases, std::span<const Change> changes) {
  Outline outline = phases.front();
  for (const Outline& later : phases.subspan(1)) {
    // A constant that a change alters is dropped, but the widest range holds throughout.
    std::erase_if(outline.constants, [&](const auto& constant) {
      const auto other = later.constants.find(constant.first);
      return other == later.constants.end() ||
             (other->second != constant.second && constant.first != "reward_range");
    });
    for (auto& [name, value] : outline.constants) value = std::max(value, later.constants.at(name));
    std::erase_if(outline.traits, [&](Trait trait) { return !later.offers(trait); });
  }
  // How many rounds fit before a time depends on the learner.
  if (std::ranges::any_of(changes, [](const Change& change) { return change.schedule.by_time; }))
    std::erase(outline.traits, Trait::oblivious);
  return outline;
}

}  // namespace askbench
