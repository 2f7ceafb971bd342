#include "oracles/adaptation/table_shift.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "oracles/data/stage.hpp"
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
       {"regression", flag(), false, "the labels are real values, not classes"},
       stage_parameter()});
  return Shift::parameters(std::move(own));
}

double TableShift::test_share() const {
  const Value& share = settings()["test_share"];
  return share.given() ? share.real() : usual_test_share;
}

Table TableShift::usable_part(const Table& table, const FileRowFlags& stage_rows) const {
  return is_tuning_stage(settings()) || streams_target(settings()) ? flagged_rows(table, stage_rows)
                                                                   : table;
}

void TableShift::hold_out(Tables& tables, const FileRowFlags& stage_rows, const Value& blamed,
                          const Streams& streams) const {
  const Table eligible = flagged_rows(tables.target, stage_rows);
  const double eligible_share =
      static_cast<double>(eligible.rows()) / static_cast<double>(tables.target.rows());
  auto [rest, test] = split(eligible, test_share() / eligible_share, settings()["stratify"].flag(),
                            streams("split"));
  if (rest.rows() == 0 || test.rows() == 0) {
    blamed.refuse(fmt::format("holding out a test split needs two rows, or two groups{}",
                              settings()["stage"].given() ? ", in tuning and again after it" : ""));
  }
  if (eligible_share < 1) {
    rest = shuffled(apart_from(unflagged_rows(tables.target, flag_rows(test)), test),
                    streams("pool order"));
  }
  tables.target = std::move(rest);
  tables.test = std::move(test);
}

Outline TableShift::outline_of(const Tables& example, bool holds_out) const {
  Outline outline{.items = example.target.rows(), .caveat = stage_caveat(settings())};
  const std::size_t group = std::max(largest_group(example.target), largest_group(example.test));
  if (holds_out && group > 1) {
    // Whole groups make the split uneven, by up to half a group. A pool's horizon must cover the
    // most that it can have, and a stream's length the least.
    const std::size_t rows = example.target.rows() + example.test.rows();
    const auto held = static_cast<std::size_t>(test_share() * static_cast<double>(rows) +
                                               static_cast<double>(group) / 2);
    outline.horizon = rows;
    if (streams_target(settings()))
      outline.items = rows - std::min(std::max(held, group), rows - 1);
  }
  const Value& stage = settings()["stage"];
  if (holds_out && splits_rows_between_stages(settings()) && !streams_target(settings()) &&
      stage["share"].real() + test_share() > 1) {
    stage["share"].refuse(
        fmt::format("tuning takes {} of the rows, which leaves less than the `test_share` of {}; "
                    "lower that or `tuning.share`",
                    stage["share"].real(), test_share()));
  }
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
  if (spare > 0) {
    tables.source = shuffled_with_rows_apart(tables.source, spare, streams("spare"));
    if (tables.source.rows() <= spare)
      throw std::runtime_error("the stream's points take up every group of the source");
  }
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
