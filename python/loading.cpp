#include "python/loading.hpp"

#include "oracles/data/formats/archive.hpp"
#include "python/components.hpp"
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

}  // namespace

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
