#include "analysis/results_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "analysis/atomic_file.hpp"
#include "analysis/hdf5_arrays.hpp"
#include "sim/error.hpp"
#include "sim/value_text.hpp"

namespace askbench {
namespace {

using namespace hdf5;
using Texts = std::vector<std::string>;
using Wholes = std::vector<std::int64_t>;

template <class Range, class Map>
auto mapped(const Range& range, const Map& map) {
  std::vector<std::decay_t<std::invoke_result_t<Map, decltype(*range.begin())>>> values;
  std::ranges::transform(range, std::back_inserter(values), map);
  return values;
}

Wholes counting(std::size_t count) {
  Wholes numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

/// A learner's name may hold any character, but a slash would start a group.
std::string column_name(std::string key) {
  std::ranges::replace(key, '/', '_');
  return key;
}

void write_swept(const H5::Group& root, const H5::DataSet& point, const SweptKey& swept) {
  const std::string name = column_name(swept.key);
  if (std::ranges::all_of(swept.values, &Value::is<std::int64_t>)) {
    write_array(root, name, {point}, mapped(swept.values, &Value::integer));
  } else if (std::ranges::all_of(swept.values, &Value::is<double>)) {
    write_array(root, name, {point}, mapped(swept.values, &Value::real));
  } else {
    write_array(root, name, {point}, mapped(swept.values, to_label));
  }
}

SweptKey read_swept(const H5::Group& root, const std::string& key, std::size_t points) {
  const H5::DataSet column = root.openDataSet(column_name(key));
  const auto values = [](const auto& stored) { return Value::List(stored.begin(), stored.end()); };
  if (column.getTypeClass() == H5T_INTEGER)
    return {key, values(read_array<std::int64_t>(column, points))};
  if (column.getTypeClass() == H5T_FLOAT) return {key, values(read_array<double>(column, points))};
  return {key, values(read_array<std::string>(column, points))};
}

void write_failures(const H5::Group& root, const std::map<Cell, std::string>& failures) {
  const H5::Group group = root.createGroup("failures");
  const Axes axes{write_axis(group, "failure", counting(failures.size()))};
  const auto column = [&](const char* name, std::size_t Cell::* index) {
    write_array(group, name, axes, mapped(failures, [&](const auto& failure) {
                  return static_cast<std::int64_t>(failure.first.*index);
                }));
  };
  column("at_point", &Cell::point);
  column("at_learner", &Cell::learner);
  column("at_trial", &Cell::trial);
  write_array(group, "message", axes,
              mapped(failures, [](const auto& each) { return each.second; }));
}

std::map<Cell, std::string> read_failures(const H5::Group& group) {
  const std::size_t count = size_of(group.openDataSet("failure"));
  const auto column = [&](const char* name) {
    return mapped(read_array<std::int64_t>(group.openDataSet(name), count),
                  [](std::int64_t index) { return static_cast<std::size_t>(index); });
  };
  const auto points = column("at_point");
  const auto learners = column("at_learner");
  const auto trials = column("at_trial");
  const auto messages = read_array<std::string>(group.openDataSet("message"), count);
  std::map<Cell, std::string> failures;
  for (std::size_t i = 0; i < count; ++i)
    failures[{points[i], learners[i], trials[i]}] = messages[i];
  return failures;
}

void write_root(const H5::Group& root, const Results& results) {
  write_attribute(root, "format_version", Wholes{results_format_version});
  for (const auto& [name, text] : results.provenance) write_attribute(root, name, Texts{text});
  write_attribute(root, "metrics",
                  mapped(results.metrics, [](const auto& metric) { return metric.series.name; }));
  write_attribute(root, "swept_keys", mapped(results.sweep, &SweptKey::key));

  const H5::DataSet point = write_axis(root, "point", counting(results.points));
  const H5::DataSet learner = write_axis(root, "learner", results.learners);
  const H5::DataSet trial = write_axis(root, "trial", counting(results.trials));
  const H5::DataSet checkpoint = write_axis(root, "checkpoint", counting(results.checkpoints));
  write_array(root, "step", {point, checkpoint}, results.steps);
  write_array(root, "identity", {point, learner}, results.identities);
  std::string coordinates = "step";  // Makes xarray attach these to each metric.
  for (const SweptKey& swept : results.sweep) {
    write_swept(root, point, swept);
    if (swept.key.find(' ') == std::string::npos) coordinates += ' ' + column_name(swept.key);
  }
  for (const auto& [series, values] : results.metrics) {
    const auto array = write_array(root, series.name, {point, learner, trial, checkpoint}, values);
    write_attribute(array, "long_name", Texts{series.help});
    write_attribute(array, "coordinates", Texts{coordinates});
  }
  const auto code = [](auto status) { return static_cast<std::int8_t>(status); };
  const auto status =
      write_array(root, "status", {point, learner, trial}, mapped(results.statuses, code));
  write_attribute(status, "flag_values", mapped(counting(status_names.size()), code));
  write_attribute(status, "flag_meanings", Texts{fmt::to_string(fmt::join(status_names, " "))});
  write_array(root.createGroup("timing"), "seconds", {point, learner, trial}, results.seconds);
  if (!results.failures.empty()) write_failures(root, results.failures);
}

std::map<std::string, std::string> read_provenance(const H5::Group& root) {
  std::map<std::string, std::string> provenance;
  for (int index = 0; index < root.getNumAttrs(); ++index) {
    const H5::Attribute attribute = root.openAttribute(static_cast<unsigned>(index));
    const std::string name = attribute.getName();
    if (attribute.getDataType().isVariableStr() && name != "metrics" && name != "swept_keys") {
      provenance[name] = read_attribute<std::string>(root, name).at(0);
    }
  }
  return provenance;
}

Results read_root(const H5::Group& root) {
  Results results;
  results.provenance = read_provenance(root);
  const auto extent = [&](const char* axis) {
    const std::size_t size = size_of(root.openDataSet(axis));
    if (size == 0 || size > Results::most_values) throw H5::FileIException(axis, "bad axis");
    return size;
  };
  results.points = extent("point");
  results.learners = read_array<std::string>(root.openDataSet("learner"), extent("learner"));
  results.trials = extent("trial");
  results.checkpoints = extent("checkpoint");
  results.steps =
      read_array<std::int64_t>(root.openDataSet("step"), results.points * results.checkpoints);
  results.identities = read_array<std::string>(root.openDataSet("identity"),
                                               results.points * results.learners.size());
  for (const std::string& key : read_attribute<std::string>(root, "swept_keys")) {
    results.sweep.push_back(read_swept(root, key, results.points));
  }
  for (const std::string& name : read_attribute<std::string>(root, "metrics")) {
    const H5::DataSet array = root.openDataSet(name);
    const Series series{
        name, fmt::to_string(fmt::join(read_attribute<std::string>(array, "long_name"), " "))};
    results.metrics.push_back(
        {series, read_array<double>(array, results.cells() * results.checkpoints)});
  }
  for (const auto code : read_array<std::int8_t>(root.openDataSet("status"), results.cells())) {
    if (code < 0 || code >= std::ssize(status_names))
      throw H5::FileIException("status", "bad status");
    results.statuses.push_back(static_cast<Status>(code));
  }
  results.seconds = read_array<double>(root.openDataSet("timing/seconds"), results.cells());
  if (root.nameExists("failures")) results.failures = read_failures(root.openGroup("failures"));
  return results;
}

/// The file is built in memory: HDF5 can report success after a write to a full disk.
std::vector<char> image_of(const Results& results) {
  const H5::FileAccPropList access;
  const std::size_t values = results.cells() * (results.checkpoints * results.metrics.size() + 2);
  access.setCore(values * sizeof(double) + (std::size_t{1} << 18U), false);
  const H5::FileCreatPropList creation;
  H5Pset_link_creation_order(creation.getId(), H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED);
  const H5::H5File file("results in memory", H5F_ACC_TRUNC, creation, access);
  write_root(file.openGroup("/"), results);
  file.flush(H5F_SCOPE_GLOBAL);
  const ssize_t size = H5Fget_file_image(file.getId(), nullptr, 0);
  std::vector<char> image(static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
  if (size <= 0 || H5Fget_file_image(file.getId(), image.data(), image.size()) != size) {
    throw H5::FileIException("H5Fget_file_image", "the file's image could not be made");
  }
  return image;
}

}  // namespace

void write_results(const Results& results, const std::filesystem::path& path) {
  H5::Exception::dontPrint();
  try {
    write_atomically(path, image_of(results));
  } catch (const H5::Exception& error) {
    throw std::runtime_error(
        fmt::format("cannot write {}: {}", path.string(), error.getDetailMsg()));
  }
}

Results read_results(const std::filesystem::path& path) {
  std::error_code error;
  static_cast<void>(std::filesystem::file_size(path, error));
  if (error) {
    throw InputError(fmt::format("cannot read {}: {}", path.string(), error.message()));
  }
  H5::Exception::dontPrint();
  try {
    const H5::FileAccPropList access;
    H5Pset_file_locking(access.getId(), false, true);  // Cluster file systems often refuse locks.
    const H5::H5File file(path.string(), H5F_ACC_RDONLY, H5::FileCreatPropList::DEFAULT, access);
    const H5::Group root = file.openGroup("/");
    const Wholes version = read_attribute<std::int64_t>(root, "format_version");
    if (!version.empty() && version[0] > results_format_version) {
      throw InputError(fmt::format("{} has format version {}; this askbench reads up to {}",
                                   path.string(), version[0], results_format_version));
    }
    return read_root(root);
  } catch (const H5::Exception& failure) {
    throw InputError(fmt::format("{} is not an askbench results file, or is damaged ({})",
                                 path.string(), failure.getDetailMsg()));
  }
}

}  // namespace askbench
