#include "oracles/data/dataset.hpp"

#include "oracles/data/read_tables.hpp"
#include "oracles/data/resampling.hpp"
#include "oracles/data/transforms.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {

Table draw_table(const Parameters& description, const Inputs& inputs, const Streams& streams) {
  const std::string key = to_toml(description);
  const auto& read =
      inputs.derived().get(key, [&] { return read_tables({&description, 1}, inputs); });
  const auto draw = [&] {
    Table table = resampled(read[0], description, streams, "data");
    transform_tables(description["transform"], {&table}, {});
    return table;
  };
  return description["per_trial"].flag() ? draw() : inputs.derived().get(key, draw);
}

}  // namespace askbench
