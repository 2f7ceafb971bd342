#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "sim/settings/value.hpp"

namespace askbench {

/// The values of a TOML text, in the order written, each with its line and key.
Value parse_toml(std::string_view text, const Document& document);

Value read_toml(const std::filesystem::path& path);

/// The entry of a scenario that a dotted key names, such as `oracle.data.rows` or
/// `learner.oful.radius`; it is added if absent. A key that can name none is refused at `blamed`.
Value& entry_at(Value& scenario, std::string_view key, const Value& blamed);

/// Applies a command line's `KEY=VALUE`. The value is text if it is not TOML, or if the key takes
/// only text. A swept key is held at this one value.
void apply_setting(Value& scenario, std::string_view setting);

}  // namespace askbench
