#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "oracles/data/labels.hpp"

namespace askbench {

/// The one reading of labels, groups, categories, outcomes and crowd answers: which cells are
/// missing, and which spellings are one class.
///
/// In a column of numbers, `+1`, `1`, `1.0` and `True` are the class "1". Beside words, numbers are
/// codes and stay as written. Spellings that could be one class or two, such as `cat` and `CAT`, or
/// `1.1` and `1.10` among numbers, are refused until `similar_classes` says which.
class ClassRules {
 public:
  /// Takes `similar_classes` and `not_missing` from the first of these tables that gives each.
  explicit ClassRules(std::span<const Parameters> descriptions);

  static Parameter similar_classes_parameter();
  static Parameter not_missing_parameter();

  /// For each class of a column, whether it marks a missing cell.
  std::vector<bool> missing_classes(const Labels& column) const;

  /// Words on two spellings of a column that the user has yet to call one class or two, if any.
  std::optional<std::string> doubt(const Labels& column) const;

  /// Gives columns that mean the same one list of classes, in which all missing marks are "?".
  /// Refuses any doubt.
  void settle(std::span<Labels* const> columns) const;
  void settle(Labels& column) const;

 private:
  bool is_missing(const std::string& name) const;
  bool holds_only_numbers(const Labels& column) const;
  bool chose(std::string_view choice) const {
    return similar_.given() && similar_.text() == choice;
  }

  Value similar_;
  std::vector<std::string> not_missing_;
};

/// Gives columns of ids one list of classes. Numbers are compared by value if all are numbers, and
/// anything else as it is written.
void share_ids(std::span<Labels* const> columns);

}  // namespace askbench
