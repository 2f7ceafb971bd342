#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "sim/roles.hpp"

namespace askbench {

/// Arithmetic over named numbers, such as "8 * sqrt(step * ln(oracle.arms))".
class Formula {
 public:
  /// Text that is not one formula is refused at `blamed`.
  explicit Formula(const std::string& text, const Value& blamed = {});
  Formula(const Formula&) = delete;
  Formula& operator=(const Formula&) = delete;
  ~Formula();

  /// The names that it uses.
  const std::vector<std::string>& names() const { return names_; }
  /// Their values, in the same order, to be set before each call.
  std::span<double> arguments() { return arguments_; }
  double operator()() const;

 private:
  struct Parser;

  std::unique_ptr<Parser> parser_;
  std::vector<std::string> names_;
  std::vector<double> arguments_;
};

}  // namespace askbench
