// An oracle may change its features without having declared that it would.

#include "sim/protocols/search.hpp"
#include "tests/support/plain.hpp"
#include "tests/support/workbench.hpp"

namespace askbench::test {
namespace {

/// The first features return for a while, and each answer comes two rounds late.
std::vector<Item> picks_as_features_change(const char* type, const std::string& keys,
                                           std::size_t rows, bool declared) {
  Random random(1, 0, "arms");
  const Search::Arms first = make_pool("gaussian", rows, 4, random);
  const Search::Arms second = make_pool("gaussian", rows, 4, random);
  const Search::Setup setup{.features = first,
                            .extremes = declared ? first : nullptr,
                            .rewards = {.noise_bound = 0.2, .theta_bound = 1}};
  Workbench bench;
  const auto learner = bench.learner<Search>(type, keys, setup);
  const std::vector<std::uint8_t> closed(rows);
  const auto arms_in = [&](Ticket round) { return round / 8 % 2 == 0 ? first : second; };
  std::vector<Item> played;
  for (Ticket round = 0; round < 30; ++round) {
    played.push_back(std::get<Item>(learner->act({arms_in(round), closed})));
    if (round < 2) continue;
    const Ticket ticket = round - 2;
    const Search::Arms arms = arms_in(ticket);
    learner->observe(ticket, played[ticket],
                     {.reward = arms->row(played[ticket])[0] + 0.2 * random.normal(),
                      .marks = {static_cast<std::uint32_t>(ticket / 10)},
                      .arms = declared || arms != first ? arms : nullptr});
  }
  return played;
}

TEST(UndeclaredChanges, AreFollowedAsDeclaredOnesAre) {
  const std::vector<std::pair<const char*, std::string>> learners{
      {"oful", ""},           {"oful", "switch_after = 1"},
      {"qoful", ""},          {"greedy", ""},
      {"epsilon-greedy", ""}, {"explore-then-commit", "rounds = 12"},
      {"gloc", ""},           {"linear-thompson", "radius = 0"},
      {"ff-oful", ""},        {"sliding-window-oful", "window = 5"},
      {"soft-ff-oful", ""}};
  for (const auto& [type, keys] : learners) {
    EXPECT_EQ(picks_as_features_change(type, keys, 20, false),
              picks_as_features_change(type, keys, 20, true))
        << type << ' ' << keys;
  }
  for (const char* type : {"oful", "sliding-window-oful"}) {  // On a pool that is screened.
    EXPECT_EQ(picks_as_features_change(type, "", 25'001, false),
              picks_as_features_change(type, "", 25'001, true));
  }
}

}  // namespace
}  // namespace askbench::test
