#include "analysis/storage/stored_inventory.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstring>
#include <set>
#include <unordered_map>

#include "analysis/storage/part.hpp"
#include "analysis/storage/results_file.hpp"
#include "sim/error.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

namespace fs = std::filesystem;
using Metric = Results::Metric;

constexpr std::size_t absent = unlimited;

/// A layout's metrics, and then its details.
template <class R>
auto arrays_of(R& results) {
  std::vector<decltype(results.metrics.data())> arrays;
  for (auto* list : {&results.metrics, &results.details}) {
    for (auto& each : *list) arrays.push_back(&each);
  }
  return arrays;
}

/// Where each cell's trial is stored, and the means to read it.
class Shelves {
 public:
  static constexpr std::uint32_t nowhere = ~0U;
  static constexpr std::uint32_t in_file = nowhere - 1;

  struct Place {
    std::uint32_t part = nowhere;
    std::uint32_t offset = 0;  ///< In the file, the group.
    std::size_t size = 0;
  };

  /// A file of trials, with the place among its rows of each array of the layout.
  struct Source {
    fs::path path;
    std::vector<std::size_t> rows;
  };

  explicit Shelves(const Results& layout)
      : places(layout.cells()), learners_(layout.learners.size()), trials_(layout.trials) {}

  void read(std::size_t array, bool curve, const Cell& cell, std::span<double> row) {
    const Place& place = places[(cell.point * learners_ + cell.learner) * trials_ + cell.trial];
    const std::span<const double> found =
        place.part == nowhere ? std::span<const double>{} : stored_row(place, array, cell.trial);
    const auto copied =
        std::ranges::copy(found.first(std::min(found.size(), row.size())), row.begin());
    std::fill(copied.out, row.end(), curve && !found.empty() ? found.back() : std::nan(""));
  }

  std::vector<Place> places;
  std::vector<Source> parts;
  Results file;
  std::vector<const Metric*> file_arrays;

 private:
  std::span<const double> stored_row(const Place& place, std::size_t array, std::size_t trial) {
    if (place.part == in_file) {
      const Metric* stored = file_arrays[array];
      return stored == nullptr ? std::span<const double>{}
                               : stored->row(file.cell(place.offset * file.trials + trial));
    }
    const std::size_t index = parts[place.part].rows[array];
    if (index == absent) return {};
    if (std::tie(place.part, place.offset) != std::tie(loaded_.part, loaded_.offset)) load(place);
    const std::string_view bytes = record_.row(index);
    values_.resize(bytes.size() / sizeof(double));
    if (!bytes.empty()) std::memcpy(values_.data(), bytes.data(), bytes.size());
    return values_;
  }

  void load(const Place& place) {
    if (open_.size() == 256 && !open_.contains(place.part)) open_.clear();
    bytes_.resize(place.size);
    open_.try_emplace(place.part, parts[place.part].path).first->second.read(place.offset, bytes_);
    std::string_view rest = bytes_;
    record_ = PartRecord::take(rest);
    loaded_ = place;
  }

  std::size_t learners_;
  std::size_t trials_;
  std::unordered_map<std::uint32_t, File> open_;
  Place loaded_;
  std::string bytes_;
  PartRecord record_;
  std::vector<double> values_;
};

class InventoryBuilder {
 public:
  explicit InventoryBuilder(const Results& layout)
      : found_{layout}, shelves_(std::make_shared<Shelves>(layout)) {
    results_.statuses.assign(layout.cells(), Status::missing);
    results_.seconds.assign(layout.cells(), std::nan(""));
    results_.failures.clear();
    for (Metric& detail : results_.details) detail.width = 1;
    for (std::size_t group = 0; group < layout.groups(); ++group)
      groups_.try_emplace(results_.identities[group], group);
  }

