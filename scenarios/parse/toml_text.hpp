#pragma once

// What is done to a TOML text before the parser sees it.

#include <optional>
#include <string>
#include <string_view>

namespace askbench {

/// How deep tables and lists may be nested. All that reads settings recurses on them.
inline constexpr std::size_t deepest_nesting = 64;

/// The line of the first dotted key that has more parts than that, if any. toml++ limits the depth
/// of brackets and braces, but such a key would overflow its stack.
std::optional<std::size_t> line_of_deep_key(std::string_view text);

/// The text with numbers such as `.5` and `5.`, which TOML forbids, spelt `0.5` and `5.0`.
std::string with_full_numbers(std::string_view text);

}  // namespace askbench
