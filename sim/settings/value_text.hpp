#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "sim/settings/value.hpp"

namespace askbench {

/// A whole or real number as a double, with -0 as 0; nothing for any other value.
std::optional<double> number_in(const Value& value);

/// One line of TOML that reads back as the same value. Entries that are not given are left out.
std::string to_toml(const Value& value);

/// A table as a whole TOML document, with a section for each table in it.
std::string to_toml_document(const Value& table);

/// JSON, on one line unless indented. NaN and values that are not given become null.
std::string to_json(const Value& value, bool indented = false);

/// Text as it stands, and any other value as TOML: the form for a cell of a table.
std::string to_label(const Value& value);

/// A user's text, made fit for a message: cut short if it is long, with no control characters.
std::string printable(std::string_view text);

/// The first `most` of these names, each made printable, with commas between them.
std::string listed(std::span<const std::string> names, std::size_t most = 40);

}  // namespace askbench
