#pragma once

#include <vector>

#include "sim/protocols/adaptation/geometry.hpp"

namespace askbench {

/// How many of k labels each target point's neighbourhood lacks before any is bought.
std::vector<std::uint32_t> deficits_of(const Geometry& geometry, std::size_t k,
                                       std::size_t k_prime);

/// The points that lack any.
std::vector<Item> safe_set(std::span<const std::uint32_t> deficits);

/// EMMA. While a deficit remains, takes the candidate x with the largest deficit(x) plus the number
/// of other points that have a deficit and x in their neighbourhood; ties go to the lowest id.
/// Every point with a deficit must be a candidate. The time is linear, but for sorting.
std::vector<Item> greedy_multiset_cover(const Geometry::Neighbourhoods& neighbourhoods,
                                        std::uint32_t sources, std::vector<std::uint32_t> deficits,
                                        std::span<const Item> candidates);

}  // namespace askbench
