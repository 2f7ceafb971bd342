#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "analysis/storage/hdf5_arrays.hpp"
#include "analysis/storage/results_file.hpp"
#include "sim/settings/value_text.hpp"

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

void write_swept(const H5::Group& root, const H5::DataSet& point, const SweptKey& swept) {
  const std::string name = link_name(swept.key);
  if (std::ranges::all_of(swept.values, &Value::is<std::int64_t>)) {
    write_array(root, name, {point}, mapped(swept.values, &Value::integer));
  } else if (std::ranges::all_of(swept.values, &Value::is<double>)) {
    write_array(root, name, {point}, mapped(swept.values, &Value::real));
  } else {
    write_array(root, name, {point}, mapped(swept.values, to_label));
  }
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

/// Writes a series' direction, accrual, writer and range as attributes of its array.
void write_meaning(const H5::DataSet& array, const Series& series) {
  const auto word = [&](const char* key, const auto& words, auto chosen) {
    write_attribute(array, key, Texts{std::string(words.at(static_cast<std::size_t>(chosen)))});
  };
  word("better", better_names, series.better);
  word("accrual", accrual_names, series.accrual);
  word("writer", writer_names, series.writer);
  if (!series.least.empty()) write_attribute(array, "least", Texts{series.least});
  if (!series.most.empty()) write_attribute(array, "most", Texts{series.most});
}

/// Creates the arrays of a group, as yet without their values.
void declare(const H5::Group& group, std::span<const Results::Metric> metrics,
             const std::function<H5::DataSet(const Results::Metric&)>& create) {
  write_attribute(group, "metrics",
                  mapped(metrics, [](const auto& metric) { return metric.series.name; }));
  for (const Results::Metric& metric : metrics) {
    const H5::DataSet array = create(metric);
    if (!metric.series.help.empty()) write_attribute(array, "long_name", Texts{metric.series.help});
    write_attribute(array, "learners", metric.owners);
  }
}

void write_root(const H5::Group& root, const Results& results) {
  write_attribute(root, "format_version", Wholes{results_format_version});
  for (const auto& [name, text] : results.provenance) write_attribute(root, name, Texts{text});
  write_attribute(root, "swept_keys", mapped(results.sweep, &SweptKey::key));

  const H5::DataSet point = write_axis(root, "point", counting(results.points));
  const H5::DataSet learner = write_axis(root, "learner", results.learners);
  const H5::DataSet trial = write_axis(root, "trial", counting(results.trials));
  const H5::DataSet checkpoint = write_axis(root, "checkpoint", counting(results.checkpoints));
  write_array(root, "step", {point, checkpoint}, results.steps);
  write_array(root, "identity", {point, learner}, results.identities);
  if (!results.tuned.empty()) write_array(root, "tuned", {point, learner}, results.tuned);
  if (!results.tasks.empty()) write_array(root, "tasks", {point}, results.tasks);
  std::string coordinates = "step";  // Makes xarray attach these to each metric.
  for (const SweptKey& swept : results.sweep) {
    write_swept(root, point, swept);
    if (swept.key.find(' ') == std::string::npos) coordinates += ' ' + link_name(swept.key);
  }
  declare(root, results.metrics, [&](const Results::Metric& metric) {
    const H5::DataSet array =
        declare_array(root, metric.series.name, {point, learner, trial, checkpoint});
    write_attribute(array, "coordinates", Texts{coordinates});
    write_meaning(array, metric.series);
    return array;
  });
  if (!results.details.empty()) {
    const H5::Group details = root.createGroup("details");
    declare(details, results.details, [&](const Results::Metric& detail) {
      const H5::DataSet place =
          write_axis(details, detail.series.name + "_place", counting(detail.width));
      return declare_array(details, detail.series.name, {point, learner, trial, place});
    });
  }
  const auto code = [](auto status) { return static_cast<std::int8_t>(status); };
  const auto status =
      write_array(root, "status", {point, learner, trial}, mapped(results.statuses, code));
  write_attribute(status, "flag_values", mapped(counting(status_names.size()), code));
  write_attribute(status, "flag_meanings", Texts{fmt::to_string(fmt::join(status_names, " "))});
  write_array(root.createGroup("timing"), "seconds", {point, learner, trial}, results.seconds);
  if (!results.failures.empty()) write_failures(root, results.failures);
}

/// An array's rows, on their way to its place in the file.
struct Outlet {
  const Results::Metric* metric;
  std::string name;
  std::size_t offset = 0;
  std::vector<double> rows{};

  void flush(const TemporaryFile& file) {
    const std::size_t size = rows.size() * sizeof(double);
    file.write(std::exchange(offset, offset + size),
               {reinterpret_cast<const char*>(rows.data()), size});
    rows.clear();
  }
};

void allocate(const TemporaryFile& file, std::span<Outlet> outlets) {
  H5::H5File opened = open_file(file.path(), H5F_ACC_RDWR);
  for (Outlet& outlet : outlets) outlet.offset = allocate_array(opened.openDataSet(outlet.name));
  opened.flush(H5F_SCOPE_GLOBAL);
  opened.close();
}

}  // namespace

std::string results_skeleton(const Results& results) {
  H5::Exception::dontPrint();
  try {
    const H5::FileAccPropList access;
    access.setCore((results.cells() + results.trials) * 10 + (std::size_t{1} << 17U), false);
    const H5::FileCreatPropList creation;
    H5Pset_link_creation_order(creation.getId(), H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED);
    const H5::H5File file(unique_name(), H5F_ACC_TRUNC, creation, access);
    write_root(file.openGroup("/"), results);
    file.flush(H5F_SCOPE_GLOBAL);
    const ssize_t size = H5Fget_file_image(file.getId(), nullptr, 0);
    std::string image(static_cast<std::size_t>(std::max<ssize_t>(size, 0)), '\0');
    if (size <= 0 || H5Fget_file_image(file.getId(), image.data(), image.size()) != size)
      throw H5::FileIException("H5Fget_file_image", "the file's image could not be made");
    return image;
  } catch (const H5::Exception& error) {
    throw std::runtime_error("cannot lay out the results: " + error.getDetailMsg());
  }
}

// HDF5 can report success after a write to a full disk. So it builds all but the values in memory,
// and touches the disk only within space that is already claimed. The values are written directly.
void write_results(const Results& results, const TemporaryFile& file) {
  std::vector<Outlet> outlets;
  outlets.reserve(results.metrics.size() + results.details.size());
  for (const Results::Metric& metric : results.metrics)
    outlets.push_back({&metric, metric.series.name});
  for (const Results::Metric& detail : results.details)
    outlets.push_back({&detail, "details/" + detail.series.name});
  const std::string skeleton = results_skeleton(results);
  std::size_t size = skeleton.size() + 4096;
  for (const Outlet& outlet : outlets)
    size += results.cells() * outlet.metric->width * sizeof(double);
  file.reserve(size);
  file.write(0, skeleton);
  try {
    allocate(file, outlets);
  } catch (const H5::Exception& error) {
    throw std::runtime_error(
        fmt::format("cannot write {}: {}", file.path().string(), error.getDetailMsg()));
  }
  for (std::size_t index = 0; index < results.cells(); ++index) {
    const Cell cell = results.cell(index);
    for (Outlet& outlet : outlets) {
      const auto row = outlet.metric->row(cell);
      outlet.rows.insert(outlet.rows.end(), row.begin(), row.end());
      if (outlet.rows.size() >= (1U << 16U) || index + 1 == results.cells()) outlet.flush(file);
    }
  }
  file.sync();
}

}  // namespace askbench
