#pragma once

#include <stdexcept>

#include "sim/protocols/search.hpp"

namespace askbench {

/// Fails the trial of a learner that needs fixed items, if the oracle has changed their features.
/// An oracle that declares such changes is refused beforehand; this catches one that does not.
inline void require_fixed_items(const Search::Setup& setup, const Search::Context& context) {
  if (context.arms == setup.features) return;
  throw std::runtime_error(
      "the oracle changed its features during the trial, but this learner needs fixed items; "
      "use one that follows changing features, such as oful");
}

}  // namespace askbench
