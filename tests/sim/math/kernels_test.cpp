#include "sim/math/kernels.hpp"

#include <numeric>

#include "sim/item.hpp"
#include "sim/math/quantized/shared_products.hpp"
#include "sim/math/quantized/sketch.hpp"
#include "sim/math/ridge/sparse_products.hpp"
#include "tests/support/harness.hpp"
#include "tests/support/plain.hpp"

namespace askbench::test {
namespace {

double plain_dot(std::span<const double> a, std::span<const double> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// Small whole numbers, on which every order of summing is exact.
void check_kernels(std::size_t size, Random& random) {
  const auto pool = make_pool("lattice", 2, size, random);
  const std::vector<double> a = pool->row(0);
  const std::vector<double> b = pool->row(1);
  EXPECT_EQ(dot(a, b), plain_dot(a, b));
  EXPECT_EQ(squared_distance(a, b), plain_dot(a, a) - 2 * plain_dot(a, b) + plain_dot(b, b));
  EXPECT_EQ(largest_magnitude(a), std::max(std::ranges::max(a), -std::ranges::min(a)));
  EXPECT_EQ(extent(a).low, std::ranges::min(a));
  EXPECT_EQ(extent(a).high, std::ranges::max(a));
  EXPECT_EQ(count_below(a, 1), std::ranges::count_if(a, [](double value) { return value < 1; }));
  std::vector<double> sums = a;
  std::vector<std::uint32_t> places(size);
  places.resize(add_and_list_positive(sums, b, 1, places));
  for (std::uint32_t i = 0; i < size; ++i) {
    EXPECT_EQ(sums[i], a[i] + b[i] - 1);
    EXPECT_EQ(std::ranges::binary_search(places, i), sums[i] > 0);
  }
  std::vector<double> x = a;
  std::vector<double> y = b;
  rotate(2, 3, x, y);
  add_scaled(2, a, y);
  EXPECT_EQ(dot_and_add_scaled(a, b, 3, a, y), plain_dot(a, b));
  divide(x, 7);
  for (std::size_t i = 0; i < size; ++i) {
    EXPECT_EQ(x[i], (2 * a[i] + 3 * b[i]) / 7);
    EXPECT_EQ(y[i], 2 * b[i] + 2 * a[i]);
  }
}

TEST(Kernels, AgreeWithPlainLoopsAtEveryLength) {
  for_each_vector_target([] {
    Random random(1, 0, "kernels");
    for (std::size_t size = 1; size < 80; ++size) check_kernels(size, random);
  });
}

TEST(Kernels, LengthSurvivesSquaresOutOfRange) {
  EXPECT_DOUBLE_EQ(length(std::vector{3e-200, 4e-200}), 5e-200);
  EXPECT_DOUBLE_EQ(length(std::vector{3e200, -4e200}), 5e200);
  EXPECT_EQ(length(std::vector{0.0, 0.0}), 0);
}

void check_products(const Matrix& pool) {
  RoundedRows rounded(pool.rows(), pool.columns());
  std::vector<std::uint32_t> all(pool.rows());
  std::iota(all.begin(), all.end(), 0);
  for (const std::uint32_t row : all) rounded.set(row, pool.row(row));
  std::vector<std::int32_t> products(all.size());
  for (const std::uint32_t row : all) {
    rounded.products(all, rounded[row], products);
    for (const std::uint32_t other : all) {
      const Rounding& x = rounded.rounding(row);
      const Rounding& y = rounded.rounding(other);
      ASSERT_NEAR(x.unit * y.unit * products[other], plain_dot(pool.row(row), pool.row(other)),
                  product_error(x, y));
      ASSERT_LE(product_error(x, y), 1e-3 * x.length * y.length);
    }
  }
}

TEST(RoundedRows, ProductsLieWithinTheirTightErrorBound) {
  for_each_vector_target([] {
    Random random(2, 0, "rounded");
    for (const std::string& kind : pool_kinds()) {
      SCOPED_TRACE(kind);
      for (const std::size_t columns : {1, 31, 32, 300})
        check_products(*make_pool(kind, 9, columns, random));
    }
  });
}

TEST(InterleavedRows, GivesTheProductsOfItsRows) {
  for_each_vector_target([] {
    Random random(2, 0, "panel");
    for (const std::size_t columns : {1, 33, 130}) {
      const auto pool = make_pool("uneven", 21, columns, random);
      RoundedRows rows(pool->rows(), columns);
      const std::vector<Item> all = first_items(pool->rows());
      for (const Item row : all) rows.set(row, pool->row(row));
      std::vector<InterleavedRows::Products> products;
      InterleavedRows(rows, std::span(all).first(13)).products(rows, all, products);
      for (const Item row : all) {
        for (std::size_t lane = 0; lane < InterleavedRows::size; ++lane) {
          ASSERT_EQ(products[row][lane],
                    lane < 13 ? std::inner_product(rows[row].begin(), rows[row].end(),
                                                   rows[lane].begin(), 0)
                              : 0);
        }
      }
    }
  });
}

TEST(ListedProducts, OfBytesAreThePlainOnes) {
  for_each_vector_target([] {
    Random random(2, 0, "bytes");
    for (const std::size_t columns : {32, 96, 128}) {
      Buffer<std::int8_t> rows(3 * columns);
      Buffer<std::int16_t> other(columns);
      for (auto& value : rows.span()) value = static_cast<std::int8_t>(random());
      for (auto& value : other.span()) value = static_cast<std::int16_t>(random());
      const std::vector<Item> listed{2, 0, 2};
      std::vector<std::int32_t> products(3);
      listed_products(rows.span(), columns, listed, other.span(), products);
      for (std::size_t i = 0; i < listed.size(); ++i) {
        EXPECT_EQ(products[i], std::inner_product(other.span().begin(), other.span().end(),
                                                  &rows.span()[listed[i] * columns], 0));
      }
    }
  });
}

TEST(SharedProducts, AreThePlainOnesForFewVectorsAndForMany) {
  Random random(2, 0, "shared");
  const auto pool = make_pool("uneven", 21, 96, random);
  RoundedRows rows(pool->rows(), pool->columns());
  const std::vector<Item> all = first_items(pool->rows());
  for (const Item row : all) rows.set(row, pool->row(row));
  Buffer<std::int8_t> bytes(pool->rows() * pool->columns());
  for (auto& value : bytes.span()) value = static_cast<std::int8_t>(random());
  for_each_vector_target([&] {
    SharedProducts shared(rows.stride());
    for (std::size_t count = 1; count <= InterleavedRows::size; ++count) {
      shared.add(rows, count - 1);
      std::vector<SharedProducts::Column> wide(count);
      std::vector<SharedProducts::Column> narrow(count);
      shared.multiply(rows.values(), rows.pitch(), all, wide);
      shared.multiply(bytes.span(), all.size(), narrow);
      for (std::size_t i = 0; i < count * all.size(); ++i) {
        const auto [lane, row] = std::pair(i % count, i / count);
        const auto x = rows[lane];
        ASSERT_EQ(wide[lane][row], std::inner_product(x.begin(), x.end(), rows[row].begin(), 0));
        ASSERT_EQ(narrow[lane][row],
                  std::inner_product(x.begin(), x.end(), &bytes.span()[row * x.size()], 0));
      }
    }
  });
}

TEST(SparseProducts, HaveTheBitsOfThePlainOnes) {
  Random random(2, 0, "sparse");
  const auto pool = sparse_copy(*make_pool("sparse", 200, 100, random));
  std::vector<std::vector<double>> factors(32);
  for (auto& factor : factors) factor = make_pool("gaussian", 1, 100, random)->row(0);
  for_each_vector_target([&] {
    for (const int count : {1, 2, 3, 6, 16, 18, 32}) {
      const std::vector<std::span<const double>> vectors(factors.begin(), factors.begin() + count);
      std::size_t seen = 0;
      sparse_products(*pool->sparse(), vectors, [&](std::size_t first, const ProductBlock& block) {
        EXPECT_EQ(first, std::exchange(seen, seen + block.rows));
        for (std::size_t i = 0; i < block.rows * vectors.size(); ++i) {
          const auto [row, lane] = std::pair(i % block.rows, i / block.rows);
          ASSERT_EQ(block(row, lane), pool->sparse()->dot(first + row, vectors[lane]));
        }
      });
      EXPECT_EQ(seen, pool->rows());
    }
  });
}

TEST(RoundedRows, TheWidestRowDoesNotOverflow) {
  // Every value rounds up by almost a half, the worst case for the length.
  const std::vector<double> ones(RoundedRows::most_columns - 194'000, 1);
  RoundedRows rounded(1, ones.size());
  rounded.set(0, ones);
  std::vector<std::int32_t> square(1);
  rounded.products(std::vector{0U}, rounded[0], square);
  const Rounding& x = rounded.rounding(0);
  EXPECT_NEAR(x.unit * x.unit * square[0], static_cast<double>(ones.size()), product_error(x, x));
}

TEST(Sketch, BoundsEachRowsProjectionAndResidual) {
  Random random(3, 0, "sketch");
  for (const std::string& kind : pool_kinds()) {
    SCOPED_TRACE(kind);
    const auto pool = make_pool(kind, 520, 130, random);
    const Basis basis(*pool);
    ASSERT_EQ(basis.size(), 32);
    const Sketch sketch(*pool, basis);
    for (std::size_t row = 0; row < pool->rows(); ++row) {
      const std::vector<double> x = pool->row(row);
      std::vector<double> projection(basis.size());
      basis.project(x, projection);
      ASSERT_LE(std::sqrt(std::max(0.0, dot(x, x) - dot(projection, projection))),
                sketch.residual_lengths[row]);
      for (std::size_t j = 0; j < projection.size(); ++j) {
        projection[j] -= sketch.projections.rounding(row).unit * sketch.projections[row][j];
      }
      ASSERT_LE(length(projection), sketch.projection_errors[row]);
    }
  }
}

}  // namespace
}  // namespace askbench::test
