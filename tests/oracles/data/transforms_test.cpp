#include "oracles/data/transforms.hpp"

#include <cmath>

#include "tests/support/plain.hpp"
#include "tests/support/tables.hpp"

namespace askbench::test {
namespace {

using Transforms = Tables;

TEST_F(Transforms, ApplyInOrderToTheChosenRows) {
  write("x.idx", idx({4, 3}, {99, 99, 99, 0, 0, 5, 6, 8, 5, 99, 99, 99}));
  const auto after = [&](const std::string& steps) {
    return rows("path = 'x.idx'\nrows = [1, 3]\ntransform = [" + steps + "]");
  };
  EXPECT_EQ(after("'center'"), (Rows{{-3, -4, 0}, {3, 4, 0}}));
  EXPECT_EQ(after("'center', 'unit-rows'"), (Rows{{-0.6, -0.8, 0}, {0.6, 0.8, 0}}));
  EXPECT_EQ(after("'standardize'"), (Rows{{-1, -1, 0}, {1, 1, 0}}));
  EXPECT_EQ(after("'row-sum'"), (Rows{{0, 0, 1}, {6.0 / 19, 8.0 / 19, 5.0 / 19}}));
}

TEST_F(Transforms, ConstantColumnsAndZeroRowsBecomeZero) {
  const auto constant = std::make_shared<DenseMatrix>(2, std::vector(14, 0.1));
  const auto zero = std::make_shared<DenseMatrix>(2, std::vector(14, 0.0));
  const Rows zeros = rows_of(*zero);
  for (const char* step : {"center", "standardize"})
    EXPECT_EQ(rows_of(*fit_transform(step, *constant)(constant)), zeros);
  for (const char* step : {"row-sum", "unit-rows"})
    EXPECT_EQ(rows_of(*fit_transform(step, *zero)(zero)), zeros);
}

TEST_F(Transforms, TreatSparseAndDenseAlikeAndKeepSparseWhereTheyCan) {
  Random random(12, 0, "transforms");
  const auto dense = make_pool("sparse", 20, 30, random);
  const auto sparse = sparse_copy(*dense);
  for (const std::string step : {"center", "standardize", "row-sum", "unit-rows"}) {
    const auto mapped = fit_transform(step, *sparse)(sparse);
    EXPECT_EQ(mapped->sparse() != nullptr, step == "row-sum" || step == "unit-rows");
    const Rows expected = rows_of(*fit_transform(step, *dense)(dense));
    for (std::size_t row = 0; row < 20; ++row) {
      EXPECT_THAT(mapped->row(row), Pointwise(DoubleNear(1e-12), expected[row]));
    }
  }
}

TEST_F(Transforms, PcaGivesCoordinatesAlongTheAxesOfVariance) {
  // Four points about (10, 20), at 10 along (3, 4) / 5 and at 5 along (4, -3) / 5.
  write("t.csv", "16,28\n4,12\n14,17\n6,23\n");
  const Rows expected{{10, 0}, {-10, 0}, {0, 5}, {0, -5}};
  const Rows both = rows("path = 't.csv'\ntransform = [{ pca = 2 }]");
  for (std::size_t row = 0; row < 4; ++row)
    EXPECT_THAT(both[row], Pointwise(DoubleNear(1e-12), expected[row]));
  EXPECT_THAT(rows("path = 't.csv'\ntransform = [{ pca = 1 }]")[1],
              ElementsAre(DoubleNear(-10, 1e-12)));
  EXPECT_THAT(refused("path = 't.csv'\ntransform = [{ pca = 3 }]"), HasSubstr("at most 2"));
}

TEST_F(Transforms, PcaOfAWideTableFindsEveryDirectionOfARepeatedVariance) {
  // Two points on each of 40 axes: at 9 and -9 on the first five, and at 1 and -1 on the others.
  SparseRows points;
  for (std::uint32_t row = 0; row < 80; ++row) {
    points.push(row / 2, (row < 10 ? 9 : 1) * (row % 2 == 0 ? 1 : -1));
    points.end_row();
  }
  const auto wide = std::make_shared<SparseMatrix>(3000, points);
  const Rows found = rows_of(*fit_transform(Value::Table{{"pca", 5}}, *wide)(wide));
  for (std::size_t row = 0; row < 80; ++row)
    EXPECT_NEAR(std::inner_product(found[row].begin(), found[row].end(), found[row].begin(), 0.0),
                row < 10 ? 81 : 0, 1e-9);
}

TEST_F(Transforms, PcaOfAWideTableAgreesWithThatOfItsFilledColumns) {
  Random random(18, 0, "pca");
  const Value step = Value::Table{{"pca", 4}};
  // The second has less rank than the components asked for.
  for (const auto& narrow :
       {make_pool("low-rank", 40, 12, random),
        select_rows(make_pool("gaussian", 3, 12, random), {0, 1, 2, 0, 1, 2})}) {
    const Rows expected = rows_of(*fit_transform(step, *narrow)(narrow));
    const auto sparse = std::make_shared<SparseMatrix>(3000, *sparse_copy(*narrow)->sparse());
    const std::shared_ptr<const Matrix> dense =
        stack(sparse, select_rows(make_pool("gaussian", 1, 3000, random), {}));
    for (const auto& wide : {std::shared_ptr<const Matrix>(sparse), dense}) {
      const Rows found = rows_of(*fit_transform(step, *wide)(wide));
      for (std::size_t row = 0; row < found.size(); ++row)
        EXPECT_THAT(found[row], Pointwise(DoubleNear(1e-8), expected[row]));
    }
  }
}

}  // namespace
}  // namespace askbench::test
