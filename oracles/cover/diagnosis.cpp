#include <fmt/core.h>

#include <algorithm>

#include "oracles/builtin.hpp"
#include "oracles/cover/hypotheses.hpp"
#include "oracles/cover/rounds.hpp"
#include "oracles/data/read_tables.hpp"
#include "oracles/data/resampling.hpp"
#include "oracles/data/text.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

constexpr std::size_t most_bytes = std::size_t{1} << 32U;

struct Cases {
  Hypotheses hypotheses;
  std::vector<double> weights;
  std::vector<std::string> notes;
};

/// The same table with every column read as outcomes, and any weights in the place of groups.
Parameters as_outcomes(const Parameters& parameters) {
  Parameters data = parameters["data"];
  if (!data["transform"].list().empty())
    data["transform"].refuse("outcomes are compared as they are written");
  if (data["per_trial"].flag()) data["per_trial"].refuse("every trial has the same hypotheses");
  if (data["group_column"].given()) data["group_column"].refuse("nothing is split");
  if (data["missing"].given() && data["missing"].text() == "mean")
    data["missing"].refuse(
        R"(outcomes have no mean; "drop" such rows, or let a missing cell be an outcome of its own)");
  data.entry("categorical") = true;
  data.entry("group_column") = parameters["weight_column"];
  return data;
}

std::vector<double> weights_of(const Table& table, const Value& column) {
  std::vector<double> weights(table.rows(), 1);
  if (!table.groups) return weights;
  std::ranges::transform(table.groups->ids, weights.begin(), [&](std::uint32_t id) {
    const std::string& cell = table.groups->classes[id];
    const double weight = parse_number(cell).value_or(0);
    if (!(weight > 0 && weight <= types::largest_real))
      column.refuse(fmt::format("a weight is \"{}\"; expected numbers above 0", printable(cell)));
    return weight;
  });
  return weights;
}

Cases read_cases(const Parameters& parameters, const Inputs& inputs) {
  const Parameters data = as_outcomes(parameters);
  OutcomeTable read = read_outcome_table(data, inputs);
  const Table table = resampled(read.rows, data, {}, "data");
  std::vector<Labels>& tests = read.outcomes;
  if (table.file_rows != first_items(table.file_size)) {
    for (Labels& test : tests) test = test.select(table.file_rows);
  }
  if (Hypotheses::bytes_for(tests) > most_bytes) {
    data["path"].refuse(
        fmt::format("its tests have so many outcomes that they need more than {} bytes; `ignore` "
                    "any column of ids",
                    most_bytes));
  }
  return {{tests, table.labels},
          weights_of(table, parameters["weight_column"]),
          {fmt::format("data: {} rows, {} columns of outcomes", table.rows(), tests.size()),
           fmt::format("  {}", table.labels ? table.labels->describe()
                                            : "no labels, so each row is its own class"),
           fmt::format("  tests: {}", listed(read.names, 8)),
           fmt::format("  read as {}", table.layout)}};
}

class Diagnosis final : public Rounds {
 public:
  Diagnosis(const Parameters& parameters, const Inputs& inputs)
      : cases_(&inputs.derived().get(to_toml(as_outcomes(parameters)),
                                     [&] { return read_cases(parameters, inputs); })),
        leave_(parameters["leave"].count()) {
    define(parameters, std::vector<double>(cases_->hypotheses.tests(), 1), cases_->weights);
  }

  Outline outline() const override {
    Outline outline = Rounds::outline();
    outline.notes = cases_->notes;
    return outline;
  }

 private:
  std::shared_ptr<const Objective> make_objective(std::size_t index) override {
    // The objectives own it, so that a copy of this oracle that has none starts its own.
    auto memo = memo_.lock();
    if (!memo) memo_ = memo = cases_->hypotheses.new_memo();
    return Hypotheses::objective(memo, index, leave_);
  }

  const Cases* cases_;
  std::size_t leave_;
  std::weak_ptr<Hypotheses::Memo> memo_;
};

}  // namespace

void add_diagnosis(Registry& registry) {
  registry.add_oracle<Cover, Diagnosis>(
      {.name = "diagnosis",
       .summary = "Tests are ordered so as to rule out a drawn row's rivals: the rows of other "
                  "classes, or "
                  "without labels all others. A missing cell is an outcome of its own.",
       .source = "Guillory and Bilmes, NIPS 2011",
       .parameters = Rounds::parameters(
           {{"data", data_table(), types::required,
             "a row for each hypothesis and a column for each test"},
            {"leave", types::whole(1), 1,
             "a round is covered once fewer rivals remain, or no test can rule out more",
             Timing::changeable},
            {"weight_column", column_name(), types::unset(), "how often each row is drawn"}})});
}

}  // namespace askbench
