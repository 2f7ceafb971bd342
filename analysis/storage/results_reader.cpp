#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "analysis/storage/hdf5_arrays.hpp"
#include "analysis/storage/migration.hpp"
#include "analysis/storage/results_file.hpp"
#include "sim/error.hpp"

namespace askbench {
namespace {

using namespace hdf5;

[[noreturn]] void refuse_file(const std::string& path, const H5::Exception& failure) {
  throw InputError(fmt::format("{} is not an askbench results file, or is damaged ({})", path,
                               failure.getDetailMsg()));
}

/// A metric's rows, read a block at a time: several whole points, or some trials of one group.
class Rows {
 public:
  Rows(const H5::DataSet& array, const Results& results, std::string path)
      : array_(array), path_(std::move(path)) {
    if (array.getSpace().getSimpleExtentNdims() == 4)
      array.getSpace().getSimpleExtentDims(shape_.data());
    if (shape_[0] != results.points || shape_[1] != results.learners.size() ||
        shape_[2] != results.trials || shape_[3] == 0)
      throw H5::DataSetIException("Rows", array.getObjName() + " has the wrong shape");
  }

  std::size_t width() const { return shape_[3]; }

  std::span<const double> operator()(const Cell& cell) {
    const std::size_t index = (cell.point * shape_[1] + cell.learner) * shape_[2] + cell.trial;
    if (index < first_ || (index - first_) * width() >= block_.size()) load(cell);
    return std::span(block_).subspan((index - first_) * width(), width());
  }

 private:
  void load(const Cell& cell) {
    const hsize_t rows = std::max<hsize_t>(1, (1U << 17U) / width());
    std::array<hsize_t, 4> start{cell.point, cell.learner, cell.trial, 0};
    std::array<hsize_t, 4> count{1, 1, std::min(rows, shape_[2] - cell.trial), width()};
    if (const hsize_t points = rows / (shape_[1] * shape_[2]); points > 0) {
      start = {cell.point, 0, 0, 0};
      count = {std::min(points, shape_[0] - cell.point), shape_[1], shape_[2], width()};
    }
    first_ = (start[0] * shape_[1] + start[1]) * shape_[2] + start[2];
    block_.resize(count[0] * count[1] * count[2] * count[3]);
    try {
      const H5::DataSpace part = array_.getSpace();
      part.selectHyperslab(H5S_SELECT_SET, count.data(), start.data());
      array_.read(block_.data(), H5::PredType::NATIVE_DOUBLE, H5::DataSpace(4, count.data()), part);
    } catch (const H5::Exception& failure) {
      refuse_file(path_, failure);
    }
  }

