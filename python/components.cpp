#include "python/components.hpp"

#include <fmt/format.h>
#include <pybind11/stl/filesystem.h>

#include "analysis/storage/atomic_file.hpp"
#include "scenarios/scenario.hpp"
#include "sim/error.hpp"

namespace askbench::python {
namespace {

Type type_named(const std::string& name) {
  if (name == "bool") return types::flag();
  if (name == "int") return types::whole(std::numeric_limits<std::int64_t>::min());
  if (name == "float") return types::real();
  return name == "str" ? types::text() : types::path();
}

/// From an askbench.Series.
Series series_from(py::handle series) {
  const auto place = [&](const char* key, std::span<const std::string_view> words) {
    const auto found = std::ranges::find(words, std::string(py::str(series.attr(key))));
    if (found == words.end())
      throw InputError(
          fmt::format("a series' `{}` must be one of {}", key, fmt::join(words, ", ")));
    return found - words.begin();
  };
  const auto limit = [&](const char* key) {
    return series.attr(key).is_none() ? "" : std::string(py::str(series.attr(key)));
  };
  return {.name = py::str(series.attr("name")),
          .help = py::str(series.attr("help")),
          .least = limit("least"),
          .most = limit("most"),
          .better = static_cast<Better>(place("better", better_names)),
          .accrual = static_cast<Accrual>(place("accrual", accrual_names))};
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
  for (const py::handle each : about["series"]) descriptor.series.push_back(series_from(each));
  const auto add = about["role"].cast<std::string>() == "learner" ? add_learner : add_oracle;
  add(registry, descriptor, about["family"].cast<std::string>(),
      share(py::reinterpret_borrow<py::object>(type)));
}

std::vector<std::filesystem::path> load_script(const std::filesystem::path& path,
                                               Registry& registry) {
  return guarded([&] {
    const py::tuple loaded = py::module_::import("askbench._plugins").attr("load_plugin")(path);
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

}  // namespace askbench::python
