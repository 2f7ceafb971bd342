#include "sim/protocols/builtin.hpp"

#include "sim/family.hpp"
#include "sim/protocols/adaptation.hpp"
#include "sim/protocols/cover.hpp"
#include "sim/protocols/search.hpp"

namespace askbench {

void add_builtin_families(Registry& registry) {
  registry.add_family(make_family<Search>());
  registry.add_family(make_family<Adaptation>());
  registry.add_family(make_family<Cover>());
}

}  // namespace askbench
