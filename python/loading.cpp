#include "python/loading.hpp"

#include <pybind11/stl/filesystem.h>

#include "analysis/storage/atomic_file.hpp"
#include "oracles/data/formats/archive.hpp"
#include "scenarios/parse/document.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench::python {
namespace {

/// NumPy's own memory, read as if it were an NPZ file.
class LentArrays final : public Archive {
 public:
  explicit LentArrays(const py::dict& arrays) {
    for (const auto& [name, entry] : arrays) {
      const auto [header, values] = entry.cast<std::pair<std::string, py::array>>();
      Array array = read_npy({header, nullptr});
      array.bytes = {
          {static_cast<const char*>(values.data()), static_cast<std::size_t>(values.nbytes())},
          share(values)};
      hashes_ += header + fingerprint(array.bytes.view);
      arrays_.emplace(py::str(name), std::move(array));
    }
  }

  std::string format() const override { return "arrays in memory"; }
  std::vector<std::string> names() const override {
    std::vector<std::string> names;
    std::ranges::transform(arrays_, std::back_inserter(names),
                           [](const auto& entry) { return entry.first; });
    return names;
  }
  Array array(const std::string& name) const override { return arrays_.at(name); }
  std::string hash() const { return fingerprint(hashes_); }

 private:
  std::map<std::string, Array> arrays_;
  std::string hashes_;
};

Type type_named(const std::string& name) {
  if (name == "bool") return types::flag();
  if (name == "int") return types::whole(std::numeric_limits<std::int64_t>::min());
  if (name == "float") return types::real();
  return name == "str" ? types::text() : types::path();
}

void add_class(Registry& registry, py::handle type) {
  const py::dict about = helper("describe")(type);
  Descriptor descriptor{.name = py::str(about["name"]), .summary = py::str(about["summary"])};
  for (const py::handle each : about["parameters"]) {
    const auto [name, kind, required, fallback, changeable] =
        each.cast<std::tuple<std::string, std::string, bool, py::object, bool>>();
    descriptor.parameters.push_back(
        {name, type_named(kind), required ? types::required : std::optional(to_value(fallback)),
         "a parameter of " + descriptor.name, changeable ? Timing::changeable : Timing::fixed});
  }
  for (const py::handle name : about["series"])
    descriptor.series.push_back({py::str(name), "recorded by " + descriptor.name});
  const auto add = about["role"].cast<std::string>() == "learner" ? add_learner : add_oracle;
  add(registry, descriptor, about["family"].cast<std::string>(),
      share(py::reinterpret_borrow<py::object>(type)));
}

std::vector<std::filesystem::path> load_script(const std::filesystem::path& path,
                                               Registry& registry) {
  return guarded([&] {
    const py::tuple loaded = helper("load_plugin")(path);
    for (const py::handle type : loaded[0]) add_class(registry, type);
    return loaded[1].cast<std::vector<std::filesystem::path>>();
  });
}

}  // namespace

std::shared_ptr<Registry> registry_with(const py::list& classes) {
  const auto registry = std::make_shared<Registry>(builtin_registry());
  registry->load_script = load_script;
  const std::size_t known = registry->components().size();
  for (const py::handle type : classes) add_class(*registry, type);
  registry->stamp(known, unique_name());
  return registry;
}

std::shared_ptr<Scenario> load(const py::object& source, const py::dict& settings,
                               const py::dict& arrays, const py::list& classes) {
  const auto inputs = std::make_shared<Inputs>();
  for (const auto& [path, content] : arrays) {
    const auto lent = std::make_shared<const LentArrays>(content.cast<py::dict>());
    inputs->lend(path.cast<std::string>(), lent->hash(), std::shared_ptr<const Archive>(lent));
  }
  std::vector<std::string> assignments;
  for (const auto& [key, value] : settings)
    assignments.push_back(key.cast<std::string>() + '=' + to_toml(to_value(value)));
  const bool listed = py::isinstance<py::dict>(source);
  const std::string text = listed ? to_toml_document(to_value(source)) : source.cast<std::string>();
  struct Loaded {
    std::shared_ptr<Registry> registry;
    Scenario scenario{};
  };
  const auto loaded = std::make_shared<Loaded>(Loaded{registry_with(classes)});
  const py::gil_scoped_release released;
  if (listed) {
    Value written = parse_toml(text, {"scenario", "."});
    for (const std::string& assignment : assignments) apply_setting(written, assignment);
    loaded->scenario = prepare_scenario(written, *loaded->registry, inputs);
  } else {
    loaded->scenario = load_scenario(text, assignments, *loaded->registry, inputs);
  }
  return {loaded, &loaded->scenario};
}

}  // namespace askbench::python
