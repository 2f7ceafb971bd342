#include "scenarios/parse/plugins.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <mutex>

#include "sim/error.hpp"
#include "sim/interface_version.hpp"

namespace askbench {
namespace {

/// The system keeps a library once it is loaded, so a later file at its path would be credited with
/// the results of the earlier one.
void check_unchanged(const Value& path, void* library, const std::string& hash) {
  static std::mutex mutex;
  static std::map<void*, std::string> hashes;
  const std::scoped_lock lock(mutex);
  if (hashes.try_emplace(library, hash).first->second != hash)
    path.refuse("it has changed since this process loaded it; start a new one");
}

/// The library is never unloaded, as results may outlive the scenario.
void load_library(const Value& path, const std::string& hash, Registry& registry) {
  const char* const advice = "build it again against this askbench";
  void* const library = dlopen(path.path().c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) path.refuse(fmt::format("{}; if it is a plugin, {}", dlerror(), advice));
  check_unchanged(path, library, hash);
  const auto interface = reinterpret_cast<const char* (*)()>(dlsym(library, "askbench_interface"));
  const auto add = reinterpret_cast<void (*)(Registry&)>(dlsym(library, "askbench_register"));
  if (interface == nullptr || add == nullptr) path.refuse("it has no ASKBENCH_PLUGIN");
  if (std::string_view(interface()) != ASKBENCH_INTERFACE)
    path.refuse(fmt::format("it was built for interface {}, and this is {}; {}", interface(),
                            ASKBENCH_INTERFACE, advice));
  try {
    add(registry);
  } catch (const std::exception& error) {
    path.refuse(error.what());
  }
}

/// Returns the hash of the script and of the files that it imports.
std::string load_script(const Value& path, Registry& registry, Value* imports) {
  if (!registry.load_script) {
    path.refuse(
        "a Python plugin needs the Python package: install it with pip, and use its `askbench` "
        "command or `python -m askbench`");
  }
  std::string hashes;
  try {
    for (const auto& file : registry.load_script(path.path(), registry)) {
      const std::string hash = fingerprint(map_file(file).view);
      if (imports != nullptr && !hashes.empty()) {
        Value& own = imports->entry(path.path().string());
        if (!own.given()) own = Value::Table{};
        own.entry(std::filesystem::relative(file, path.path().parent_path()).string()) = hash;
      }
      hashes += hash;
    }
  } catch (const std::exception& error) {
    path.refuse(error.what());
  }
  return fingerprint(hashes);
}

}  // namespace

Parameter plugins_parameter() {
  return {"plugins", types::list_of(types::path()), Value::List{},
          "shared libraries, or Python files, that add components"};
}

std::shared_ptr<const Registry> with_plugins(const Registry& registry, const Value& written,
                                             Value* imports) {
  const Value* listed = written.find("plugins");
  if (listed == nullptr) return {std::shared_ptr<void>(), &registry};
  const auto extended = std::make_shared<Registry>(registry);
  const Parameters plugins =
      resolve(Value::Table{{"plugins", *listed}}, std::vector{plugins_parameter()});
  for (const Value& path : plugins["plugins"].list()) {
    const std::size_t known = extended->components().size();
    std::string hash = fingerprint(map_file(path).view);
    if (path.path().extension() == ".py") {
      hash = load_script(path, *extended, imports);
    } else {
      load_library(path, hash, *extended);
    }
    if (extended->components().size() == known) path.refuse("it adds no component");
    extended->stamp(known, hash);
  }
  return extended;
}

}  // namespace askbench
