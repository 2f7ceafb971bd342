#include "cli/stored_source.hpp"

#include "cli/running.hpp"

namespace askbench {

ScenarioSource source_for(const Call& call, const std::string& path) {
  const std::vector<std::string> settings = settings_of(call);
  if (!settings.empty() && !path.empty()) refuse_other_settings(results_at(path), settings);
  return stored_scenario(path, settings, call.registry);
}

}  // namespace askbench
