#include "scenarios/catalogue.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <set>

#include "analysis/tables/text_table.hpp"
#include "oracles/labelers/labeler_settings.hpp"
#include "scenarios/parse/settings.hpp"
#include "scenarios/run/provenance.hpp"
#include "scenarios/run/tuning.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

using Rows = std::vector<std::vector<std::string>>;

/// The key under which each row was spelt out, and each table by the help of its first field.
using Spelt = std::map<std::string, std::string>;

std::string default_of(const Parameter& parameter) {
  if (!parameter.fallback) return "required";
  const Value& value = *parameter.fallback;
  return value.given() && !value.is<Value::Table>() ? to_toml(value) : "";
}

/// Rows of (key, allowed, default, meaning). A table's fields are spelt out only once.
void add_rows(std::span<const Parameter> parameters, const std::string& prefix, Rows& rows,
              Spelt& spelt) {
  for (const Parameter& parameter : parameters) {
    const std::string key = prefix + parameter.name;
    rows.push_back(
        {key, parameter.type.allowed, default_of(parameter),
         parameter.help + (parameter.timing == Timing::changeable ? " (changeable)" : "")});
    const auto& fields = parameter.type.fields;
    if (!fields) continue;
    if (const auto [first, fresh] = spelt.try_emplace(fields->front().help, key); fresh) {
      add_rows(*fields, key + ".", rows, spelt);
    } else {
      rows.back()[1] += fmt::format(", with the keys of `{}` above", first->second);
    }
  }
}

std::string plain_parameters(std::span<const Parameter> parameters) {
  Rows rows;
  Spelt spelt;
  add_rows(parameters, "", rows, spelt);
  std::string text;
  for (const auto& row : rows) {
    const std::string fallback = row[2].empty() ? "" : fmt::format("  [{}]", row[2]);
    text +=
        fmt::format("\n  {}{}\n      {}\n      allowed: {}\n", row[0], fallback, row[3], row[1]);
  }
  return text;
}

std::string markdown_parameters(std::span<const Parameter> parameters, Spelt& spelt) {
  if (parameters.empty()) return "";
  Rows rows;
  add_rows(parameters, "", rows, spelt);
  std::string text = "\n| Key | Allowed | Default | Meaning |\n|---|---|---|---|\n";
  std::vector<std::string> repeated;
  for (auto& row : rows) {
    if (!spelt.try_emplace(fmt::to_string(fmt::join(row, "|")), row[0]).second) {
      repeated.push_back(fmt::format("`{}`", row[0]));
      continue;
    }
    for (std::string& cell : row) boost::replace_all(cell, "|", "\\|");
    text += fmt::format("| `{}` | {} | {} | {} |\n", row[0], row[1], row[2], row[3]);
  }
  if (repeated.size() == rows.size()) text.clear();
  return repeated.empty()
             ? text
             : text + fmt::format("\nIt takes {} as above.\n", fmt::join(repeated, ", "));
}

/// The lines that say what a component is, apart from its parameters.
std::vector<std::string> facts(const Descriptor& descriptor) {
  std::vector<std::string> lines{descriptor.summary};
  if (!descriptor.source.empty()) lines.push_back(fmt::format("Source: {}.", descriptor.source));
  for (const Capability capability : descriptor.capabilities) {
    lines.push_back(fmt::format("It is {}.", name_of(capability)));
  }
  for (const Trait trait : descriptor.needs)
    lines.push_back(fmt::format("It needs {}.", name_of(trait)));
  for (const Series& series : descriptor.series) {
    lines.push_back(fmt::format("It records `{}`: {}.", series.name, series.help));
  }
  return lines;
}

/// A family's oracles, learners, monitors and checks.
std::vector<const Component*> members(const Registry& registry, const Family& family) {
  std::vector<const Component*> found;
  for (const Role role : {Role::oracle, Role::learner, Role::monitor, Role::check}) {
    for (const Component& each : registry.components()) {
      if (each.family == family.name && each.role == role) found.push_back(&each);
    }
  }
  return found;
}

