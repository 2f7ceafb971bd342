#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "oracles/adaptation/table_shift.hpp"
#include "oracles/builtin.hpp"
#include "oracles/data/dataset.hpp"
#include "oracles/data/formats/format.hpp"
#include "oracles/data/stage.hpp"
#include "oracles/data/transforms.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

/// Each row's value along the axis of the shift.
std::vector<double> positions(const Table& table, const Parameters& parameters) {
  const Labels& labels = labels_of(table, parameters["data"]);
  if (parameters["along"].text() == "class") return {labels.ids.begin(), labels.ids.end()};
  const Value& index = parameters["index"];
  auto features = table.features;
  std::size_t column = 0;
  if (parameters["along"].text() == "feature") {
    try {
      column = find_column(index, features->columns(),
                           table.feature_names ? *table.feature_names : std::vector<std::string>{});
    } catch (const FormatError& error) {
      index.refuse(error.what());
    }
  } else {
    if (!index.is<std::int64_t>() || index.integer() < 0)
      index.expected("a principal component, from 0");
    column = index.count();
    const Value step =
        Value(Value::Table{{"pca", Value(column + 1).from(index.origin())}}).from(index.origin());
    features = fit_transform(transform_step().read(step).value_or(Value{}), *features)(features);
  }
  std::vector<double> values(table.rows());
  for (std::size_t row = 0; row < values.size(); ++row) values[row] = features->row(row)[column];
  return values;
}

/// Ranks, spread from -1 to 1, with equal values sharing theirs; so neither units nor outliers
/// matter.
std::vector<double> centred_ranks(std::vector<double> values) {
  std::vector<double> sorted = values;
  std::ranges::sort(sorted);
  for (double& value : values) {
    const auto equal = std::ranges::equal_range(sorted, value);
    value = static_cast<double>((equal.begin() - sorted.begin()) - (sorted.end() - equal.end())) /
            static_cast<double>(sorted.size());
  }
  return values;
}

/// Splits one table in random halves, and samples the source from one and the target from the
/// other, without replacement, with weights exp(-strength rank) and exp(strength rank).
class BiasedShift final : public TableShift {
 public:
  BiasedShift(const Parameters& parameters, const Inputs& inputs) : TableShift(parameters) {
    const Value& data = parameters["data"];
    if (data["per_trial"].flag())
      data["per_trial"].refuse("this oracle samples afresh in each trial anyway");
    if (parameters["along"].text() == "class" && to_toml(parameters["index"]) != "0")
      parameters["index"].refuse("a shift by class takes them all, in order");
    stage_rows_ = stage_rows(parameters, {"data"}, inputs).data();
    table_ =
        std::make_shared<Table>(usable_part(draw_unfitted_table(data, inputs, {}), *stage_rows_));
    labels_of(*table_, data);
    ranks_ = &inputs.derived().get(
        to_toml(Value::List{data, parameters["along"], parameters["index"]}), [&] {
          // The axis defines the two distributions and is shown to no learner, so all rows shape
          // it.
          const Table whole = draw_table(data, inputs, {});
          const std::vector<double> ranks = centred_ranks(positions(whole, parameters));
          std::vector<double> by_file_row(whole.file_size);
          for (Item row = 0; row < ranks.size(); ++row)
            by_file_row[file_row(whole, row)] = ranks[row];
          return by_file_row;
        });
    const Tables example = draw_tables({});
    define_by(example, outline_of(example, true), true);
  }

 private:
  Tables draw_tables(const Streams& streams) const override {
    const auto [first, second] = split(*table_, 0.5, false, streams("halves"));
    if (first.rows() == 0 || second.rows() == 0)
      settings()["data"].refuse("a shift needs two rows, or two groups");
    const double strength = settings()["strength"].real();
    Tables tables{biased(first, -strength, streams("source")),
                  biased(second, strength, streams("target")),
                  {}};
    const Value& data = settings()["data"];
    hold_out(tables, *stage_rows_, data, streams);
    auto& [source, target, test, source_offset] = tables;
    if (needs_filling(data)) {
      fill_missing(streams_target(settings()) ? std::vector{source} : std::vector{source, target},
                   {&source, &target, &test});
    }
    for (const Value* steps : {&data["transform"], &settings()["transform"]})
      transform_tables(*steps, {&source, &target}, {&test});
    return tables;
  }

  /// A weighted sample without replacement: the rows with the least exponential draws, each at the
  /// rate of its weight.
  Table biased(const Table& half, double strength, Random random) const {
    std::vector<double> draws(half.rows());
    for (std::size_t row = 0; row < draws.size(); ++row)
      draws[row] = std::log(random.exponential()) - strength * (*ranks_)[half.file_rows[row]];
    std::vector<Item> rows = first_items(half.rows());
    std::ranges::stable_sort(rows, {}, [&](Item row) { return draws[row]; });
    rows.resize(static_cast<std::size_t>(
        std::ceil(settings()["keep"].real() * static_cast<double>(rows.size()))));
    random.shuffle(std::span(rows));
    return half.select(std::move(rows));
  }

  std::shared_ptr<const Table> table_;
  const FileRowFlags* stage_rows_;
  const std::vector<double>* ranks_;
};

Parameter idle_without_shift(const Parameter& parameter) {
  return parameter.idle_if(
      [](const Value& oracle, const Outline&) { return oracle["strength"].real() == 0; },
      "the `strength` is 0");
}

}  // namespace

void add_biased_shift(Registry& registry) {
  using namespace types;
  registry.add_oracle<Adaptation, BiasedShift>(
      {.name = "biased-shift",
       .summary = "A shift made from one table by biased sampling. Rows are ranked from -1 to 1 "
                  "along an axis; the "
                  "target favours each by exp(strength rank), and the source by the inverse.",
       .parameters = TableShift::parameters(
           {{"data", data_table(), required, "the rows and their labels"},
            {"strength", real(), 3.0, "0 is no shift"},
            idle_without_shift({"along", one_of({"component", "feature", "class"}), "component",
                                "the kind of axis"}),
            idle_without_shift({"index", column_name(), 0, "which principal component or feature"}),
            {"keep", share(), 0.5, "the share of its half of the rows that each domain takes"}})});
}

}  // namespace askbench
