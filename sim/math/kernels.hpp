#pragma once

// Vector loops, dispatched to the best instructions that the CPU has. A result depends
// on the values and on that choice, never on where in memory the values lie.

#include <cstdint>
#include <span>
#include <string_view>

namespace askbench {

/// The instruction set in use, such as "AVX2".
std::string_view vector_target();

/// Uses this instruction set from now on, and no better one. Returns whether the CPU has it.
bool limit_vector_target(std::string_view name);

double dot(std::span<const double> a, std::span<const double> b);

/// Summed from differences, so that a large common offset cancels exactly.
double squared_distance(std::span<const double> a, std::span<const double> b);

double manhattan_distance(std::span<const double> a, std::span<const double> b);

/// The largest absolute value, or 0 if there are no values.
double largest_magnitude(std::span<const double> x);

struct Extent {
  double low = 0;
  double high = 0;

  double width() const { return high - low; }
};

/// The least and the greatest of one or more values.
Extent extent(std::span<const double> x);

std::size_t count_below(std::span<const double> x, double cut);

/// The Euclidean length, even where its square would underflow.
double length(std::span<const double> x);

/// y += factor * x
void add_scaled(double factor, std::span<const double> x, std::span<double> y);

/// Returns `dot(a, b)`, to the last bit, and in the same pass does y += factor * x.
double dot_and_add_scaled(std::span<const double> a, std::span<const double> b, double factor,
                          std::span<const double> x, std::span<double> y);

/// x += y - shift. Lists the places at which x is then positive, and returns how many there are.
std::size_t add_and_list_positive(std::span<double> x, std::span<const double> y, double shift,
                                  std::span<std::uint32_t> places);

/// x /= divisor
void divide(std::span<double> x, double divisor);

/// (a, b) = (cosine * a + sine * b, cosine * b - sine * a)
void rotate(double cosine, double sine, std::span<double> a, std::span<double> b);

}  // namespace askbench
