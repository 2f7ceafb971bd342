#include <fmt/core.h>

#include <algorithm>

#include "oracles/adaptation/domains.hpp"
#include "oracles/adaptation/table_shift.hpp"
#include "oracles/builtin.hpp"
#include "oracles/data/stage.hpp"
#include "oracles/data/transforms.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

Table in_file_order(const Table& table) {
  std::vector<Item> rows = first_items(table.rows());
  std::ranges::sort(rows, {}, [&](Item row) { return file_row(table, row); });
  return table.select(std::move(rows));
}

/// Two real domains. Their labels share one set of classes, matched by name.
class DatasetShift final : public TableShift {
 public:
  DatasetShift(const Parameters& parameters, const Inputs& inputs) : TableShift(parameters) {
    const bool holds_out = !parameters["test"].given();
    if (!holds_out && (parameters["test_share"].given() || parameters["stratify"].flag())) {
      parameters["test"].refuse(
          "nothing is split off beside a test table; remove it, or `test_share` and `stratify`");
    }
    const std::vector<std::string> keys = domain_keys(parameters);
    const bool varies =
        holds_out || shuffles_stream() || std::ranges::any_of(keys, [&](const std::string& key) {
          return parameters[key]["per_trial"].flag();
        });
    // Sweep points that differ only in keys that shape no table share their tables.
    Parameters shaping = parameters;
    shaping.entry("concept_shift") = Value{};
    shaping.entry("stream") = streams_target(parameters);
    const std::string key = to_toml(shaping);
    read_ = &inputs.derived().get(key, [&] { return read_domains(parameters, inputs); });
    stage_rows_ = &stage_rows(parameters, keys, inputs, overlap_rules(parameters));
    const Tables& example = inputs.derived().get(key, [&] { return draw_tables({}); });
    Outline outline = outline_of(example, holds_out);
    std::ranges::copy(read_->notes, std::back_inserter(outline.notes));
    if (!read_->caveat.empty())
      outline.caveat = read_->caveat + (outline.caveat.empty() ? "" : "; and " + outline.caveat);
    define_by(example, std::move(outline), varies);
  }

  static std::vector<Parameter> parameters() {
    using namespace types;
    const auto has_no_groups = [](const Value& oracle, const Outline&) {
      return std::ranges::none_of(domain_keys(oracle), [&](const std::string& key) {
        return oracle[key]["group_column"].given();
      });
    };
    const auto lacks_note = [](std::string_view opening) {
      return [opening](const Value&, const Outline& outline) {
        return std::ranges::none_of(
            outline.notes, [&](const std::string& note) { return note.starts_with(opening); });
      };
    };
    return TableShift::parameters(
        {{"source", data_table(), required, "the labelled domain"},
         {"target", data_table(), required, "the domain whose labels may be asked"},
         {"test", data_table(), unset(), "the rows on which error is measured"},
         Parameter{
             "equal_rows", one_of({"copies", "coincidences"}), unset(),
             "what rows with equal features and labels in two files are; by default copies, unless "
             "the files repeat rows of their own as readily"}
             .idle_if(lacks_note(equal_rows_note), "no two tables have such rows"),
         Parameter{"shared_groups", flag(), true,
                   "a group's name means one group in all the tables"}
             .idle_if(has_no_groups, "no table has a `group_column`"),
         Parameter{"different_classes", flag(), false,
                   "the tables' classes truly differ, and are not two codings of the same ones"}
             .idle_if(lacks_note(different_classes_note), "the labels are accepted as they are"),
         Parameter{"keep_order", flag(), false,
                   "a stream follows the order of the target's file, and is not shuffled"}
             .idle_if([](const Value& oracle, const Outline&) { return !streams_target(oracle); },
                      "the target is not a `stream`")});
  }

 private:
  bool shuffles_stream() const {
    return streams_target(settings()) && !settings()["keep_order"].flag();
  }

  Tables draw_tables(const Streams& streams) const override {
    Tables tables{drawn(0, streams), drawn(1, streams), {}, read_->tables[1].file_size};
    auto& [source, target, test, source_offset] = tables;
    if (settings()["test"].given()) {
      test = drawn(2, streams);
      if (!read_->transductive) withhold(target, "target", test, "test");
      if (shuffles_stream() && !streams.lowest_wins_ties)
        target = shuffled(target, streams("stream order"));
    } else {
      hold_out(tables, (*stage_rows_)[1], settings()["target"], streams);
      source = shuffled(source, streams("source order"));
    }
    withhold(source, "source", test, "test");
    if (streams_target(settings())) {
      withhold(source, "source", target, "stream's");
      if (!shuffles_stream()) target = in_file_order(target);
    }
    fit_features(tables);
    return tables;
  }

  Table drawn(std::size_t index, const Streams& streams) const {
    const std::string key = domain_keys(settings())[index];
    Table table = usable_part(resampled(read_->tables[index], settings()[key], streams, key),
                              (*stage_rows_)[index]);
    if (table.rows() == 0) settings()[key].refuse("it has too few rows to share with tuning");
    return table;
  }

  /// Takes out of a table that learners see whatever would give away the rows that are scored.
  void withhold(Table& table, const char* key, const Table& scored, const char* scored_name) const {
    table = apart_from(table, scored);
    if (table.rows() > 0) return;
    settings()[key].refuse(fmt::format(
        "each of its rows is one of the {} rows, or in a group with one, and a learner may not see "
        "what it is scored on; choose other rows with `rows` or `where`, or for rows or groups "
        "that "
        "only look alike set `equal_rows = \"coincidences\"` or `shared_groups = false`",
        scored_name));
  }

  /// Nothing is fitted to the test table.
  void fit_features(Tables& tables) const {
    const Parameters& parameters = settings();
    auto& [source, target, test, source_offset] = tables;
    if (std::ranges::any_of(domain_keys(parameters), [&](const std::string& key) {
          return needs_filling(parameters[key]);
        })) {
      const bool target_is_scored = read_->transductive || streams_target(parameters);
      fill_missing(target_is_scored ? std::vector{source} : std::vector{source, target},
                   {&source, &target, &test});
    }
    transform_tables(parameters["source"]["transform"], {&source}, {});
    transform_tables(parameters["target"]["transform"], {&target}, {&test});
    transform_tables(parameters["transform"], {&source, &target}, {&test});
  }

  const DomainTables* read_;
  const std::vector<FileRowFlags>* stage_rows_;
};

}  // namespace

void add_dataset_shift(Registry& registry) {
  registry.add_oracle<Adaptation, DatasetShift>(
      {.name = "dataset-shift",
       .summary = "A source and a target domain from data tables. Without a test table, each trial "
                  "holds out its own part of the target and shuffles the rows. No learner gets a "
                  "test row, a copy of one or a row of its group, unless the test table is the "
                  "target.",
       .parameters = DatasetShift::parameters()});
}

}  // namespace askbench
