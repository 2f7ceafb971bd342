#pragma once

// A part is an immutable file of finished trials. Its layout is described in docs/results.md.

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/engine/trial.hpp"

namespace askbench {

/// Adds a checksum to the end of some bytes.
void seal(std::string& bytes);
/// What was sealed, or nothing if it has been torn or corrupted.
std::optional<std::string_view> unsealed(std::string_view bytes);

/// One learner's trial. It refers to the bytes that it was read from.
struct PartRecord {
  /// The record with which `bytes` start; it is taken off them.
  static PartRecord take(std::string_view& bytes);

  /// The bytes of the doubles in one of its rows. A failed trial has none.
  std::string_view row(std::size_t index) const;

  std::string_view identity;
  std::size_t trial = 0;
  Status status = Status::missing;
  double seconds = 0;
  std::string_view failure{};
  std::string_view rows{};
};

/// The start of a part whose records have rows of these names.
std::string part_header(std::span<const std::string> names);
/// Takes the header off a part's bytes, and returns the names.
std::vector<std::string> take_part_header(std::string_view& bytes);

/// Appends a record. Its rows are the outcome's series, of `steps` values each, then its
/// details, and then its usage.
void append_record(std::string& bytes, std::string_view identity, std::size_t trial,
                   const Outcome& outcome, std::size_t steps, double seconds);

}  // namespace askbench
