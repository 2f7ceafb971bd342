#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "sim/inputs.hpp"
#include "sim/roles.hpp"

namespace askbench {

/// The answers that real workers gave, for replay.
class Crowd {
 public:
  struct Record {
    std::uint32_t worker;
    std::uint32_t label;  ///< An index into the oracle's classes.
    double seconds;
  };

  static Type type();

  /// `oracle` holds the oracle's parameters, whose data table has the rows that the items stand
  /// for.
  Crowd(const Parameters& settings, const Answers& answers, const Inputs& inputs,
        const Parameters& oracle);

  /// The records on a row of the oracle's file; there may be none.
  std::span<const Record> on(std::uint32_t row) const;
  bool timed() const { return timed_; }
  std::size_t most_records() const { return most_records_; }

 private:
  std::vector<std::vector<Record>> items_;
  std::unordered_map<std::uint32_t, std::uint32_t> item_of_row_;
  bool timed_ = false;
  std::size_t most_records_ = 0;
};

}  // namespace askbench