  void take_file(const fs::path& path) {
    Results file = read_results(path);
    found_.notes = take_notes(file, path);
    found_.file_title = file.about("name");
    const Results& stored = shelves_->file = std::move(file);
    found_.other_build = stored.about("build") != results_.about("build") ||
                         stored.about("kernels") != results_.about("kernels");
    found_.up_to_date = same_layout(stored, results_);
    const auto stored_arrays = arrays_of(stored);
    for (const Metric* array : arrays_) {
      const auto same = std::ranges::find(stored_arrays, array->series.name,
                                          [](const Metric* each) { return each->series.name; });
      shelves_->file_arrays.push_back(same == stored_arrays.end() ? nullptr : *same);
    }
    for (std::size_t array = results_.metrics.size(); array < arrays_.size(); ++array) {
      if (const Metric* detail = shelves_->file_arrays[array])
        arrays_[array]->width = detail->width;
    }
    for (std::size_t group = 0; group < stored.groups(); ++group) take_group(stored, group);
  }

  void take_part(const fs::path& path, std::string_view whole) {
    auto bytes = unsealed(whole);
    if (!bytes) {
      if (PartsFolder::is_own(path)) found_.damaged.push_back(path);
      return;
    }
    const std::vector<std::string> names = take_part_header(*bytes);
    std::vector<std::size_t> rows;
    for (const Metric* array : arrays_) {
      const auto same = std::ranges::find(names, array->series.name);
      rows.push_back(same == names.end() ? absent : static_cast<std::size_t>(same - names.begin()));
    }
    std::vector<Item> dropped = first_items(names.size());
    std::erase_if(dropped, [&](Item row) { return std::ranges::count(rows, row) > 0; });
    const auto part = static_cast<std::uint32_t>(shelves_->parts.size());
    shelves_->parts.push_back({path, rows});
    std::size_t lost = 0;
    while (!bytes->empty()) {
      const auto offset = static_cast<std::uint32_t>(bytes->data() - whole.data());
      const PartRecord record = PartRecord::take(*bytes);
      const bool kept = take_record(
          record, {part, offset, static_cast<std::size_t>(bytes->data() - whole.data()) - offset},
          rows);
      if (has_values(record.status) && (!kept || std::ranges::any_of(dropped, [&](Item row) {
            return has_number(record.row(row));
          })))
        ++lost;
    }
    found_.lost_from_parts += lost;
    found_.up_to_date = found_.up_to_date && lost > 0 && !filled_from_parts_;
    (lost == 0 ? found_.absorbed : found_.foreign).push_back(path);
  }

  StoredInventory finish() && {
    const std::vector<std::size_t> originals = results_.originals();
    for (std::size_t group = 0; group < originals.size(); ++group) {
      for (std::size_t trial = 0; trial < results_.trials && originals[group] != group; ++trial) {
        const std::size_t from = originals[group] * results_.trials + trial;
        const auto failure = results_.failures.find(results_.cell(from));
        fill(group * results_.trials + trial, results_.statuses[from], results_.seconds[from],
             shelves_->places[from], failure == results_.failures.end() ? "" : failure->second);
      }
    }
    for (std::size_t array = 0; array < arrays_.size(); ++array) {
      arrays_[array]->row =
          [shelves = shelves_, array, curve = array < results_.metrics.size(),
           row = std::vector<double>(arrays_[array]->width)](const Cell& cell) mutable {
            shelves->read(array, curve, cell, row);
            return std::span<const double>(row);
          };
    }
    return std::move(found_);
  }

 private:
  static bool has_number(std::string_view row) {
    double last = std::nan("");
    if (!row.empty()) std::memcpy(&last, &row[row.size() - sizeof last], sizeof last);
    return !std::isnan(last);
  }

  /// Whether a source that has just these arrays serves a group.
  bool serves(std::size_t group, const auto& has) const {
    for (std::size_t array = 0; array < arrays_.size(); ++array) {
      if (!has(array) && arrays_[array]->recorded_by(group % results_.learners.size()))
        return false;
    }
    return true;
  }

  /// A trial that succeeded goes before one that failed.
  bool fill(std::size_t index, Status status, double seconds, Shelves::Place place,
            std::string_view failure) {
    if (status == Status::missing || has_values(results_.statuses[index])) return false;
    if (std::exchange(results_.statuses[index], status) == Status::failed)
      results_.failures.erase(results_.cell(index));
    results_.seconds[index] = seconds;
    if (status == Status::failed) {
      results_.failures[results_.cell(index)] = failure;
    } else {
      shelves_->places[index] = place;
    }
    return true;
  }

