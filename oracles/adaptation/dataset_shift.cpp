#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "oracles/adaptation/table_shift.hpp"
#include "oracles/builtin.hpp"
#include "oracles/data/read_tables.hpp"
#include "oracles/data/resampling.hpp"
#include "oracles/data/transforms.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

/// The source, the target and any test table, as they were read.
std::vector<Table> read_domains(const Parameters& parameters, const Inputs& inputs) {
  std::vector descriptions{parameters["source"], parameters["target"]};
  if (parameters["test"].given()) descriptions.push_back(parameters["test"]);
  std::vector<Table> tables = read_tables(descriptions, inputs);
  for (std::size_t i = 0; i < tables.size(); ++i) labels_of(tables[i], descriptions[i]);
  return tables;
}

/// Whether most test rows are also target rows, whose labels a learner can simply buy.
bool repeats_target(const Matrix& target, const Matrix& test) {
  std::vector<double> values(target.columns());
  const auto hash = [&](const Matrix& matrix, std::size_t row) {
    matrix.read(row, values);
    return fingerprint(
        {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double)});
  };
  std::unordered_set<std::string> seen;
  for (std::size_t row = 0; row < target.rows(); ++row) seen.insert(hash(target, row));
  std::size_t repeated = 0;
  for (std::size_t row = 0; row < test.rows(); ++row) repeated += seen.count(hash(test, row));
  return 2 * repeated > test.rows();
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
    const bool varies =
        holds_out ||
        std::ranges::any_of(std::array{"source", "target", "test"},
                            [&](const char* key) { return parameters[key]["per_trial"].flag(); });
    Parameters tables = parameters;
    for (const char* key : {"stream", "concept_shift", "regression"}) tables.entry(key) = Value{};
    const std::string key = to_toml(tables);
    read_ = &inputs.derived().get(key, [&] { return read_domains(parameters, inputs); });
    const Tables& example = inputs.derived().get(key, [&] { return draw_tables({}); });
    Outline outline = outline_of(example, holds_out);
    if (!holds_out && inputs.derived().get(key, [&] {
          return repeats_target(*(*read_)[1].features, *(*read_)[2].features);
        }))
      outline.caveat =
          "transductive: the test rows repeat the target's, so their labels can be bought";
    define_by(example, std::move(outline), varies);
  }

 private:
  /// No transform is ever fitted to a held-out row.
  Tables draw_tables(const Streams& streams) const override {
    const Parameters& parameters = settings();
    Tables tables{resampled((*read_)[0], parameters["source"], streams, "source"),
                  resampled((*read_)[1], parameters["target"], streams, "target"),
                  {}};
    auto& [source, target, test, source_offset] = tables;
    source_offset = (*read_)[1].file_size;
    if (parameters["test"].given()) {
      test = resampled((*read_)[2], parameters["test"], streams, "test");
      transform_tables(parameters["target"]["transform"], {&target}, {});
      transform_tables(parameters["test"]["transform"], {&test}, {});
    } else {
      hold_out(tables, parameters["target"], streams);
      source = shuffled(source, streams("source order"));
      transform_tables(parameters["target"]["transform"], {&target}, {&test});
    }
    transform_tables(parameters["source"]["transform"], {&source}, {});
    for (const auto& [table, key] : {std::pair{&target, "target"}, {&test, "test"}}) {
      if (table->features->columns() != source.features->columns()) {
        parameters[key].refuse(
            fmt::format("its transform leaves {} columns, but the source's leaves {}",
                        table->features->columns(), source.features->columns()));
      }
    }
    transform_tables(parameters["transform"], {&source, &target}, {&test});
    return tables;
  }

  const std::vector<Table>* read_;
};

}  // namespace

void add_dataset_shift(Registry& registry) {
  using namespace types;
  registry.add_oracle<Adaptation, DatasetShift>(
      {.name = "dataset-shift",
       .summary = "A source and a target domain from data tables. Without a test table, each trial "
                  "holds out its own part of the target and shuffles the rows.",
       .parameters = TableShift::parameters(
           {{"source", data_table(), required, "the labelled domain"},
            {"target", data_table(), required, "the domain whose labels may be asked"},
            {"test", data_table(), unset(), "the rows on which error is measured"}})});
}

}  // namespace askbench