  H5::DataSet array_;
  std::string path_;
  std::array<hsize_t, 4> shape_{};
  std::size_t first_ = 0;
  std::vector<double> block_;
};

Series read_series(const H5::DataSet& array, const std::string& name) {
  const auto text = [&](const char* key) {
    return fmt::to_string(fmt::join(read_attribute<std::string>(array, key), " "));
  };
  // An attribute that is absent or unknown stands for the first of its words.
  const auto place = [&](const char* key, std::span<const std::string_view> words) {
    return static_cast<std::size_t>(std::ranges::find(words, text(key)) - words.begin()) %
           words.size();
  };
  return {.name = name,
          .help = text("long_name"),
          .least = text("least"),
          .most = text("most"),
          .better = static_cast<Better>(place("better", better_names)),
          .accrual = static_cast<Accrual>(place("accrual", accrual_names)),
          .writer = static_cast<Writer>(place("writer", writer_names))};
}

std::vector<Results::Metric> read_metrics(const H5::Group& group, const Results& results,
                                          const std::string& path) {
  std::vector<Results::Metric> metrics;
  for (const std::string& name : read_attribute<std::string>(group, "metrics")) {
    const H5::DataSet array = group.openDataSet(name);
    const Rows rows(array, results, path);
    metrics.push_back({read_series(array, name), rows.width(),
                       read_attribute<std::int64_t>(array, "learners"), rows});
  }
  return metrics;
}

SweptKey read_swept(const H5::Group& root, const std::string& key, std::size_t points) {
  const H5::DataSet column = root.openDataSet(link_name(key));
  const auto values = [](const auto& stored) { return Value::List(stored.begin(), stored.end()); };
  if (column.getTypeClass() == H5T_INTEGER)
    return {key, values(read_array<std::int64_t>(column, points))};
  if (column.getTypeClass() == H5T_FLOAT) return {key, values(read_array<double>(column, points))};
  return {key, values(read_array<std::string>(column, points))};
}

std::map<Cell, std::string> read_failures(const H5::Group& group) {
  const std::size_t count = size_of(group.openDataSet("failure"));
  const auto column = [&](const char* name) {
    const auto indices = read_array<std::int64_t>(group.openDataSet(name), count);
    return std::vector<std::size_t>(indices.begin(), indices.end());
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

std::map<std::string, std::string> read_provenance(const H5::Group& root) {
  std::map<std::string, std::string> provenance;
  for (int index = 0; index < root.getNumAttrs(); ++index) {
    const H5::Attribute attribute = root.openAttribute(static_cast<unsigned>(index));
    const std::string name = attribute.getName();
    if (attribute.getDataType().isVariableStr() && name != "metrics" && name != "swept_keys")
      provenance[name] = read_attribute<std::string>(root, name).at(0);
  }
  return provenance;
}

Results read_root(const H5::Group& root, const std::string& path) {
  Results results;
  results.provenance = read_provenance(root);
  const auto extent = [&](const char* axis) {
    const std::size_t size = size_of(root.openDataSet(axis));
    if (size == 0 || size > 4 * Results::most_cells) throw H5::FileIException(axis, "bad axis");
    return size;
  };
  results.points = extent("point");
  results.learners = read_array<std::string>(root.openDataSet("learner"), extent("learner"));
  results.trials = extent("trial");
  results.checkpoints = extent("checkpoint");
  results.steps =
      read_array<std::int64_t>(root.openDataSet("step"), results.points * results.checkpoints);
  results.identities = read_array<std::string>(root.openDataSet("identity"), results.groups());
  if (root.nameExists("tuned"))
    results.tuned = read_array<std::string>(root.openDataSet("tuned"), results.groups());
  if (root.nameExists("tasks"))
    results.tasks = read_array<std::int64_t>(root.openDataSet("tasks"), results.points);
  for (const std::string& key : read_attribute<std::string>(root, "swept_keys"))
    results.sweep.push_back(read_swept(root, key, results.points));
  results.metrics = read_metrics(root, results, path);
  if (results.metrics.empty() ||
      std::ranges::count(results.metrics, results.checkpoints, &Results::Metric::width) !=
          std::ssize(results.metrics))
    throw H5::FileIException("metrics", "bad metrics");
  if (root.nameExists("details"))
    results.details = read_metrics(root.openGroup("details"), results, path);
  for (const auto code : read_array<std::int8_t>(root.openDataSet("status"), results.cells())) {
    if (code < 0 || code >= std::ssize(status_names))
      throw H5::FileIException("status", "bad status");
    results.statuses.push_back(static_cast<Status>(code));
  }
  results.seconds = read_array<double>(root.openDataSet("timing/seconds"), results.cells());
  if (root.nameExists("failures")) results.failures = read_failures(root.openGroup("failures"));
  return results;
}

}  // namespace

Results read_results(const std::filesystem::path& path) {
  std::error_code error;
  static_cast<void>(std::filesystem::file_size(path, error));
  if (error) throw InputError(fmt::format("cannot read {}: {}", path.string(), error.message()));
  try {
    const H5::Group root = open_file(path, H5F_ACC_RDONLY).openGroup("/");
    const auto version = read_attribute<std::int64_t>(root, "format_version");
    if (!version.empty() && version[0] > results_format_version) {
      throw InputError(fmt::format("{} has format version {}; this askbench reads up to {}",
                                   path.string(), version[0], results_format_version));
    }
    Results results = read_root(root, path.string());
    migrate(results);
    return results;
  } catch (const H5::Exception& failure) {
    refuse_file(path.string(), failure);
  }
}

bool looks_like_results(const std::filesystem::path& path) {
  std::string start(4, '\0');
  return std::filesystem::is_regular_file(path) && std::ifstream(path).read(start.data(), 4) &&
         start == "\x89HDF";
}

}  // namespace askbench
