#pragma once

#include <span>
#include <string>
#include <string_view>

namespace askbench {

/// If the bytes are of a well-known format that is not read, throws a FormatError that names the
/// format and says how to convert it.
void refuse_other_format(std::string_view bytes);

/// The same for a zip file that holds these entries and no NumPy array. It always throws.
[[noreturn]] void refuse_other_zip(std::span<const std::string> entries);

}  // namespace askbench
