#include "scenarios/stored_inputs.hpp"

#include <fmt/core.h>

#include "analysis/storage/stored_json.hpp"
#include "scenarios/judge/claims.hpp"
#include "scenarios/parse/plugins.hpp"
#include "sim/error.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

using Paths = std::vector<Value::Path>;

/// Empty if the file cannot be read.
std::string hash_of_file(const Value::Path& path, const Inputs& inputs) {
  try {
    return inputs.fingerprint_of(path);
  } catch (const InputError&) {
    return "";
  }
}

bool is_hash(const Value* stored, const std::string& hash) {
  return stored != nullptr && stored->is<std::string>() && !hash.empty() && stored->text() == hash;
}

Value::List plugins_in(const Value& scenario) {
  const Value* listed = scenario.find("plugins");
  if (listed == nullptr) return {};
  return resolve(Value::Table{{"plugins", *listed}}, std::vector{plugins_parameter()})["plugins"]
      .list();
}

void vet_imports(const Value& copy, const Value& plugin, const Value& all_imports) {
  const Value* imports = all_imports.find(plugin.path().string());
  if (imports == nullptr || !imports->is<Value::Table>()) return;
  for (const auto& [name, hash] : imports->table()) {
    Value::Path file = copy.path().parent_path() / name;
    if (!std::filesystem::exists(file)) file = plugin.path().parent_path() / name;
    if (!is_hash(&hash, hash_of_file(file, {}))) {
      copy.refuse(fmt::format(
          "{} imports {}, which is missing or has changed since those results were made, so "
          "neither was run",
          copy.path().string(), printable(name)));
    }
  }
}

/// Where a file may be now that the results are in `folder`: under its own name or with some of its
/// folders, there or a little higher up, as when a whole project has been moved.
Paths likely_places(const Value::Path& stored, const Value::Path& folder) {
  constexpr int most_levels_up = 3;
  Paths places{stored};
  const Value::Path normal = stored.lexically_normal().relative_path();
  Paths parts(normal.begin(), normal.end());
  std::ranges::reverse(parts);
  Value::Path base = std::filesystem::absolute(folder / ".").lexically_normal().parent_path();
  for (int level = 0; level <= most_levels_up; ++level, base = base.parent_path()) {
    Value::Path ending;
    for (const Value::Path& part : parts) {
      ending = ending.empty() ? part : part / ending;
      places.push_back(base / ending);
    }
  }
  return places;
}

class DataLocator {
 public:
  DataLocator(const Value& original, const Results& results, const Inputs& inputs)
      : hashes_(stored_json(results, "data_hashes")),
        sweep_(original.find("sweep")),
        folder_(original.origin().document->directory),
        inputs_(inputs) {}

  /// `original` is what the stored scenario has in the same place.
  void visit(Value& value, const Value& original) const {
    if (value.is<Value::Table>() && original.is<Value::Table>()) {
      for (auto& [key, entry] : value.table()) {
        if (const Value* before = original.find(key)) visit(entry, *before);
      }
    } else if (value.is<Value::List>() && original.is<Value::List>()) {
      for (std::size_t i = 0; i < std::min(value.list().size(), original.list().size()); ++i)
        visit(value.list()[i], original.list()[i]);
    } else if (value.is<std::string>() && original.is<std::string>()) {
      if (const auto* file = file_named(original)) locate(value, file->first, file->second);
    }
  }

 private:
  /// The entry of the hashes for a stored value, if that is a path. Paths are stored in full,
  /// except that a sweep's stand as they were written.
  const Value::Table::value_type* file_named(const Value& value) const {
    const bool swept = value.origin().key.starts_with("sweep.");
    const Value::Table::value_type* found = nullptr;
    for (const auto& entry : hashes_.table()) {
      const bool named =
          entry.first == value.text() || (swept && entry.first.ends_with('/' + value.text()));
      if (named && (found == nullptr || entry.first.size() < found->first.size())) found = &entry;
    }
    return found;
  }

  void locate(Value& value, const std::string& stored, const Value& hash) const {
    // The user may mean a relative path from either folder, and the hash tells which.
    const Paths places = is_stored(value) ? likely_places(stored, folder_)
                                          : Paths{types::path().read(value).value_or(value).path(),
                                                  std::filesystem::absolute(value.text())};
    // A swept key may be held at any of its files.
    const bool held = !is_stored(value) && sweep_ != nullptr && sweep_->is<Value::Table>() &&
                      sweep_->find(value.origin().key) != nullptr;
    std::string changed;
    for (const Value::Path& place : places) {
      const std::string found = hash_of_file(place, inputs_);
      const auto has_it = [&](const auto& entry) { return is_hash(&entry.second, found); };
      if (is_hash(&hash, found) || (held && std::ranges::any_of(hashes_.table(), has_it))) {
        value = Value(place.string()).from(value.origin());
        return;
      }
      if (changed.empty() && !found.empty()) changed = place.string();
    }
    value.refuse(fmt::format(
        "{}; put the file that they were made from beside them, or name it with --set {}=FILE",
        changed.empty()
            ? fmt::format("cannot read {}, which these results need", places[0].string())
            : fmt::format("{} has changed since those results were made, by its hash", changed),
        value.origin().key));
  }

  Value hashes_;
  const Value* sweep_;
  Value::Path folder_;
  const Inputs& inputs_;
};

}  // namespace

void vet_plugins(Value& written, const Value& original, const Results& results) {
  const Value hashes = stored_json(results, "data_hashes");
  const Value::List plugins = plugins_in(original);
  Value::List copies(plugins.size());
  for (const Value& named : plugins_in(written)) {
    if (is_stored(named)) continue;
    const std::string hash = fingerprint(map_file(named).view);
    const auto plugin = std::ranges::find_if(plugins, [&](const Value& each) {
      return is_hash(hashes.find(each.path().string()), hash);
    });
    if (plugin == plugins.end()) {
      named.refuse(fmt::format(
          "{} was not run: by its hash, it is not a plugin of those results, or has changed since "
          "they were made",
          named.path().string()));
    }
    vet_imports(named, *plugin, stored_json(results, "plugin_hashes"));
    copies[static_cast<std::size_t>(plugin - plugins.begin())] = named;
  }
  for (std::size_t i = 0; i < plugins.size(); ++i) {
    if (copies[i].given()) continue;
    plugins[i].refuse(fmt::format(
        "these results were made with the plugin {}, and a results file never runs code by itself; "
        "if you trust your copy, name it with --plugin FILE, or in Python with plugins=[FILE]",
        printable(plugins[i].path().filename().string())));
  }
  written.entry("plugins") = copies;
}

void locate_data(Value& written, const Value& original, const Results& results,
                 const Inputs& inputs) {
  const DataLocator locator(original, results, inputs);
  for (auto& [key, entry] : written.table()) {
    const Value* before = original.find(key);
    if (key != "plugins" && before != nullptr) locator.visit(entry, *before);
  }
}

}  // namespace askbench
