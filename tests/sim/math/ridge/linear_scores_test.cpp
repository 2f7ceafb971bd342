#include <algorithm>

#include "sim/math/kernels.hpp"
#include "sim/math/largest_product.hpp"
#include "sim/math/ridge/best_row.hpp"
#include "sim/threads/cohort.hpp"
#include "sim/threads/parallel.hpp"
#include "tests/support/harness.hpp"
#include "tests/support/plain.hpp"

namespace askbench::test {
namespace {

struct Method {
  std::string name;
  std::unique_ptr<LinearScores> (*make)(const Matrix&, double, TieOrder);
};

std::vector<Method> methods() {
  return {{"whitened", whitened_scores}, {"screened", screened_scores}, {"sparse", sparse_scores}};
}

constexpr TieOrder shuffled(12);

struct Game {
  std::size_t rounds;
  double radius;
  bool repeats;
};

/// A ridge of the data's own scale, so that every kind of pool poses a real problem.
double ridge_for(const std::string& kind) {
  if (kind == "tiny") return 1e-120;
  return kind == "huge" ? 1e120 : 0.7;
}

/// Plays a game with noisy signs as rewards. Before each play, `check` is given the pick and what
/// is closed; after it, `learn` is given the row and its reward.
template <class Check, class Learn>
void play(LinearScores& scores, const Matrix& pool, Game game, const Check& check,
          const Learn& learn) {
  Random random(4, 0, "rewards");
  std::vector<std::uint8_t> closed(pool.rows());
  for (std::size_t round = 0; round < game.rounds && !::testing::Test::HasFailure(); ++round) {
    const double radius = game.radius * (1 + 0.01 * static_cast<double>(round % 50));
    const Bonus bonus = round / 7 % 3 == 2 ? Bonus{.quadratic = radius} : Bonus{.linear = radius};
    const std::uint32_t pick = scores.best(bonus, closed);
    ASSERT_EQ(closed.at(pick), 0);
    check(pick, bonus, closed);
    const std::vector<double> x = pool.row(pick);
    const double reward = (x[0] > x.back() ? 1 : -1) + 0.3 * random.normal();
    scores.add(pick, reward);
    learn(x, reward);
    closed[pick] = game.repeats ? 0 : 1;
  }
}

void check_against_plain(const Method& method, const Matrix& pool, double ridge, Game game) {
  const auto scores = method.make(pool, ridge, shuffled);
  PlainRidge plain(pool.columns(), ridge);
  const auto check = [&](std::uint32_t pick, Bonus bonus, std::span<const std::uint8_t> closed) {
    const Prediction picked = plain.predict(pool.row(pick));
    const double tolerance = 1e-7 * (1 + picked.width);
    EXPECT_NEAR(scores->predict(pick).mean, picked.mean, tolerance);
    EXPECT_NEAR(scores->predict(pick).width, picked.width, tolerance);
    EXPECT_NEAR(scores->log_det(), plain.log_det(), 1e-6);
    for (std::uint32_t item = 0; item < pool.rows(); ++item) {
      if (closed[item] != 0) continue;
      const Prediction rival = plain.predict(pool.row(item));
      ASSERT_LE(rival.mean + bonus(rival.width), picked.mean + bonus(picked.width) + tolerance);
      ASSERT_FALSE(shuffled.before(item, pick) && pool.row(item) == pool.row(pick))
          << "a tie must go by the tie order";
    }
  };
  play(*scores, pool, game, check, [&](const auto& x, double reward) { plain.add(x, reward); });
}

class EachKindOfPool : public ::testing::TestWithParam<std::string> {};

TEST_P(EachKindOfPool, EveryMethodPicksWhatPlainOfulPicks) {
  Random random(5, 0, GetParam());
  const auto pool = sparse_copy(*make_pool(GetParam(), 37, 11, random));
  for_each_vector_target([&] {
    for (const Method& method : methods()) {
      SCOPED_TRACE(method.name);
      for (const Game game : {Game{37, 0.5, false}, {20, 0, false}, {100, 0.2, true}}) {
        check_against_plain(method, *pool, ridge_for(GetParam()), game);
      }
    }
  });
}

/// The pick must be the one that scoring every row exactly gives.
void check_screening(const Matrix& pool, double ridge, Game game, std::size_t window = 1000) {
  const auto scores = screened_scores(pool, ridge, shuffled);
  std::vector<Observation> kept;
  const auto check = [&](std::uint32_t pick, Bonus bonus, std::span<const std::uint8_t> closed) {
    BestRow best(shuffled, scores->ridge().mean_scale());
    for (std::uint32_t item = 0; item < pool.rows(); ++item) {
      const Prediction exact = scores->predict(item);
      if (closed[item] == 0) best.offer(item, exact.mean + bonus(exact.width));
    }
    ASSERT_EQ(pick, best.winner());
    kept.push_back({pick});
  };
  play(*scores, pool, game, check, [&](const auto&, double reward) {
    kept.back().reward = reward;
    if (kept.size() <= window) return;
    ASSERT_TRUE(scores->forget(kept.front().item, std::span(kept).subspan(1)));
    kept.erase(kept.begin());
  });
}

TEST_P(EachKindOfPool, ScreeningNeverRulesOutTheWinner) {
  Random random(6, 0, GetParam());
  const auto wide = make_pool(GetParam(), 523, 129, random);  // Large enough to have projections.
  for_each_vector_target([&] { check_screening(*wide, ridge_for(GetParam()), {12, 0.3, false}); });
  check_screening(*wide, ridge_for(GetParam()), {110, 1, false});
  check_screening(*wide, 1, {10, 1, false});  // Scores beyond the range of floats, for some kinds.
  check_screening(*wide, ridge_for(GetParam()), {30, 0, false});
  // Long enough for every ring of remembered values to wrap.
  check_screening(*make_pool(GetParam(), 300, 6, random), ridge_for(GetParam()), {700, 2, true});
}

TEST_P(EachKindOfPool, NorDoesItWhileItForgets) {
  Random random(6, 0, GetParam());
  check_screening(*make_pool(GetParam(), 523, 129, random), ridge_for(GetParam()), {50, 1, false},
                  9);
  for (const std::size_t window : {1, 4, 30})
    check_screening(*make_pool(GetParam(), 300, 6, random), ridge_for(GetParam()), {150, 2, true},
                    window);
}

TEST(LinearScores, ScreeningFindsNewFavouritesInALargePool) {
  Random random(7, 0, "large");
  check_screening(*make_pool("low-rank", 2500, 130, random), 0.05, {70, 1, false});
}

void check_cohorts(const Matrix& pool) {
  std::vector<std::vector<std::uint32_t>> picks(10);
  bool shared = false;
  const auto trial = [&](std::size_t index) {
    const auto note = [&](std::uint32_t pick, Bonus, const auto&) { picks[index].push_back(pick); };
    const auto scores = linear_scores(pool, 100);
    scores->add(static_cast<std::uint32_t>(index), 1);
    play(*scores, pool, {8, 0.5, false}, note, [](const auto&, double) {});
    shared = shared || is_guest_thread();
  };
  for (std::size_t index = 0; index < picks.size(); ++index) trial(index);
  const auto alone = picks;
  for (const std::size_t members : {3, 10}) {
    for (auto& each : std::span(picks).first(members)) each.clear();
    with_threads(1, [&] { for_each_job(members, trial); });
    EXPECT_EQ(picks, alone);
    EXPECT_TRUE(std::exchange(shared, false));
  }
}

TEST(LinearScores, ACohortPicksWhatEachMemberWouldAlone) {
  Random random(7, 0, "cohort");  // These pools are just large enough to be shared.
  check_cohorts(*make_pool("gaussian", 7000, 128, random));
  check_cohorts(*sparse_copy(*make_pool("gaussian", 1800, 100, random)));
}

TEST_P(EachKindOfPool, TheLargestProductIsThePlainOne) {
  Random random(19, 0, GetParam());
  // One pool is screened, one read by column, and one by row.
  for (const auto& [rows, columns] : {std::pair{1200, 90}, {101, 7}, {20, 90}}) {
    const auto pool = make_pool(GetParam(), rows, columns, random);
    LargestProduct largest(pool, shuffled);
    std::vector<std::uint8_t> closed(pool->rows());
    for (int round = 0; round < 10; ++round) {
      const std::vector<double> theta = make_pool("lattice", 1, columns, random)->row(0);
      std::vector<double> products(pool->rows());
      for (std::size_t item = 0; item < products.size(); ++item)
        products[item] = dot(pool->row(item), theta);
      const std::uint32_t item = largest.find(theta, closed);
      ASSERT_EQ(item, best_open(products, closed, shuffled));
      closed[item] = 1;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(LinearScores, EachKindOfPool, ::testing::ValuesIn(pool_kinds()),
                         [](const auto& kind) {
                           return kind.param == "low-rank" ? "low_rank" : kind.param;
                         });

TEST(LinearScores, AColumnOfTimestampsLeavesThePicksRight) {
  Random random(10, 0, "timestamps");
  for (const double now : {1.7e3, 1.7e6, 1.7e9, 1.7e12, 1.7e15, 1.7e18}) {
    for (const std::size_t column : {0, 3, 5}) {
      std::vector<double> values(std::size_t{100} * 6);
      for (std::size_t i = 0; i < values.size(); ++i)
        values[i] = i % 6 == column ? now * (1 + 0.01 * random.uniform()) : random.normal();
      const DenseMatrix pool(6, values);
      check_against_plain({"chosen", linear_scores}, pool, 1, {80, 0.5, false});
      check_against_plain({"chosen", linear_scores}, *sparse_copy(pool), 1, {80, 0.5, false});
    }
  }
}

TEST(LinearScores, RowsThatNoMethodScoresAccuratelyAreAnError) {
  std::vector<double> x(9000);
  x[0] = 1.7e15;
  const DenseMatrix pool(x.size(), x);
  EXPECT_THROW(linear_scores(pool, 1)->add(0, 1), std::overflow_error);
}

TEST(BestRow, ChoosesAmongThoseThatTieWithTheTopInAnyOrderOfOffer) {
  // Row 0 ties with row 1, but not with the top.
  const std::array scores{1 - 1.5e-13, 1 - 0.8e-13, 1.0, 1.0, 0.5};
  std::array<std::uint32_t, 5> rows{0, 1, 2, 3, 4};
  for (bool more = true; more; more = std::ranges::next_permutation(rows).found) {
    BestRow best({}, 0);
    for (const std::uint32_t row : rows) best.offer(row, scores.at(row));
    ASSERT_EQ(best.winner(), 1);
  }
}

TEST(LinearScores, MeansThatCancelToZeroTie) {
  // The estimate is a multiple of the first row, to which the others are orthogonal.
  std::vector<double> values{3, 7, 11};
  for (double k = 0; values.size() < 60; ++k) values.insert(values.end(), {7 * k - 11, -3 * k, 3});
  const auto pool = sparse_copy(DenseMatrix(3, values));
  std::vector<std::uint8_t> closed(pool->rows());
  closed[0] = 1;
  for (const Method& method : methods()) {
    const auto scores = method.make(*pool, 1, shuffled);
    scores->add(0, 1);
    EXPECT_EQ(scores->best({}, closed),
              best_open(std::vector<int>(closed.size()), closed, shuffled))
        << method.name;
  }
}

TEST(LinearScores, WidthsSurviveWhereUpdatingAnInverseGivesZero) {
  const auto pool = sparse_copy(DenseMatrix(2, {1e8, 1e8}));
  for (const Method& method : methods()) {
    const auto scores = method.make(*pool, 1, {});
    for (int i = 0; i < 999; ++i) scores->add(0, 1);
    EXPECT_NEAR(std::pow(scores->predict(0).width, 2), 1.0 / 999, 1e-9) << method.name;
  }
}

TEST(LinearScores, ManyObservationsAtOnceGiveThePlainScores) {
  Random random(9, 0, "many");
  const auto pool = sparse_copy(*make_pool("sparse", 50, 20, random));
  for (const Method& method : methods()) {
    const auto scores = method.make(*pool, 1, {});
    PlainRidge plain(pool->columns(), 1);
    for (const int count : {2, 31, 70}) {
      for (int i = 0; i < count; ++i) {
        const auto item = static_cast<std::uint32_t>(random.below(pool->rows()));
        scores->add(item, item % 3);
        plain.add(pool->row(item), item % 3);
      }
      double top = -HUGE_VAL;
      for (std::uint32_t item = 0; item < pool->rows(); ++item) {
        const auto [mean, width] = plain.predict(pool->row(item));
        ASSERT_NEAR(scores->predict(item).width, width, 1e-9) << method.name;
        top = std::max(top, mean + width);
      }
      const auto [mean, width] =
          scores->predict(scores->best({1}, std::vector<std::uint8_t>(pool->rows())));
      ASSERT_NEAR(mean + width, top, 1e-9) << method.name;
    }
  }
}

TEST(LinearScores, ArmsWithEqualHistoriesTie) {
  const auto pool = sparse_copy(DenseMatrix(3, {1, 0, 0, 0, 1, 0, 0, 0, 1}));
  for (const Method& method : methods()) {
    const auto scores = method.make(*pool, 1, {});
    for (std::uint32_t round = 0; round < 60; ++round) {
      ASSERT_EQ(scores->best({1}, std::vector<std::uint8_t>(3)), round % 3) << method.name;
      scores->add(round % 3, 0);
    }
  }
}

}  // namespace
}  // namespace askbench::test
