#include "oracles/data/dataset.hpp"

#include "oracles/data/read_tables.hpp"
#include "oracles/data/resampling.hpp"
#include "oracles/data/transforms.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {

Table draw_unfitted_table(const Parameters& description, const Inputs& inputs,
                          const Streams& streams) {
  const auto& read = inputs.derived().get(to_toml(description),
                                          [&] { return read_tables({&description, 1}, inputs); });
  return resampled(read[0], description, streams, "data");
}

Table draw_table(const Parameters& description, const Inputs& inputs, const Streams& streams) {
  const auto draw = [&] {
    Table table = draw_unfitted_table(description, inputs, streams);
    if (needs_filling(description)) fill_missing({table}, {&table});
    transform_tables(description["transform"], {&table}, {});
    return table;
  };
  return description["per_trial"].flag() ? draw()
                                         : inputs.derived().get(to_toml(description), draw);
}

}  // namespace askbench
