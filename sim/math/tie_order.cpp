#include "sim/math/tie_order.hpp"

#include <boost/sort/spreadsort/integer_sort.hpp>

namespace askbench {

std::vector<Item> in_tie_order(std::vector<Item> items, TieOrder ties) {
  // Ranks are spread evenly, so a radix sort takes linear time.
  boost::sort::spreadsort::integer_sort(
      items.begin(), items.end(),
      [ties](Item item, unsigned bits) { return ties.rank(item) >> bits; },
      [ties](Item first, Item second) { return ties.before(first, second); });
  return items;
}

}  // namespace askbench
