#include "python/loading.hpp"

#include "oracles/data/formats/parquet.hpp"
#include "python/components.hpp"
#include "scenarios/parse/document.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench::python {
namespace {

std::vector<Column> columns_from(py::handle described) {
  const std::map<std::string, Holds> kinds{
      {"numbers", Holds::numbers}, {"categories", Holds::categories}, {"text", Holds::text}};
  std::vector<Column> columns;
  for (const py::handle each : described) {
    auto [name, holds, levels] =
        each.cast<std::tuple<std::string, std::string, std::vector<std::string>>>();
    columns.push_back({std::move(name), kinds.at(holds), std::move(levels)});
  }
  return columns;
}

/// The arrays of a `Loan`, read in NumPy's own memory.
std::unique_ptr<Archive> archive_of(py::handle loan, std::string format) {
  std::map<std::string, Array> arrays;
  for (const auto& [name, entry] : loan.attr("arrays").cast<py::dict>()) {
    const auto [header, values] = entry.cast<std::pair<std::string, py::array>>();
    Array array = read_npy({header, nullptr});
    array.bytes = {
        {static_cast<const char*>(values.data()), static_cast<std::size_t>(values.nbytes())},
        share(values)};
    arrays.emplace(py::str(name), std::move(array));
  }
  return std::make_unique<HeldArrays>(std::move(format), std::move(arrays),
                                      columns_from(loan.attr("columns")));
}

std::string hash_of(py::handle loan) {
  std::string parts;
  for (const auto& [name, entry] : loan.attr("arrays").cast<py::dict>()) {
    const auto [header, values] = entry.cast<std::pair<std::string, py::array>>();
    parts += header + fingerprint({static_cast<const char*>(values.data()),
                                   static_cast<std::size_t>(values.nbytes())});
  }
  for (const py::handle column : loan.attr("columns"))
    parts += py::repr(column).cast<std::string>();
  return fingerprint(parts);
}

std::unique_ptr<Archive> open_with_pyarrow(const Bytes& bytes) {
  return guarded([&] {
    try {
      const py::object read = py::module_::import("askbench.frames").attr("parquet_loan");
      return archive_of(read(py::memoryview::from_memory(bytes.view)), "Parquet");
    } catch (const py::error_already_set& error) {
      if (!error.matches(PyExc_ValueError)) throw;
      throw FormatError(py::str(error.value()));
    }
  });
}

[[maybe_unused]] const bool parquet_is_readable = (set_parquet_opener(open_with_pyarrow), true);

}  // namespace

std::shared_ptr<Scenario> load(const py::object& source, const py::dict& settings,
                               const py::dict& arrays, const py::list& classes) {
  const auto inputs = std::make_shared<Inputs>();
  for (const auto& [path, loan] : arrays) {
    const std::shared_ptr<const Archive> archive =
        archive_of(loan, py::len(loan.attr("columns")) > 0 ? "a DataFrame" : "arrays in memory");
    inputs->lend(path.cast<std::string>(), hash_of(loan), archive);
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
