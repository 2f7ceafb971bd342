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
  /// Numbers in rising order and then words. `+1`, `1`, `1.0` and `True` are all the class "1".
  std::vector<std::string> classes;

  /// The class that a scenario names, exactly or else nearly. Refuses one that no row has.
  std::uint32_t find(const Value& name) const;
  /// The number that each class spells. One that spells none is refused at `blamed`.
  std::vector<double> numbers(const Value& blamed) const;
  Labels select(std::span<const std::uint32_t> rows) const;
  /// Switches to other classes, which include these.
  void renumber(std::vector<std::string> other_classes);
  /// The classes that occur, with their counts.
  std::string describe() const;
};

/// The classes of all these labels, in order.
std::vector<std::string> all_classes(std::span<const Labels* const> labels);

/// Drops the classes that no row of any of these has. They must share their classes.
void drop_unused_classes(std::span<Labels* const> labels);

/// Deals with classes whose names differ only in letter case, character width or a final full stop,
/// which may be one class or several. `choice` is "merge" or "keep"; without it, they are refused.
void settle_similar_classes(Labels& labels, const Value& choice);

/// Gathers a column of labels as a file spells them.
class LabelCollector {
 public:
  /// `place` is the line or row, for messages.
  void add(std::string_view spelling, std::size_t place) {
    // A column has few spellings, so the last to fall in the same slot is nearly always the one.
    std::size_t slot = spelling.size();
    for (const char letter : spelling.substr(0, 12))
      slot = 31 * slot + static_cast<unsigned char>(letter);
    std::uint32_t& id = recent_[slot % recent_.size()];
    if (id >= spellings_.size() || spellings_[id].text != spelling) id = id_of(spelling, place);
    ids_.push_back(id);
  }
  void add(double number, std::size_t place) {
    auto& [last, id] =
        recent_numbers_[std::bit_cast<std::uint64_t>(number) * 0x9e3779b97f4a7c15 >> 59U];
    if (id >= spellings_.size() || last != number)
      std::tie(last, id) = std::pair(number, id_of(number, place));
    ids_.push_back(id);
  }
  void reserve(std::size_t rows) { ids_.reserve(rows); }

  /// Adds the labels of later rows.
  void append(const LabelCollector& later);

  /// The place of the first label that is missing: empty, NaN, or a word such as NA among numbers.
  std::optional<std::size_t> first_missing() const;

  Labels finish(bool decimal_comma = false) &&;

 private:
  struct Spelling {
    std::string text;
    std::size_t first_place;
  };

  struct Number {
    double value = 0;
    std::uint32_t id = ~0U;
  };

  std::uint32_t id_of(std::string_view spelling, std::size_t place);
  std::uint32_t id_of(double number, std::size_t place);

  std::vector<std::uint32_t> ids_;
  std::vector<Spelling> spellings_;
  std::array<std::uint32_t, 512> recent_{};
  std::array<Number, 32> recent_numbers_;
  std::unordered_map<std::string, std::uint32_t> known_;
};

/// The type of a parameter that names a class.
Type class_name();

}  // namespace askbench
