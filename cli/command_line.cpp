#include <fmt/core.h>

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/value_semantic.hpp>
#include <charconv>

#include "cli/command.hpp"
#include "scenarios/build_info.hpp"
#include "sim/error.hpp"
#include "sim/math/kernels.hpp"

namespace askbench {
namespace {

namespace po = boost::program_options;

std::string overview() {
  std::string text =
      "askbench: a test bench for learners that ask\n\nUsage: askbench COMMAND ...\n\n";
  for (const Command& command : commands()) {
    text += fmt::format("  {:<13}{}\n", command.name, command.summary);
  }
  return text +
         "\n`askbench COMMAND --help` gives a command's options, and `askbench --version` the "
         "version.\n"
         "Exit status: 0 success; 1 a trial, a check or a write failed; 2 bad input.\n";
}

po::options_description options_of(const Command& command) {
  po::options_description description("Options", 100);
  for (const Option& option : command.options) {
    const std::string name(option.name);
    const std::string help(option.help);
    if (option.value.empty()) {
      description.add_options()(name.c_str(), help.c_str());
    } else {
      description.add_options()(name.c_str(),
                                po::value<std::string>()->value_name(std::string(option.value)),
                                help.c_str());
    }
  }
  description.add_options()("help,h", "show this help");
  return description;
}

/// Fills in the call's options, and returns its operands.
std::vector<std::string> parse(const Command& command, const std::vector<std::string>& arguments,
                               Call& call) {
  const po::options_description description = options_of(command);
  std::vector<std::string> operands;
  const auto style = po::command_line_style::default_style ^ po::command_line_style::allow_guessing;
  for (const po::option& given :
       po::command_line_parser(arguments).options(description).style(style).run().options) {
    const bool repeats = std::ranges::any_of(command.options, [&](const Option& option) {
      return option.repeats && option.name == given.string_key;
    });
    if (call.has(given.string_key) && !repeats) {
      throw po::error(fmt::format("option '--{}' is given twice", given.string_key));
    }
    auto& values = given.position_key >= 0 ? operands : call.options[given.string_key];
    values.insert(values.end(), given.value.begin(), given.value.end());
  }
  return operands;
}

ExitStatus invoke(const Command& command, std::vector<std::string> arguments, Call& call) {
  std::string usage = fmt::format("Usage: askbench {} {} [OPTIONS]", command.name, command.operand);
  if (!command.passes_on.empty()) {
    usage += fmt::format(" [-- {}]", command.passes_on);
    const auto dashes = std::ranges::find(arguments, "--");
    if (dashes != arguments.end()) call.passed_on.assign(dashes + 1, arguments.end());
    arguments.erase(dashes, arguments.end());
  }
  try {
    const std::vector<std::string> operands = parse(command, arguments, call);
    if (call.has("help")) {
      call.out << usage << "\n\n" << command.summary << "\n\n" << options_of(command);
      return success;
    }
    if (operands.size() > 1) throw po::error(fmt::format("unexpected argument '{}'", operands[1]));
    if (operands.empty() && !command.operand.starts_with('[')) {
      throw po::error(fmt::format("missing {}", command.operand));
    }
    if (!operands.empty()) call.operand = operands[0];
  } catch (const po::error& error) {
    throw InputError(
        fmt::format("{}\n{}; see `askbench {} --help`", error.what(), usage, command.name));
  }
  call.command = command.name;
  return command.run(call);
}

ExitStatus dispatch(const std::vector<std::string>& arguments, Call& call) {
  if (arguments.empty()) {
    call.err << overview();
    return bad_input;
  }
  const std::string& first = arguments.front();
  if (first == "--help" || first == "-h" || first == "help") {
    call.out << overview();
    return success;
  }
  if (first == "--version") {
    call.out << fmt::format("askbench {} (build {})\n", version(), build_hash());
    return success;
  }
  std::vector<std::string> known;
  for (const Command& command : commands()) {
    if (command.name == first)
      return invoke(command, {arguments.begin() + 1, arguments.end()}, call);
    known.emplace_back(command.name);
  }
  refuse_unknown({}, "command", first, known);
}

}  // namespace

std::span<const std::string> Call::all(std::string_view option) const {
  const auto found = options.find(option);
  return found == options.end() ? std::span<const std::string>{} : found->second;
}

std::string Call::text(std::string_view option, std::string_view fallback) const {
  return has(option) ? all(option).front() : std::string(fallback);
}

std::size_t Call::count(std::string_view option, std::size_t fallback, std::size_t least,
                        std::size_t most) const {
  if (!has(option)) return fallback;
  const std::string& digits = all(option).front();
  std::size_t number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (error != std::errc{} || *end != '\0' || number < least || number > most) {
    throw InputError(fmt::format("--{}: found \"{}\", expected a whole number from {} to {}",
                                 option, digits, least, most));
  }
  return number;
}

std::optional<double> Call::number(std::string_view option, const Type& type) const {
  if (!has(option)) return std::nullopt;
  const std::string& digits = all(option).front();
  double value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc{} || *end != '\0' || !type.read(value))
    throw InputError(fmt::format("--{}: found \"{}\", expected {}", option, digits, type.allowed));
  return value;
}

ExitStatus run_command_line(const std::vector<std::string>& arguments, const Registry& registry,
                            std::ostream& out, std::ostream& err,
                            std::vector<std::string> program) {
  try {
    if (const char* kernels = std::getenv("ASKBENCH_KERNELS");
        kernels != nullptr && !limit_vector_target(kernels)) {
      throw InputError(
          fmt::format("ASKBENCH_KERNELS is \"{}\", which this CPU lacks; its best is {}", kernels,
                      vector_target()));
    }
    Call call{registry, out, err, std::move(program)};
    const ExitStatus status = dispatch(arguments, call);
    if (!out.flush()) throw std::runtime_error("cannot write to standard output");
    return status;
  } catch (const InputError& error) {
    err << "askbench: " << error.what() << '\n';
    return bad_input;
  } catch (const std::exception& error) {
    err << "askbench: " << error.what() << '\n';
    return failure;
  }
}

}  // namespace askbench
