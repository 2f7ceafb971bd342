#include "oracles/adaptation/table_shift.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "oracles/data/resampling.hpp"
#include "oracles/data/transforms.hpp"

namespace askbench {
namespace {

constexpr double usual_test_share = 0.3;

}  // namespace

std::vector<Parameter> TableShift::parameters(std::vector<Parameter> own) {
  using namespace types;
  own.insert(
      own.end(),
      {{"test_share", share(), unset(),
        fmt::format("the part of the target to hold out; by default {}", usual_test_share)},
       {"stratify", flag(), false, "hold out that share of each class"},
       {"transform", list_of(transform_step()), Value::List{},
        "steps fitted once to the source and target together, and applied to all three tables"},
       {"regression", flag(), false, "the labels are real values, not classes"}});
  return Shift::parameters(std::move(own));
}

void TableShift::hold_out(Tables& tables, const Value& blamed, const Streams& streams) const {
  const Value& share = settings()["test_share"];
  auto parts = split(tables.target, share.given() ? share.real() : usual_test_share,
                     settings()["stratify"].flag(), streams("split"));
  if (parts.first.rows() == 0 || parts.second.rows() == 0)
    blamed.refuse("holding out a test split needs two rows, or two groups");
  std::tie(tables.target, tables.test) = std::move(parts);
}

Outline TableShift::outline_of(const Tables& example, bool holds_out) const {
  // Whole groups make the split uneven, so only the whole table is sure to be enough.
  const std::size_t most =
      example.target.rows() + (holds_out && example.target.groups ? example.test.rows() : 0);
  Outline outline{.items = example.target.rows(), .horizon = most};
  for (const auto& [table, name] :
       {std::pair{&example.source, "source"},
        {&example.target, "target"},
        {&example.test, holds_out ? "test, held out afresh in each trial" : "test"}}) {
    std::ranges::copy(table->describe(name), std::back_inserter(outline.notes));
  }
  if (!settings()["regression"].flag())
    outline.answers.classes = labels_of(example.source, {}).classes;
  return outline;
}

void TableShift::define_by(const Tables& example, Outline outline, bool varies) {
  const Labels& labels = labels_of(example.source, {});
  if (settings()["regression"].flag()) {
    values_ = labels.numbers(settings()["regression"]);
  } else {
    values_.resize(labels.classes.size());
    std::iota(values_.begin(), values_.end(), 0);
  }
  if (!varies) constant_ = &example;
  define(settings(), std::move(outline), std::nullopt, varies);
  if (2 * spare() > example.source.rows()) {
    settings()["stream"].refuse(
        fmt::format("{} of its points would be taken from the source, which can spare at most {}, "
                    "half its rows",
                    spare(), example.source.rows() / 2));
  }
}

Shift::Domains TableShift::draw_domains(const Streams& streams, std::size_t spare) const {
  Tables tables = constant_ != nullptr ? *constant_ : draw_tables(streams);
  if (spare > 0) tables.source = shuffled(tables.source, streams("spare"));
  return {domain_of(tables.source, tables.source_offset), domain_of(tables.target),
          domain_of(tables.test)};
}

Shift::Domain TableShift::domain_of(const Table& table, std::size_t offset) const {
  auto labels = std::make_shared<std::vector<Adaptation::Label>>(table.rows());
  std::ranges::transform(labels_of(table, {}).ids, labels->begin(),
                         [&](std::uint32_t id) { return values_[id]; });
  auto rows = std::make_shared<std::vector<std::uint32_t>>(
      table.file_rows.empty() ? first_items(table.rows()) : table.file_rows);
  for (std::uint32_t& row : *rows) row += static_cast<std::uint32_t>(offset);
  return {{table.features, labels}, rows};
}

}  // namespace askbench
