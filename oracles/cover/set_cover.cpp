#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "oracles/builtin.hpp"
#include "oracles/cover/budgeted_sum.hpp"
#include "oracles/cover/rounds.hpp"
#include "oracles/cover/topic_objective.hpp"
#include "oracles/data/stored_table.hpp"
#include "oracles/data/text.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

/// OR-Library's format: the rows m and the columns n; n costs; and for each row, how many columns
/// cover it and which, counted from 1.
class Instance {
 public:
  explicit Instance(const Bytes& file) {
    const Bytes bytes = unpacked(file);
    text_ = as_text(bytes.view);
    const std::size_t row_count = whole(1, most_rows, "the number of rows");
    const std::size_t columns = whole(1, most_columns, "the number of columns");
    while (costs_.size() < columns)
      costs_.push_back(
          number("a cost above 0", [](double x) { return x > 0 && x <= types::largest_real; }));
    SparseRows rows;
    while (rows.size() < row_count) {
      std::vector<std::uint32_t> listed(whole(0, columns, "a row's count of columns"));
      for (std::uint32_t& column : listed)
        column = static_cast<std::uint32_t>(whole(1, columns, "a column") - 1);
      std::ranges::sort(listed);
      listed.erase(std::ranges::unique(listed).begin(), listed.end());
      for (const std::uint32_t column : listed) rows.push(column, 1);
      rows.end_row();
    }
    if (!next_word().empty())
      throw FormatError(fmt::format("line {}: more follows the {} rows", line_, row_count));
    columns_ = std::make_shared<TopicObjective::Strengths>(rows.transposed(columns), row_count);
  }

  const std::vector<double>& costs() const { return costs_; }
  const SparseRows& rows() const { return columns_->by_topic; }
  const std::shared_ptr<const TopicObjective::Strengths>& columns() const { return columns_; }

 private:
  std::string_view next_word() {
    for (rest_ = trimmed(rest_); rest_.empty() && !text_.empty(); ++line_)
      rest_ = trimmed(take_line(text_));
    const std::string_view word = rest_.substr(0, rest_.find_first_of(" \t"));
    rest_.remove_prefix(word.size());
    return word;
  }

  double number(std::string_view what, const std::function<bool(double)>& fits) {
    const std::string_view word = next_word();
    if (word.empty()) throw FormatError(fmt::format("it is truncated: it ends before {}", what));
    const double value = parse_number(word).value_or(-1);
    if (!fits(value))
      throw FormatError(
          fmt::format("line {}: found \"{}\", expected {}", line_, printable(word), what));
    return value;
  }

  std::size_t whole(std::size_t least, std::size_t most, std::string_view what) {
    return static_cast<std::size_t>(
        number(fmt::format("{}, from {} to {}", what, least, most), [=](double x) {
          return x >= static_cast<double>(least) && x <= static_cast<double>(most) &&
                 x == std::floor(x);
        }));
  }

  std::string_view text_;
  std::string_view rest_;
  std::size_t line_ = 0;
  std::vector<double> costs_;
  std::shared_ptr<const TopicObjective::Strengths> columns_;
};

class SetCover final : public Rounds {
 public:
  SetCover(const Parameters& parameters, const Inputs& inputs)
      : all_rows_(parameters["cover"].text() == "all-rows") {
    const Value& path = parameters["path"];
    instance_ = &inputs.derived().get(path.path(), [&] {
      return from_file(path, inputs, [](const Bytes& file) { return Instance(file); });
    });
    define(parameters, instance_->costs(),
           std::vector<double>(all_rows_ ? 1 : instance_->rows().size(), 1));
  }

  Outline outline() const override {
    Outline outline = Rounds::outline();
    outline.notes = {fmt::format("{} rows, {} columns", instance_->rows().size(), outline.items)};
    return outline;
  }

 private:
  std::shared_ptr<const Objective> make_objective(std::size_t index) override {
    const std::size_t rows = instance_->rows().size();
    if (all_rows_) {
      return std::make_shared<TopicObjective>(instance_->columns(), std::vector<double>(rows, 1),
                                              TopicObjective::Service::best,
                                              static_cast<double>(rows));
    }
    std::vector<BudgetedSum::Weight> weights;
    for (const Item item : instance_->rows().columns_of(index)) weights.push_back({item, 1});
    return std::make_shared<BudgetedSum>(std::move(weights), 1);
  }

  bool all_rows_;
  const Instance* instance_;
};

}  // namespace

void add_set_cover(Registry& registry) {
  registry.add_oracle<Cover, SetCover>(
      {.name = "set-cover",
       .summary = "A set-cover instance. Its columns are the items, with their costs.",
       .source = "the format is that of Beasley's OR-Library",
       .parameters = Rounds::parameters(
           {{"path", types::path(), types::required, "the instance"},
            {"cover", types::one_of({"each-row", "all-rows"}), "each-row",
             "an objective is one row, as in min-sum set cover, or all of them"}})});
}

}  // namespace askbench
