#include "sim/math/bits.hpp"

#include "oracles/cover/row_masks.hpp"
#include "sim/item.hpp"
#include "tests/support/harness.hpp"

namespace askbench::test {
namespace {

TEST(Bits, AreCountedAndListed) {
  Random random(2, 0, "bits");
  const std::vector<std::uint64_t> words{0, ~0ULL, random(), 0, 1ULL << 63U, random(), 0x1fff, 1};
  std::vector<std::uint32_t> plain = first_items(64 * words.size());
  std::erase_if(plain,
                [&](std::uint32_t place) { return (words[place / 64] >> place % 64 & 1U) == 0; });
  for_each_vector_target([&] {
    std::vector<std::uint32_t> places(plain.size() + bits_overrun);
    places.resize(list_bits(words, places));
    EXPECT_EQ(places, plain);
    EXPECT_EQ(count_bits(words), plain.size());
  });
}

TEST(RowMasks, CountTheRowsOfEachMaskAtAnyDensity) {
  Random random(3, 0, "marks");
  constexpr std::size_t rows = 700;
  constexpr std::size_t words = words_for(rows);
  for (const double density : {0.002, 0.3, 1.0}) {
    std::vector<std::uint64_t> set(words);
    std::vector<std::uint32_t> plain(530);
    std::vector<std::uint64_t> masks(plain.size() * words);
    for (std::size_t row = 0; row < rows; ++row) {
      const bool chosen = random.uniform() < 0.8;
      if (chosen) set_bit(set, row);
      for (std::size_t mask = 0; mask < plain.size(); ++mask) {
        if (random.uniform() >= density) continue;
        set_bit(masks, 64 * words * mask + row);
        plain[mask] += chosen ? 1 : 0;
      }
    }
    const RowMasks marks(masks, words, rows);
    for_each_vector_target([&] { EXPECT_EQ(marks.count(set), plain); });
  }
}

}  // namespace
}  // namespace askbench::test