std::string markdown_series(const std::vector<Series>& series) {
  std::string text = "\n| Metric | Meaning |\n|---|---|\n";
  for (const Series& each : series)
    text += fmt::format("| `{}` | {}{} |\n", each.name, each.help,
                        each.usual ? "" : " (not always recorded)");
  return text;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace

std::string list_components(const Registry& registry) {
  Rows rows;
  for (const auto& known : registry.families()) {
    const Family& family = *known;
    for (const Component* each : members(registry, family)) {
      const std::string& summary = each->descriptor.summary;
      rows.push_back({std::string(family.name), std::string(name_of(each->role)),
                      each->descriptor.name,
                      summary.substr(0, std::min(summary.find(". "), summary.size() - 1))});
    }
    rows.emplace_back();
  }
  return aligned(rows, 4) +
         "`askbench list NAME` gives the parameters of one, and `askbench list scenario` the keys "
         "of a scenario.\n";
}

std::string describe_component(const Registry& registry, const std::string& name) {
  if (name == "scenario") {
    return "The keys of a scenario\n" + plain_parameters(scenario_parameters()) +
           "\nThe keys of every [[learner]]\n" + plain_parameters(learner_parameters());
  }
  std::vector<std::string> known{"scenario"};
  std::vector<std::string> entries;
  for (const Component& each : registry.components()) {
    known.push_back(each.descriptor.name);
    if (known.back() != name) continue;
    entries.push_back(fmt::format("{}: {} {}\n\n  {}\n{}", name, each.family, name_of(each.role),
                                  fmt::join(facts(each.descriptor), "\n  "),
                                  plain_parameters(each.descriptor.parameters)));
  }
  if (entries.empty()) refuse_unknown({}, "name", name, known);
  return fmt::to_string(fmt::join(entries, "\n"));
}

std::string reference_page(const Registry& registry) {
  Spelt spelt;
  std::string page =
      "# Reference\n\nWritten by `askbench list --markdown` from the components' own "
      "declarations.\n"
      "\n## Every scenario\n" +
      markdown_parameters(scenario_parameters(), spelt);
  page += "\nEvery `[[learner]]` takes these keys besides its own.\n" +
          markdown_parameters(learner_parameters(), spelt) + markdown_series(engine_series()) +
          "\nLabelers record these too.\n" + markdown_series(LabelerSettings::all_series());
  for (const auto& known : registry.families()) {
    const Family& family = *known;
    page += fmt::format("\n## The {} family\n{}", family.name, markdown_series(family.metrics));
    for (const Component* each : members(registry, family)) {
      page += fmt::format("\n### `{}` ({})\n\n{}\n{}", each->descriptor.name, name_of(each->role),
                          fmt::join(facts(each->descriptor), "\n"),
                          markdown_parameters(each->descriptor.parameters, spelt));
    }
  }
  return page;
}

std::string describe_scenario(const Scenario& scenario) {
  const Point& first = scenario.points.front();
  Rows rows{{"scenario", scenario.name},
            {"oracle", fmt::format("{} ({})", first.settings["oracle"]["type"].text(),
                                   scenario.family->name)}};
  std::set<std::vector<std::string>> noted;
  std::set<std::size_t> horizons;
  for (const Point& point : scenario.points) {
    horizons.insert(point.rules.horizon);
    if (!noted.insert(point.outline.notes).second) continue;
    for (const std::string& note : point.outline.notes) rows.push_back({"", note});
    if (!point.outline.caveat.empty()) rows.push_back({"", point.outline.caveat});
  }
  std::vector<std::string> metrics;
  std::ranges::transform(scenario.series(), std::back_inserter(metrics), &Series::name);
  const std::size_t cells = scenario.points.size() * scenario.learners.size() * scenario.trials;
  const std::size_t bytes =
      cells * (scenario.checkpoints() * metrics.size() + Usage::Row().size() + 2) * sizeof(double);
  std::set<std::string> identities;
  for (const Point& point : scenario.points) {
    for (const Entrant& entrant : point.entrants)
      identities.insert(identity_of(scenario, point, entrant));
  }
  rows.insert(
      rows.end(),
      {{"learners", fmt::to_string(fmt::join(scenario.learners, ", "))},
       {"horizon", fmt::to_string(fmt::join(horizons, ", "))},
       {"metrics",
        fmt::format("{} at {}", fmt::join(metrics, ", "), counted(scenario.checkpoints(), "step"))},
       {"work", fmt::format("{} x {} x {} = {}", counted(scenario.points.size(), "point"),
                            counted(scenario.learners.size(), "learner"),
                            counted(scenario.trials, "trial"), counted(cells, "result"))},
       {"output", fmt::format("about {:.1f} MB", 0.05 + static_cast<double>(bytes) / 1e6)}});
  if (const std::size_t distinct = identities.size() * scenario.trials; distinct < cells)
    rows.insert(
        rows.end() - 1,
        {"", fmt::format("{} are played, and the others are identical to those", distinct)});
  if (needs_tuning(scenario)) {
    const Scenario stage = tuning_stage(scenario);
    rows.push_back({"tuning", fmt::format("{} x {} at each point, by {}",
                                          counted(stage.learners.size(), "candidate"),
                                          counted(stage.trials, "trial"), stage.series()[0].name)});
  }
  return aligned(rows, 2);
}

}  // namespace askbench
