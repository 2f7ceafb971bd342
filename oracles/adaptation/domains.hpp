#pragma once

// Reads the tables of `dataset-shift`, and refuses those that cannot be compared.

#include <string>
#include <vector>

#include "oracles/data/overlap.hpp"

namespace askbench {

/// The tables as they were read, linked so that `apart_from` works among them.
struct DomainTables {
  std::vector<Table> tables;  ///< The source, the target and any test table.
  /// Whether most test rows are also target rows, whose labels a learner can simply buy.
  bool transductive = false;
  std::string caveat{};
  std::vector<std::string> notes{};
};

// How the notes begin that say where `equal_rows` and `different_classes` matter.
inline constexpr std::string_view equal_rows_note = "equal rows";
inline constexpr std::string_view different_classes_note = "different classes";

/// The keys of the tables that the oracle's parameters give, in that order.
std::vector<std::string> domain_keys(const Parameters& oracle);
OverlapRules overlap_rules(const Parameters& oracle);

DomainTables read_domains(const Parameters& oracle, const Inputs& inputs);

}  // namespace askbench
