#include <algorithm>
#include <cmath>
#include <numeric>

#include "sim/protocols/search.hpp"
#include "tests/support/plain.hpp"
#include "tests/support/workbench.hpp"

namespace askbench::test {
namespace {

/// A pool, what is known of it, and each learner's value of an item from its definition.
class PlainPool {
 public:
  PlainPool(const Matrix& pool, TieOrder ties)
      : pool_(pool), labels_(pool.rows()), neighbours_(pool.rows()) {
    for (Item item = 0; item < pool.rows(); ++item) {
      neighbours_[item] = plain_neighbours(pool, pool.row(item));
      std::ranges::sort(neighbours_[item], NearerFirst{ties});
      std::erase_if(neighbours_[item], [&](const Neighbour& each) { return each.id == item; });
    }
  }

  void label(Item item, int sign) { labels_[item] = sign; }

  double nearness(Item item) const {
    return -std::ranges::find(neighbours_[item], 1, [&](const Neighbour& each) {
              return labels_[each.id];
            })->distance;
  }

  double chance(Item item) const {
    double positive = 0.1;
    double labelled = 1;
    for (const Neighbour& each : std::span(neighbours_[item]).first(5)) {
      positive += labels_[each.id] > 0 ? 1 : 0;
      labelled += labels_[each.id] != 0 ? 1 : 0;
    }
    return positive / labelled;
  }

  double ens(Item item, std::size_t left) {
    const double p = chance(item);
    double value = p;
    for (const int sign : {1, -1}) {
      labels_[item] = sign;
      std::vector<double> chances;
      for (Item other = 0; other < pool_.rows(); ++other) {
        if (labels_[other] == 0) chances.push_back(chance(other));
      }
      std::ranges::sort(chances, std::greater{});
      chances.resize(left);
      value += (sign > 0 ? p : 1 - p) * std::accumulate(chances.begin(), chances.end(), 0.0);
    }
    labels_[item] = 0;
    return value;
  }

 private:
  const Matrix& pool_;
  std::vector<int> labels_;
  std::vector<std::vector<Neighbour>> neighbours_;
};

using Worth = std::function<double(PlainPool&, Item, std::size_t left)>;

void check_picks(const char* type, const char* keys, const Search::Arms& pool, TieOrder ties,
                 const Worth& worth) {
  constexpr std::size_t horizon = 25;
  const Search::Setup setup{
      .features = pool, .repeats = false, .start = {{7, 1}}, .rewards = {.threshold = 0}};
  Workbench bench;
  const auto learner = bench.learner<Search>(type, keys, setup, horizon, ties);
  PlainPool plain(*pool, ties);
  plain.label(7, 1);
  std::vector<std::uint8_t> closed(pool->rows());
  closed[7] = 1;
  for (Ticket t = 0; t < horizon; ++t) {
    std::vector<double> values(closed.size(), -HUGE_VAL);
    for (Item item = 0; item < closed.size(); ++item) {
      if (closed[item] == 0) values[item] = worth(plain, item, horizon - 1 - t);
    }
    const Item item = std::get<Item>(learner->act({pool, closed}));
    const Item best = std::ranges::min(first_items(values.size()), {}, [&](Item each) {
      return std::pair(-values[each], ties.rank(each));
    });
    ASSERT_EQ(item, best) << type << " in round " << t;
    const int sign = pool->row(item)[0] > 0 ? 1 : -1;
    learner->observe(t, item, {1.0 * sign});
    plain.label(item, sign);
    closed[item] = 1;
  }
}

TEST(PoolLearners, PickWhatTheirDefinitionsPick) {
  Random random(22, 0, "pools");
  for (const char* kind : {"gaussian", "duplicates", "lattice"}) {
    for (const auto& [rows, ties] :
         {std::pair{26U, TieOrder(1)}, {90U, TieOrder(2)}, {70U, TieOrder()}}) {
      SCOPED_TRACE(kind);
      const auto pool = make_pool(kind, rows, 3, random);
      check_picks("nearest-adaptive", "", pool, ties,
                  [](PlainPool& plain, Item item, std::size_t) { return plain.nearness(item); });
      check_picks("knn-search", "k = 5", pool, ties,
                  [](PlainPool& plain, Item item, std::size_t) { return plain.chance(item); });
      check_picks("ens", "k = 5", pool, ties, &PlainPool::ens);
    }
  }
}

}  // namespace
}  // namespace askbench::test
