#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "sim/settings/parameters.hpp"

namespace askbench {

/// A class for each row: its label, its domain, its group, or the outcome of a test.
struct Labels {
  std::vector<std::uint32_t> ids;  ///< Indices into `classes`.
  /// Once `ClassRules` has settled them: numbers in rising order, and then words.
  std::vector<std::string> classes;

  /// The class with this name, or else the only one that is the same number or has the same
  /// `likeness`.
  std::optional<std::uint32_t> match(std::string_view name) const;
  /// The class that a scenario names, as `match` finds it. Refuses one that no row has.
  std::uint32_t find(const Value& name) const;
  /// The number that each class spells. One that spells none is refused at `blamed`.
  std::vector<double> numbers(const Value& blamed) const;
  Labels select(std::span<const std::uint32_t> rows) const;
  /// The classes that occur, with their counts.
  std::string describe() const;
};

/// The number that a class spells, with true as 1. Numbers too long for a double, such as some ids,
/// count as words.
std::optional<double> class_number(std::string_view name);

/// One spelling for names that differ only in letter case, character width or a final full stop.
std::string likeness(std::string_view name);

/// Drops the classes that no row of any of these has. They must share their classes.
void drop_unused_classes(std::span<Labels* const> labels);

/// Gathers a column of labels as a file spells them.
class LabelCollector {
 public:
  void add(std::string_view spelling) {
    // A column has few spellings, so the last to fall in the same slot is nearly always the one.
    std::size_t slot = spelling.size();
    for (const char letter : spelling.substr(0, 12))
      slot = 31 * slot + static_cast<unsigned char>(letter);
    std::uint32_t& id = recent_[slot % recent_.size()];
    if (id >= spellings_.size() || spellings_[id] != spelling) id = id_of(spelling);
    ids_.push_back(id);
  }
  void add(double number) {
    auto& [last, id] =
        recent_numbers_[std::bit_cast<std::uint64_t>(number) * 0x9e3779b97f4a7c15 >> 59U];
    if (id >= spellings_.size() || last != number)
      std::tie(last, id) = std::pair(number, id_of(number));
    ids_.push_back(id);
  }
  void reserve(std::size_t rows) { ids_.reserve(rows); }

  /// Adds the labels of later rows.
  void append(const LabelCollector& later);

  /// The labels, with a class for each spelling. With `decimal_comma`, a column of numbers is
  /// respelt with points.
  Labels finish(bool decimal_comma = false) &&;

 private:
  struct Number {
    double value = 0;
    std::uint32_t id = ~0U;
  };

  std::uint32_t id_of(std::string_view spelling);
  std::uint32_t id_of(double number);

  std::vector<std::uint32_t> ids_;
  std::vector<std::string> spellings_;
  std::array<std::uint32_t, 512> recent_{};
  std::array<Number, 32> recent_numbers_;
  std::unordered_map<std::string, std::uint32_t> known_;
};

/// The type of a parameter that names a class.
Type class_name();

}  // namespace askbench
