#pragma once

#include <cstdint>
#include <map>
#include <ostream>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/registry.hpp"

namespace askbench {

enum ExitStatus : std::uint8_t { success = 0, failure = 1, bad_input = 2 };

struct Option {
  std::string_view name;   ///< As Boost spells it: "output,o".
  std::string_view value;  ///< What it takes, such as "FILE"; empty for a switch.
  std::string_view help;
  bool repeats = false;
};

template <class T>
using Choices = std::vector<std::pair<std::string_view, T>>;

/// The choice that `name` names.
template <class T>
T choose(const Choices<T>& choices, std::string_view what, std::string_view name) {
  std::vector<std::string> known;
  for (const auto& [each, choice] : choices) {
    if (each == name) return choice;
    known.emplace_back(each);
  }
  refuse_unknown({}, what, name, known);
}

/// One call of a command.
struct Call {
  const Registry& registry;
  std::ostream& out;  ///< Data.
  std::ostream& err;  ///< Messages.
  std::vector<std::string> program{};
  std::string_view command{};
  std::string operand{};
  std::map<std::string, std::vector<std::string>, std::less<>> options{};

  std::vector<std::string> passed_on{};  ///< What follows `--`, for a command that passes it on.

  bool has(std::string_view option) const { return options.contains(option); }
  std::span<const std::string> all(std::string_view option) const;
  std::string text(std::string_view option, std::string_view fallback) const;
  /// The option's value, which must be a whole number within these limits.
  std::size_t count(std::string_view option, std::size_t fallback, std::size_t least,
                    std::size_t most) const;
  /// The option's value, if it is given, which must be a real number of this type.
  std::optional<double> number(std::string_view option, const Type& type) const;
  /// The choice that the option names; by default the first.
  template <class T>
  T choice(std::string_view option, const Choices<T>& choices) const {
    return choose(choices, option, text(option, choices[0].first));
  }
};

struct Command {
  std::string_view name;
  std::string_view operand;  ///< In brackets if it may be left out.
  std::string_view summary;
  std::vector<Option> options;
  ExitStatus (*run)(const Call& call);
  std::string_view passes_on{};  ///< What it takes after `--`, if anything.
};

const std::vector<Command>& commands();

/// The whole program: parses the arguments that follow its name, and runs the command. `program` is
/// how to start it again, if that is not as this executable.
ExitStatus run_command_line(const std::vector<std::string>& arguments, const Registry& registry,
                            std::ostream& out, std::ostream& err,
                            std::vector<std::string> program = {});

}  // namespace askbench
