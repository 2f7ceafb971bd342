#include "sim/random.hpp"

#include <Random123/philox.h>
#include <xxhash.h>

#include <algorithm>

namespace askbench {

Random::Random(std::uint64_t seed, std::uint64_t trial, std::string_view role)
    : key_{seed, XXH64(role.data(), role.size(), 0)}, trial_(trial) {}

Random Random::fork(std::uint64_t first, std::uint64_t second) const {
  Random forked;
  forked.key_ = key_;
  forked.trial_ = trial_;
  forked.branch_ = {first + 1, second};
  return forked;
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

void Random::refill() {
  const auto block =
      r123::Philox4x64{}({{blocks_++, trial_, branch_[0], branch_[1]}}, {{key_[0], key_[1]}});
  std::ranges::copy(block.v, block_.begin());
  used_ = 0;
}

}  // namespace askbench
