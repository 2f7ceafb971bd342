#include "sim/random.hpp"

#include <xxhash.h>

#include <algorithm>
#include <boost/random/exponential_distribution.hpp>
#include <boost/random/normal_distribution.hpp>
#include <boost/random/uniform_01.hpp>
#include <boost/random/uniform_int_distribution.hpp>

namespace askbench {

Random::Random(std::uint64_t seed, std::uint64_t trial, std::string_view role)
    : key_{seed, XXH64(role.data(), role.size(), 0)}, trial_(trial) {}

Random Random::fork(std::uint64_t first, std::uint64_t second) const {
  Random forked;
  forked.key_ = key_;
  // The counter has room for one branch, so a fork of a fork keeps its parent's in the key.
  if (branch_ != decltype(branch_){})
    forked.key_[1] = XXH64(branch_.data(), sizeof branch_, key_[1]);
  forked.trial_ = trial_;
  forked.branch_ = {first + 1, second};
  return forked;
}

double Random::uniform() { return boost::random::uniform_01<double>{}(*this); }

double Random::normal() { return boost::random::normal_distribution<double>{}(*this); }

double Random::exponential() { return boost::random::exponential_distribution<double>{}(*this); }

std::size_t Random::below(std::size_t count) {
  return boost::random::uniform_int_distribution<std::size_t>{0, count - 1}(*this);
}

std::size_t Random::weighted(std::span<const double> chances) {
  double rest = uniform();
  for (std::size_t i = 0; i < chances.size(); ++i) {
    rest -= chances[i];
    if (rest < 0) return i;
  }
  // What rounding leaves over goes to an index that surely has weight.
  return static_cast<std::size_t>(std::ranges::max_element(chances) - chances.begin());
}

// Philox 4x64-10 (Salmon, Moraes, Dror and Shaw, SC 2011).
void Random::refill() {
  std::array<std::uint64_t, 4> words{blocks_++, trial_, branch_[0], branch_[1]};
  std::array key = key_;
  const auto high = [](__uint128_t product) { return static_cast<std::uint64_t>(product >> 64U); };
  for (int round = 0; round < 10; ++round) {
    const __uint128_t first = __uint128_t{0xD2E7470EE14C6C93} * words[0];
    const __uint128_t second = __uint128_t{0xCA5A826395121157} * words[2];
    words = {high(second) ^ words[1] ^ key[0], static_cast<std::uint64_t>(second),
             high(first) ^ words[3] ^ key[1], static_cast<std::uint64_t>(first)};
    key = {key[0] + 0x9E3779B97F4A7C15, key[1] + 0xBB67AE8584CAA73B};
  }
  block_ = words;
  used_ = 0;
}

}  // namespace askbench
