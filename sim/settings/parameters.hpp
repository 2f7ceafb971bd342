#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/settings/value.hpp"

namespace askbench {

struct Outline;
struct Parameter;

/// The values that a parameter may take.
struct Type {
  std::string allowed;  ///< In words, for messages and the reference.
  /// The value in its one canonical spelling, or nothing if it is not of this type.
  std::function<std::optional<Value>(const Value&)> read;
  std::shared_ptr<const std::vector<Parameter>> fields{};  ///< A table's, for the reference.
};

/// What a `[[change]]` does with an oracle's parameter.
enum class Timing : std::uint8_t {
  fixed,       ///< It shapes the set-up, which learners are shown once.
  changeable,  ///< It may be changed.
  opening,     ///< It concerns only the first round, and is unset in the later phases.
  precluding,  ///< It ties the set-up to the truth, so nothing may be changed where it is given.
};

/// Why a parameter can have no effect, given the table that it is in and the oracle; empty if it
/// can have one. The words follow "it can have no effect, as".
using IdleReason = std::function<std::string(const Value& table, const Outline& outline)>;

/// The one declaration of a setting. It drives parsing, validation, `list` and provenance.
struct Parameter {
  std::string name;
  Type type;
  std::optional<Value> fallback;  ///< The default, `types::required` or `types::unset()`.
  std::string help;
  Timing timing = Timing::fixed;
  IdleReason idle{};

  /// The same parameter, but a value other than its default is refused, for this reason, wherever
  /// `is_idle` holds.
  Parameter idle_if(std::function<bool(const Value& table, const Outline& outline)> is_idle,
                    std::string reason) const;
};

/// A table in which every declared parameter has a checked, canonical entry.
using Parameters = Value;

/// Checks a table against its declarations and fills in the defaults.
Parameters resolve(const Value& table, std::span<const Parameter> declared);

/// The same declarations, with no default and none required: those of a table that overrides
/// another.
std::vector<Parameter> overrides(std::vector<Parameter> declared);

/// A resolved table, with each entry replaced that `changes` gives.
Parameters overridden(Parameters table, const Parameters& changes);

/// Refuses a name that is not among `known`, suggesting the closest.
[[noreturn]] void refuse_unknown(const Value& where, std::string_view what, std::string_view name,
                                 std::span<const std::string> known);

namespace types {

inline constexpr std::nullopt_t required = std::nullopt;
/// The default of a parameter that may be left out, and is then not `given()`.
inline std::optional<Value> unset() { return Value{}; }

/// Numbers beyond this size are refused everywhere, so that sums of their squares stay finite.
inline constexpr double largest_real = 1e100;

Type flag();
Type whole(std::int64_t least, std::int64_t most = std::numeric_limits<std::int64_t>::max());
Type real();
Type real_from(double least);
Type real_above(double bound);
Type real_within(double least, double most);
/// A real number strictly between 0 and 1.
Type share();
/// A real number from 0 to 1.
Type chance();
Type text();
/// A file, relative to the document that names it. A leading `~` or `$NAME` is expanded.
Type path();
Type one_of(std::vector<std::string> words);
Type either(Type first, Type second);
Type list_of(Type element);
/// A list, where a single entry may stand without brackets.
Type one_or_more(Type element);
/// A table with keys of the user's choice.
Type map_of(Type element);
Type table_of(std::vector<Parameter> fields);
/// Any table, to be resolved later by whoever knows its declarations.
Type open_table();

}  // namespace types
}  // namespace askbench
