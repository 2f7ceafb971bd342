#include "oracles/data/column_review.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "oracles/data/identifiers.hpp"
#include "oracles/data/text.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

/// The rows in which a column has no value.
struct Gaps {
  std::size_t count = 0;
  std::uint32_t first_row = 0;

  void add(std::uint32_t row) {
    if (count++ == 0) first_row = row;
  }
};

/// Whether a column's words are more likely slips, or numbers such as $1,200, than categories: they
/// are few beside its numbers, or each is an amount. If its values are nearly all `distinct`, it
/// has no categories, and the numbers need only outnumber the words.
bool holds_spoilt_numbers(const Labels& column, bool distinct) {
  std::size_t words = 0;
  std::size_t amounts = 0;
  for (const std::string& cell : column.classes) {
    if (look_of(cell) != Look::word) continue;
    ++words;
    const std::size_t digit = cell.find_first_of("0123456789");
    const bool is_amount = digit != std::string::npos &&
                           cell.find_first_not_of("+-$€£ ") == digit &&
                           cell.find_first_not_of("0123456789.,' %$€£", digit) == std::string::npos;
    amounts += is_amount ? 1 : 0;
  }
  return words > 0 && (amounts == words || (distinct ? 2 : 10) * words < column.classes.size());
}

class ColumnReview {
 public:
  ColumnReview(const StoredTable& stored, const Parameters& description, const ClassRules& rules)
      : content_(stored.content),
        plan_(content_.plan),
        description_(description),
        rules_(rules),
        rows_(kept_rows(stored, description)),
        dropped_(content_.rows) {
    for (const char* key : {"as_features", "categorical"}) {
      if (!description[key].is<Value::List>()) continue;
      for (const Value& column : description[key].list())
        vouched_for_.insert(find_column(column, plan_.count, plan_.names));
    }
    if (content_.numbers) review_numbers();
    for (std::size_t j = 0; j < plan_.categories.size(); ++j)
      review_category(plan_.categories[j], content_.categories[j]);
    if (content_.labels) review_classes("the label", *content_.labels);
    if (stored.groups) review_groups(*stored.groups);
  }

  std::vector<std::uint32_t> rows() && {
    if (!findings_.empty()) refuse();
    if (!description_["missing"].given()) return std::move(rows_);
    std::erase_if(rows_, [&](std::uint32_t row) { return dropped_[row]; });
    if (rows_.empty())
      description_["missing"].refuse("no row is left, as each lacks its label or another value");
    return std::move(rows_);
  }

 private:
  bool chose_missing(std::string_view choice) const {
    return description_["missing"].given() && description_["missing"].text() == choice;
  }

  std::string title(std::uint32_t column) const {
    return plan_.names.empty() ? plan_.name(column) : '"' + printable(plan_.names[column]) + '"';
  }

  /// A column as a key would name it: by its index, unless its name is its own.
  Value as_key(std::uint32_t column) const {
    if (plan_.names.empty() || std::ranges::count(plan_.names, plan_.names[column]) > 1)
      return column;
    return plan_.names[column];
  }

  void advise_ignoring(std::uint32_t column, std::string_view reason) {
    findings_.push_back(fmt::format("{} {}", title(column), reason));
    to_ignore_.push_back(column);
  }

  /// Notes a column that looks like an id, and says whether it does. `by_values` is empty unless
  /// its values show that.
  bool review_id(std::uint32_t column, std::string_view by_values) {
    if (vouched_for_.contains(column)) return false;
    if (by_values.empty() && (plan_.names.empty() || !is_id_header(plan_.names[column])))
      return false;
    advise_ignoring(column, fmt::format("looks like an id or a name, {}",
                                        by_values.empty() ? "by its header" : by_values));
    return true;
  }

  void review_numbers() {
    const std::vector<std::uint32_t> numbering = columns_that_number_rows(*content_.numbers);
    std::vector<Gaps> gaps;
    if (content_.may_lack_numbers) gaps = gaps_in_numbers();
    for (std::uint32_t j = 0; j < plan_.numbers.size(); ++j) {
      const std::uint32_t column = plan_.numbers[j];
      if (review_id(column,
                    std::ranges::binary_search(numbering, j) ? "as it numbers the rows" : ""))
        continue;
      if (gaps.empty() || gaps[j].count == 0) continue;
      if (gaps[j].count == rows_.size()) {
        advise_ignoring(column, "has no values");
      } else {
        review_gaps(title(column), gaps[j], "");
        lacks_numbers_ = true;
      }
    }
  }

  std::vector<Gaps> gaps_in_numbers() {
    const Matrix& numbers = *content_.numbers;
    const SparseRows* sparse = numbers.sparse();
    const bool drop = chose_missing("drop");
    std::vector<Gaps> gaps(numbers.columns());
    std::vector<double> dense(numbers.columns());
    for (const std::uint32_t row : rows_) {
      if (sparse == nullptr) numbers.read(row, dense);
      const std::span<const double> values = sparse == nullptr ? dense : sparse->values_of(row);
      for (std::size_t i = 0; i < values.size(); ++i) {
        if (!std::isnan(values[i])) continue;
        gaps[sparse == nullptr ? i : sparse->columns_of(row)[i]].add(row);
        if (drop) dropped_[row] = true;
      }
    }
    return gaps;
  }

