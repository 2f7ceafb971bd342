#include <benchmark/benchmark.h>

#include <numeric>

#include "sim/math/kernels.hpp"
#include "sim/math/neighbours/neighbours.hpp"
#include "sim/math/quantized/rounded_rows.hpp"
#include "sim/math/ridge/linear_scores.hpp"
#include "sim/math/ridge/ridge.hpp"
#include "sim/random.hpp"

namespace askbench {
namespace {

std::size_t argument(const benchmark::State& state, std::size_t index) {
  return static_cast<std::size_t>(state.range(index));
}

/// Gaussian rows of about unit length.
DenseMatrix gaussian(std::size_t rows, std::size_t columns) {
  Random random(1, rows, "pool");
  std::vector<double> values(rows * columns);
  for (double& value : values) value = random.normal();
  divide(values, std::sqrt(static_cast<double>(columns)));
  return {columns, std::move(values)};
}

void dot_product(benchmark::State& state) {
  const std::vector<double> x = gaussian(1, argument(state, 0)).row(0);
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(dot(x, x));
  state.SetItemsProcessed(state.iterations() * state.range(0));
}
BENCHMARK(dot_product)->Arg(20)->Arg(784);

void rounded_products(benchmark::State& state) {
  const DenseMatrix pool = gaussian(argument(state, 0), argument(state, 1));
  RoundedRows rounded(pool.rows(), pool.columns());
  std::vector<std::uint32_t> rows(pool.rows());
  std::iota(rows.begin(), rows.end(), 0);
  for (const std::uint32_t row : rows) rounded.set(row, pool.row(row));
  std::vector<std::int32_t> products(rows.size());
  for ([[maybe_unused]] auto iteration : state) rounded.products(rows, rounded[0], products);
  state.SetItemsProcessed(state.iterations() * state.range(0) * state.range(1));
}
BENCHMARK(rounded_products)->Args({256, 784})->Args({50'000, 128})->Args({50'000, 784});

/// 1,000 observations, which take the larger dimension through both forms of the factor.
void ridge_updates(benchmark::State& state) {
  const DenseMatrix pool = gaussian(1000, argument(state, 0));
  for ([[maybe_unused]] auto iteration : state) {
    Ridge ridge(pool.columns(), 1);
    for (std::size_t row = 0; row < pool.rows(); ++row) ridge.add(pool.row(row), 1);
  }
  state.SetItemsProcessed(state.iterations() * 1000);
}
BENCHMARK(ridge_updates)->Arg(20)->Arg(784)->Unit(benchmark::kMillisecond);

/// The first 200 rounds on an isotropic pool, where bounds help least.
void oful_rounds(benchmark::State& state) {
  const DenseMatrix pool = gaussian(argument(state, 0), argument(state, 1));
  const std::vector<std::uint8_t> closed(pool.rows());
  const std::vector<double> theta = gaussian(1, pool.columns()).row(0);
  linear_scores(pool, 1);  // Builds what trials share.
  for ([[maybe_unused]] auto iteration : state) {
    const auto scores = linear_scores(pool, 1);
    for (int round = 0; round < 200; ++round) {
      const std::uint32_t item = scores->best({1}, closed);
      scores->add(item, dot(pool.row(item), theta));
    }
  }
  state.SetItemsProcessed(state.iterations() * 200);
}
BENCHMARK(oful_rounds)
    ->Args({100, 20})
    ->Args({5000, 20})
    ->Args({5001, 20})
    ->Args({50'000, 784})
    ->Unit(benchmark::kMillisecond);

void neighbour_search(benchmark::State& state) {
  const DenseMatrix points = gaussian(argument(state, 0), argument(state, 1));
  for ([[maybe_unused]] auto iteration : state) {
    nearest_neighbours(points, points, 21, [](std::size_t, std::span<const Neighbour> nearest) {
      benchmark::DoNotOptimize(nearest.back());
    });
  }
  state.SetItemsProcessed(state.iterations() * state.range(0));
}
BENCHMARK(neighbour_search)
    ->Args({100'000, 2})
    ->Args({5000, 256})
    ->Unit(benchmark::kMillisecond)
    ->UseRealTime();

}  // namespace
}  // namespace askbench
