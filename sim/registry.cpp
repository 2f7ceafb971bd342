#include "sim/registry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "sim/engine/world.hpp"
#include "sim/error.hpp"

namespace askbench {

namespace {

/// A series becomes an array in the results file, and a name in formulas.
void check_series_name(const std::string& name, std::string_view owner,
                       std::span<const Series> others) {
  constexpr std::array taken{"point",  "learner",  "trial",   "checkpoint", "step",
                             "status", "identity", "timing",  "failures",   "details",
                             "tuned",  "tasks",    "horizon", "usage",      "checks"};
  const auto has = [&](std::span<const Series> list) {
    return std::ranges::count(list, name, &Series::name) > 0;
  };
  const bool plain = !name.empty() && std::isalpha(static_cast<unsigned char>(name[0])) != 0 &&
                     std::ranges::all_of(name, [](unsigned char letter) {
                       return std::isalnum(letter) != 0 || letter == '_';
                     });
  if (!plain || std::ranges::count(taken, name) > 0 || has(engine_series()) || has(others)) {
    throw InputError(
        fmt::format("\"{}\" cannot record \"{}\": a series needs a name of letters, digits and _ "
                    "that askbench does not use itself",
                    owner, name));
  }
}

Writer writer_for(Role role) {
  if (role == Role::learner) return Writer::learner;
  return role == Role::oracle ? Writer::oracle : Writer::monitor;
}

}  // namespace

std::string_view name_of(Capability capability) {
  constexpr std::array names{"randomised", "probed", "clairvoyant"};
  return names.at(static_cast<std::size_t>(capability));
}

std::string_view name_of(Trait trait) {
  constexpr std::array names{"items that can be played again",
                             "a pool without repeats",
                             "the same items in every round",
                             "feature marks",
                             "the whole target from the start",
                             "a stream",
                             "rounds that do not depend on the learner's moves",
                             "full information",
                             "a boundary between classes",
                             "labels that are classes"};
  return names.at(static_cast<std::size_t>(trait));
}

std::string_view name_of(Role role) {
  constexpr std::array names{"learner", "oracle", "monitor", "check"};
  return names.at(static_cast<std::size_t>(role));
}

bool Descriptor::has(Capability capability) const {
  return std::ranges::count(capabilities, capability) > 0;
}

std::string Descriptor::lacks_in(const Descriptor& learner) const {
  if (has(Capability::probed) && !learner.has(Capability::probed)) return "a probe";
  for (const std::string& key : reads) {
    if (std::ranges::count(learner.parameters, key, &Parameter::name) == 0)
      return fmt::format("`{}`", key);
  }
  return "";
}

void Registry::stamp(std::size_t first, const std::string& code) {
  for (std::size_t place = first; place < components_.size(); ++place)
    components_[place].code = code;
}

void Registry::add_family(Family family) {
  for (const auto& other : families_) {
    if (other->name == family.name)
      throw InputError(fmt::format("the family \"{}\" is registered twice", family.name));
  }
  for (Series& series : family.metrics) {
    check_series_name(series.name, family.name, {});
    series.writer = Writer::referee;
  }
  families_.push_back(std::make_shared<Family>(std::move(family)));
}

const Family& Registry::family_of(const Component& component) const {
  for (const auto& family : families_) {
    if (family->name == component.family) return *family;
  }
  throw InputError(
      fmt::format("\"{}\" belongs to the family \"{}\", which has not been registered; first call "
                  "add_family(make_family<P>()), from sim/family.hpp",
                  component.descriptor.name, component.family));
}

void Registry::add(Component component) {
  const Family& family = family_of(component);
  for (Series& series : component.descriptor.series) {
    check_series_name(series.name, component.descriptor.name, family.metrics);
    series.writer = writer_for(component.role);
  }
  for (const Component& other : components_) {
    // A scenario's family follows from its oracle's name, so oracles may not share one at all.
    if (other.role == component.role && other.descriptor.name == component.descriptor.name &&
        (other.family == component.family || other.role == Role::oracle)) {
      throw InputError(fmt::format("the {} \"{}\" is registered twice", name_of(component.role),
                                   component.descriptor.name));
    }
  }
  components_.push_back(std::move(component));
}

const Component& Registry::find(Role role, std::string_view family, const Value& name) const {
  std::vector<std::string> known;
  const Component* stranger = nullptr;
  for (const Component& component : components_) {
    if (component.role != role) continue;
    const bool fits = family.empty() || component.family == family;
    if (component.descriptor.name == name.text()) {
      if (fits) return component;
      stranger = &component;
    }
    if (fits) known.push_back(component.descriptor.name);
  }
  if (stranger == nullptr) refuse_unknown(name, name_of(role), name.text(), known);
  name.refuse(fmt::format("\"{}\" is a {} of the {} family, but the oracle's is {}; allowed: {}",
                          name.text(), name_of(role), stranger->family, family,
                          known.empty() ? "none" : fmt::to_string(fmt::join(known, ", "))));
}

}  // namespace askbench