  /// Finds the rows in which a column of classes is missing, and drops them.
  Gaps drop_gaps(const Labels& column) {
    const std::vector<bool> missing = rules_.missing_classes(column);
    Gaps gaps;
    if (std::ranges::count(missing, true) == 0) return gaps;
    for (const std::uint32_t row : rows_) {
      if (!missing[column.ids[row]]) continue;
      gaps.add(row);
      dropped_[row] = true;
    }
    return gaps;
  }

  void review_gaps(std::string_view name, const Gaps& gaps, std::string_view advice) {
    if (description_["missing"].given()) return;
    findings_.push_back(fmt::format("{} is missing in {} of {} rows, first on {}{}", name,
                                    gaps.count, rows_.size(), row_place(content_, gaps.first_row),
                                    advice));
    lacks_values_ = true;
  }

  void review_spellings(std::string_view name, const Labels& column) {
    const auto doubt = rules_.doubt(column);
    if (!doubt) return;
    findings_.push_back(fmt::format("in {}, {}", name, *doubt));
    has_similar_ = true;
  }

  void review_presence(std::string_view name, const Labels& column) {
    const Gaps gaps = drop_gaps(column);
    if (gaps.count == 0) return;
    const std::string& mark = column.classes[column.ids[gaps.first_row]];
    review_gaps(name, gaps,
                mark.empty()
                    ? ""
                    : fmt::format(" (if {0} is a class, set `not_missing = [\"{0}\"]`)", mark));
  }

  void review_classes(std::string_view name, const Labels& column) {
    review_presence(name, column);
    review_spellings(name, column);
  }

  /// Similar spellings of groups are left to be refused when they are settled.
  void review_groups(const Labels& groups) {
    review_presence(fmt::format("column {}", to_toml(description_["group_column"])), groups);
  }

  void review_category(std::uint32_t column, const Labels& values) {
    const bool unasked = std::ranges::binary_search(plan_.unasked, column);
    const bool distinct = names_rows(values, column == 0);
    if (unasked && !vouched_for_.contains(column) && holds_spoilt_numbers(values, distinct)) {
      return advise_ignoring(column,
                             fmt::format("holds numbers, but also {}; to use it, leave only plain "
                                         "numbers, with no unit or thousands mark, and empty cells",
                                         first_word(values)));
    }
    if (review_id(column, distinct ? "as nearly every row has its own value" : "")) return;
    if (unasked && !description_["categorical"].is<std::string>()) {
      findings_.push_back(
          fmt::format("{} holds text, such as {}", title(column), first_word(values)));
      to_encode_.push_back(column);
    }
    review_spellings(title(column), values);
    if (chose_missing("drop")) drop_gaps(values);
  }

  std::string first_word(const Labels& values) const {
    // Classes are numbered as they first occur.
    const auto word = std::ranges::find(values.classes, Look::word, look_of);
    const auto id = static_cast<std::uint32_t>(
        word == values.classes.end() ? 0 : word - values.classes.begin());
    const auto row =
        static_cast<std::size_t>(std::ranges::find(values.ids, id) - values.ids.begin());
    return fmt::format("\"{}\" on {}", printable(values.classes[id]), row_place(content_, row));
  }

  /// A key's list of columns, with these added.
  std::string extended(const char* key, std::vector<std::uint32_t> columns) const {
    Value::List list = description_[key].list();
    std::ranges::sort(columns);
    for (const std::uint32_t column : columns) list.push_back(as_key(column));
    return fmt::format("{} = {}", key, to_toml(list));
  }

  [[noreturn]] void refuse() const {
    std::vector<std::string> keys;
    std::vector<std::string> others;
    if (!to_ignore_.empty()) {
      keys.push_back(extended("ignore", to_ignore_));
      others.emplace_back(
          "List a column under `ignore`, or under `as_features` if it is a feature after all.");
    }
    if (!to_encode_.empty()) {
      keys.push_back(description_["categorical"].is<Value::List>()
                         ? extended("categorical", to_encode_)
                         : R"(categorical = "text")");
      others.emplace_back("Categorical columns are encoded one-hot.");
    }
    if (lacks_values_) {
      keys.emplace_back(lacks_numbers_ ? R"(missing = "mean")" : R"(missing = "drop")");
      others.emplace_back(
          R"("mean" fills in a column's mean, and "drop" drops each row with a missing cell; both drop rows without a label.)");
    }
    if (has_similar_) {
      keys.emplace_back(R"(similar_classes = "merge")");
      others.emplace_back(
          R"("merge" makes one class of similar spellings, and "keep" keeps them apart.)");
    }
    const Value& path = description_["path"];
    path.refuse(
        fmt::format("{}: these columns need a decision:\n  {}\n{}\nTo settle them, give the table "
                    "these keys:\n  {}",
                    path.path().string(), fmt::join(findings_, "\n  "), fmt::join(others, "\n"),
                    fmt::join(keys, "\n  ")));
  }

  const Content& content_;
  const ColumnPlan& plan_;
  const Parameters& description_;
  const ClassRules& rules_;
  std::vector<std::uint32_t> rows_;
  std::vector<bool> dropped_;
  std::set<std::size_t> vouched_for_;  ///< The columns that the user has named as features.

  std::vector<std::string> findings_;
  std::vector<std::uint32_t> to_ignore_;
  std::vector<std::uint32_t> to_encode_;
  bool lacks_values_ = false;
  bool lacks_numbers_ = false;
  bool has_similar_ = false;
};

}  // namespace

std::vector<std::uint32_t> reviewed_rows(const StoredTable& stored, const Parameters& description,
                                         const ClassRules& rules) {
  return ColumnReview(stored, description, rules).rows();
}

}  // namespace askbench
