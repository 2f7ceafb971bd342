#pragma once

#include <stdexcept>

namespace askbench {

/// A fault in what the user gave. The message names the file, the line or key, what was found and
/// what is allowed.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A learner broke its protocol's rules. Only that learner's trial fails.
class IllegalMove : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Thrown through a trial by whoever follows its progress, to abandon it.
struct Interrupted {};

}  // namespace askbench
