#include "scenarios/parse/idle_keys.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "oracles/labelers/labeler_settings.hpp"
#include "scenarios/parse/changes.hpp"
#include "scenarios/parse/sweep.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

/// The keys that have been set, each with the reason why it is idle, until it is seen to matter.
class Ledger {
 public:
  /// An empty reason says that it can have an effect here.
  void note(const std::string& key, const Value& value, const std::string& reason) {
    const auto entry = entries_.try_emplace(key, value, reason).first;
    if (reason.empty()) entry->second.second.clear();
  }

  void note_table(const std::string& prefix, const Parameters& table,
                  std::span<const Parameter> declared, const Outline& outline) {
    for (const Parameter& parameter : declared) {
      const Value* value = table.find(parameter.name);
      if (value == nullptr || holds_default(*value, parameter)) continue;
      const std::string key = prefix + '.' + parameter.name;
      if (parameter.idle) note(key, *value, parameter.idle(table, outline));
      if (parameter.type.fields && value->is<Value::Table>())
        note_table(key, *value, *parameter.type.fields, outline);
    }
  }

  void refuse() const {
    for (const auto& [key, entry] : entries_) {
      const auto& [value, reason] = entry;
      if (!reason.empty()) refuse_as_idle(value, reason);
    }
  }

 private:
  std::map<std::string, std::pair<Value, std::string>> entries_;
};

/// The learner as it is written or, if it is tuned, with each listed value in turn.
std::vector<Parameters> variants_of(const Entrant& entrant) {
  const Value& tune = entrant.parameters["tune"];
  if (!tune.given()) return {entrant.parameters};
  const std::vector<Parameter>& declared = entrant.learner->descriptor.parameters;
  std::vector<Parameters> variants;
  Parameters last = entrant.parameters;
  // The second round tries each value beside the last of every other tuned key.
  for (int round = 0; round < 2; ++round) {
    for (const auto& [key, listing] : tune.table()) {
      const auto parameter = std::ranges::find(declared, key, &Parameter::name);
      for (const Value& value : listed_values(listing)) {
        last.entry(key) = parameter->type.read(value).value_or(value).from(value.origin());
        variants.push_back(last);
      }
    }
  }
  return variants;
}

void note_learner(Ledger& ledger, const Entrant& entrant, const Outline& outline) {
  const std::string prefix = "learner." + entrant.parameters["name"].text();
  for (const Parameters& variant : variants_of(entrant))
    ledger.note_table(prefix, variant, entrant.learner->descriptor.parameters, outline);
  for (const Component* monitor : entrant.monitors) {
    for (const std::string& key : monitor->descriptor.reads)
      ledger.note(fmt::format("{}.{}", prefix, key), {}, "");
  }
}

void note_labelers(Ledger& ledger, const Point& point) {
  const Parameters& labelers = point.settings["labelers"];
  if (!labelers.given()) return;
  static const std::vector<Parameter> declared = LabelerSettings::parameters();
  if (!labelers["group"].given())
    return ledger.note_table("labelers", labelers, declared, point.outline);
  for (const Value& group : labelers["group"].list())
    ledger.note_table("labelers", overridden(labelers, group), declared, point.outline);
}

void note_limits(Ledger& ledger, const Point& point) {
  const bool timed = point.labelers && point.labelers->takes_time();
  const std::string no_clock = timed ? "" : "no time passes unless the labelers take some";
  const Parameters& budget = point.settings["budget"];
  if (budget["time"].given()) ledger.note("budget.time", budget["time"], no_clock);
  if (budget["cost"].given()) {
    const bool free = point.labelers && point.labelers->most_price == 0;
    ledger.note("budget.cost", budget["cost"], free ? "every label is free" : "");
  }
  // A stream goes on when no more can be asked.
  const std::size_t rounds =
      point.outline.offers(Trait::stream) ? point.rules.horizon : point.rules.affordable;
  std::size_t index = 0;
  for (const Value& change : point.settings["change"].list()) {
    const std::string key = fmt::format("change.{}", index++);
    if (const Value& after = change["after"]; after.given()) {
      ledger.note(
          key, after,
          after.count() < rounds ? "" : fmt::format("a trial has at most {} rounds", rounds));
    } else if (const Value& at = change["at"]; at.real() > point.rules.budget.time) {
      ledger.note(key, at, "`budget.time` ends the trial before then");
    } else {
      ledger.note(key, at, at.real() == 0 ? "" : no_clock);
    }
  }
}

}  // namespace

bool holds_default(const Value& value, const Parameter& parameter) {
  if (!value.given()) return true;
  if (!parameter.fallback || !parameter.fallback->given()) return false;
  return to_json(parameter.type.read(*parameter.fallback).value_or(Value{})) == to_json(value);
}

void refuse_as_idle(const Value& value, std::string_view reason) {
  const auto& document = value.origin().document;
  if (value.given() && !(document && document->stored))
    value.refuse(fmt::format("it can have no effect, as {}; take it out", reason));
}

void refuse_idle_keys(const Scenario& scenario) {
  const Component& oracle =
      scenario.registry->find(Role::oracle, "", scenario.whole["oracle"]["type"]);
  const std::vector<Parameter>& declared = oracle.descriptor.parameters;
  Ledger ledger;
  for (const Point& point : scenario.points) {
    ledger.note_table("oracle", point.settings["oracle"], declared, point.outline);
    for (const Change& change : changes_of(point.settings, oracle))
      ledger.note_table("oracle", change.oracle, declared, point.outline);
    for (const Entrant& entrant : point.entrants) note_learner(ledger, entrant, point.outline);
    note_labelers(ledger, point);
    note_limits(ledger, point);
  }
  ledger.refuse();
}

}  // namespace askbench
