#pragma once

#include <cstdint>
#include <span>

namespace askbench {

/// The whole-number product of `other` with each listed row of `values`. Rows start `pitch` apart
/// in aligned memory. That and the length of `other` are multiples of 32. No partial sum may leave
/// 32 bits.
void listed_products(std::span<const std::int16_t> values, std::size_t pitch,
                     std::span<const std::uint32_t> rows, std::span<const std::int16_t> other,
                     std::span<std::int32_t> products);
void listed_products(std::span<const std::int8_t> values, std::size_t pitch,
                     std::span<const std::uint32_t> rows, std::span<const std::int16_t> other,
                     std::span<std::int32_t> products);

}  // namespace askbench
