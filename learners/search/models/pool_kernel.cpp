#include "learners/search/models/pool_kernel.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "learners/search/models/topics.hpp"
#include "sim/item.hpp"
#include "sim/math/kernels.hpp"
#include "sim/math/quantized/subspace.hpp"
#include "sim/threads/parallel.hpp"

namespace askbench {
namespace {

/// Writes an item's coordinates.
using Coordinates = std::function<void(std::size_t item, std::span<double> values)>;

/// Centres the coordinates and divides each by a power of its variance. A constant coordinate is
/// added, so that items which differ only in their distance from the centre differ in angle.
RoundedRows profiles_of(std::size_t items, std::size_t columns, double power,
                        const Coordinates& read) {
  std::vector<double> x(columns + 1);
  const auto own = std::span(x).first(columns);
  std::vector<double> centre(columns);
  double largest = 1e-300;
  for (std::size_t item = 0; item < items; ++item) {
    read(item, own);
    add_scaled(1 / static_cast<double>(items), own, centre);
    largest = std::max(largest, largest_magnitude(own));
  }
  const auto read_centred = [&](std::size_t item) {
    read(item, own);
    add_scaled(-1, centre, own);
    divide(own, largest);
  };
  std::vector<double> variances(columns);
  for (std::size_t item = 0; item < items; ++item) {
    read_centred(item);
    for (std::size_t j = 0; j < columns; ++j) variances[j] += own[j] * own[j];
  }
  divide(variances, static_cast<double>(items));
  // A column that hardly varies must not be blown up.
  const double least = 1e-3 * largest_magnitude(variances) + 1e-300;
  std::vector<double> scales(columns);
  double spread = 1e-300;
  for (std::size_t j = 0; j < columns; ++j) {
    scales[j] = std::pow(variances[j] + least, -power);
    spread += variances[j] * scales[j] * scales[j];
  }
  RoundedRows profiles(items, x.size());
  x.back() = std::sqrt(spread / static_cast<double>(columns));
  for (std::size_t item = 0; item < items; ++item) {
    read_centred(item);
    std::ranges::transform(own, scales, own.begin(), std::multiplies{});
    profiles.set(item, x);
  }
  return profiles;
}

/// Each row's coordinates along the pool's leading directions, rounded to save memory.
RoundedRows leading_coordinates(const Matrix& pool, std::size_t directions) {
  Random random(0, 0, "row order");
  std::vector<double> probe(pool.columns());
  std::ranges::generate(probe, [&] { return random.normal(); });
  RoundedRows rows(pool.rows(), pool.columns());
  std::vector<double> keys(pool.rows());
  for_each_block(pool.rows(), 128, [&](std::size_t begin, std::size_t end) {
    std::vector<double> x(pool.columns());
    for (std::size_t row = begin; row < end; ++row) {
      pool.read(row, x);
      rows.set(row, x);
      keys[row] = dot(x, probe);
    }
  });
  // The rows are sampled in an order of their own values, so that their file's does not matter.
  const std::vector<Item> all = first_items(pool.rows());
  std::vector<Item> order = all;
  std::ranges::sort(order, {}, [&](Item row) { return keys[row]; });
  const std::shared_ptr<const Matrix> borrowed(&pool, [](const Matrix*) {});
  const Subspace leading(*select_rows(borrowed, std::move(order)),
                         {.directions = directions,
                          .samples = std::min(24 * directions, pool.rows() / 4),
                          .iterations = 3});
  RoundedRows coordinates(pool.rows(), directions);
  for_each_block(pool.rows(), 128, [&](std::size_t begin, std::size_t end) {
    const std::vector<double> block =
        leading.project(rows, std::span(all).subspan(begin, end - begin));
    for (std::size_t row = begin; row < end; ++row)
      coordinates.set(row, std::span(block).subspan((row - begin) * directions, directions));
  });
  return coordinates;
}

RoundedRows dense_profiles(const Matrix& pool) {
  constexpr double power = 0.35;
  // Each direction needs 4 columns and 16 rows.
  const std::size_t supported = std::min(pool.columns() / 4, pool.rows() / 16);
  const std::size_t directions = std::min<std::size_t>(128, supported / 32 * 32);
  if (directions == 0)
    return profiles_of(pool.rows(), pool.columns(), power, std::bind_front(&Matrix::read, &pool));
  const RoundedRows coordinates = leading_coordinates(pool, directions);
  // The last direction gives its place to the constant coordinate.
  return profiles_of(pool.rows(), directions - 1, power,
                     [&](std::size_t item, std::span<double> x) {
                       const double unit = coordinates.rounding(item).unit;
                       std::ranges::transform(coordinates[item].first(x.size()), x.begin(),
                                              [=](double value) { return unit * value; });
                     });
}

/// A word that only one row has relates it to no other, and would give it an arbitrary topic.
RoundedRows topic_profiles(const SparseRows& postings, std::size_t items) {
  SparseRows shared = postings;
  for (std::size_t word = 0; word < shared.size(); ++word) {
    if (shared.values_of(word).size() == 1) shared.values[shared.starts[word]] = 0;
  }
  const std::size_t columns = shared.size();
  const auto topics =
      topic_coordinates(shared.transposed(items), columns, std::min<std::size_t>(31, columns));
  return profiles_of(items, topics->columns(), 0, std::bind_front(&Matrix::read, topics));
}

/// The weight of the profiles' kernel, where the cosine of the words has weight 1.
constexpr float topic_weight = 0.25;

}  // namespace

PoolKernel::PoolKernel(const Matrix& pool)
    : weights_(pool.rows(), 1),
      units_(pool.rows()),
      all_(first_items(pool.rows())),
      diagonal_(pool.rows(), 1) {
  if (pool.sparse() != nullptr) index_words(*pool.sparse(), pool.columns());
  profiles_ =
      pool.sparse() != nullptr ? topic_profiles(postings_, pool.rows()) : dense_profiles(pool);
  for (const Item item : all_)
    units_[item] = static_cast<float>(1 / std::sqrt(profiles_.rounding(item).square));
}

void PoolKernel::index_words(const SparseRows& rows, std::size_t columns) {
  words_ = rows;
  // A unit row's absolute values add up to the root of its effective number of words.
  std::vector<double> sums(rows.size());
  for (const Item item : all_) {
    const auto values =
        std::span(words_.values).subspan(rows.starts[item], rows.values_of(item).size());
    if (const double size = length(values); size > 0) divide(values, size);
    for (const double value : values) sums[item] += std::abs(value);
  }
  postings_ = words_.transposed(columns);
  const double enough =
      1.15 * std::reduce(sums.begin(), sums.end(), 1e-300) / static_cast<double>(sums.size());
  for (const Item item : all_) {
    weights_[item] = static_cast<float>(std::min(1.0, sums[item] / enough));
    diagonal_[item] = weights_[item] * weights_[item] * (1 + topic_weight);
  }
}

void PoolKernel::column(std::uint32_t item, std::span<float> values) const {
  std::vector<std::int32_t> products(all_.size());
  profiles_.products(all_, profiles_[item], products);
  const float unit = units_[item];
  for (std::size_t other = 0; other < values.size(); ++other) {
    const float half = (1 + unit * units_[other] * static_cast<float>(products[other])) / 2;
    values[other] = half * half * half;
  }
  if (words_.size() == 0) return;
  std::vector<double> cosines(all_.size());
  for (std::size_t i = words_.starts[item]; i < words_.starts[item + 1]; ++i)
    postings_.add_to(words_.columns[i], words_.values[i], cosines);
  const float weight = weights_[item];
  for (std::size_t other = 0; other < values.size(); ++other) {
    values[other] = weight * weights_[other] *
                    (static_cast<float>(cosines[other]) + topic_weight * values[other]);
  }
}

}  // namespace askbench