  void take_group(const Results& stored, std::size_t group) {
    const std::size_t learner = group % stored.learners.size();
    const auto wanted = groups_.find(stored.identities[group]);
    const std::size_t kept = wanted == groups_.end() ? 0 : results_.trials;
    const bool usable = kept > 0 && serves(wanted->second, [&](std::size_t array) {
                          return shelves_->file_arrays[array] != nullptr &&
                                 shelves_->file_arrays[array]->recorded_by(learner);
                        });
    auto dropped = arrays_of(stored);
    std::erase_if(dropped, [&](const Metric* each) {
      return std::ranges::count(shelves_->file_arrays, each) > 0;
    });
    for (std::size_t trial = 0; trial < stored.trials; ++trial) {
      const std::size_t index = group * stored.trials + trial;
      const Cell cell = stored.cell(index);
      const auto holds = [&](const Metric* each) {
        return std::ranges::any_of(each->row(cell),
                                   [](double value) { return !std::isnan(value); });
      };
      if (has_values(stored.statuses[index]) &&
          (trial >= kept || std::ranges::any_of(dropped, holds)))
        ++found_.lost_from_file;
      if (!usable || trial >= kept) continue;
      const auto failure = stored.failures.find(cell);
      fill(wanted->second * results_.trials + trial, stored.statuses[index], stored.seconds[index],
           {Shelves::in_file, static_cast<std::uint32_t>(group)},
           failure == stored.failures.end() ? "" : failure->second);
    }
  }

  /// Returns whether the layout has a cell for it.
  bool take_record(const PartRecord& record, Shelves::Place place,
                   std::span<const std::size_t> rows) {
    const auto wanted = groups_.find(record.identity);
    if (wanted == groups_.end() || record.trial >= results_.trials) return false;
    if (!serves(wanted->second, [&](std::size_t array) { return rows[array] != absent; }) ||
        !fill(wanted->second * results_.trials + record.trial, record.status, record.seconds, place,
              record.failure))
      return true;
    filled_from_parts_ = true;
    for (std::size_t array = results_.metrics.size();
         array < arrays_.size() && has_values(record.status); ++array)
      arrays_[array]->width =
          std::max(arrays_[array]->width, record.row(rows[array]).size() / sizeof(double));
    return true;
  }

  StoredInventory found_;
  Results& results_ = found_.results;
  std::vector<Metric*> arrays_ = arrays_of(results_);
  std::shared_ptr<Shelves> shelves_;
  std::unordered_map<std::string_view, std::size_t> groups_;  ///< The first with each identity.
  bool filled_from_parts_ = false;
};

}  // namespace

void StoredInventory::refuse_loss(std::size_t lost, const PartsFolder& parts) const {
  if (lost == 0) return;
  throw InputError(
      fmt::format("{}{} holds {} results that this run would drop, as {}; choose another file, or "
                  "pass --overwrite",
                  parts.name(), lost_from_file > 0 ? "" : ".parts", lost,
                  other_build ? "they come from another build or kind of CPU"
                              : "the scenario or its data differ"));
}

void refuse_protected(const PartsFolder& parts) {
  refuse_read_only(parts.name());
  if (!parts.has_file()) return;
  if (const auto added = additions_in(parts.name()); !added.empty()) {
    throw InputError(fmt::format(
        "writing {} again would lose what was added to it: {}; move that out of it, or choose "
        "another file",
        parts.name(), listed(added)));
  }
}

StoredInventory take_inventory(const PartsFolder& parts, const Results& layout, Shard shard) {
  InventoryBuilder builder(layout);
  try {
    if (parts.has_file()) builder.take_file(parts.name());
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}; it is left alone, so choose another file", error.what()));
  }
  const std::string run = PartsFolder::prefix(layout, shard.count);
  const std::string own = fmt::format("{}{}-", run, shard.index);
  std::set<fs::path> seen;
  // A part that goes while the folder is read has been gathered into a new one.
  for (bool settled = false; !std::exchange(settled, true);) {
    for (const fs::path& path : parts.list(".part")) {
      const std::string name = path.filename().string();
      if ((name.starts_with(run) && !name.starts_with(own)) || !seen.insert(path).second) continue;
      if (const auto bytes = PartsFolder::read(path)) {
        builder.take_part(path, *bytes);
      } else {
        settled = false;
      }
    }
  }
  return std::move(builder).finish();
}

}  // namespace askbench
