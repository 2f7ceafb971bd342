#include "scenarios/parse/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "scenarios/parse/document.hpp"
#include "sim/settings/parameters.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

constexpr std::size_t most_swept_keys = 1000;
constexpr double most_sweep_bytes = 8e9;
/// About what a learner, check or change takes once its defaults are filled in.
constexpr double bytes_of_component = 3000;

/// The number under a key of a table that has not been checked yet, if there is one.
std::optional<double> written_number(const Value* table, std::string_view key) {
  const Value* found = table != nullptr && table->is<Value::Table>() ? table->find(key) : nullptr;
  return found == nullptr ? std::nullopt : number_in(*found);
}

double candidates_in(const Value& tune) {
  double count = 1;
  for (const auto& [key, listing] : tune.table()) {
    count *= listing.is<Value::List>() ? static_cast<double>(listing.list().size())
                                       : written_number(&listing, "count").value_or(1);
  }
  return count;
}

/// The memory that texts and lists take. In tuning, each candidate tried is a learner.
double bytes_within(const Value& value, double most_candidates) {
  double bytes = value.is<std::string>() ? static_cast<double>(value.text().size()) : 0;
  if (value.is<Value::List>()) {
    for (const Value& element : value.list()) {
      bytes += (element.is<Value::Table>() ? bytes_of_component : sizeof(Value)) +
               bytes_within(element, most_candidates);
    }
  } else if (value.is<Value::Table>()) {
    for (const auto& [key, entry] : value.table()) {
      bytes += key == "tune" && entry.is<Value::Table>()
                   ? std::min(candidates_in(entry), most_candidates) * bytes_of_component
                   : bytes_within(entry, most_candidates);
    }
  }
  return bytes;
}

/// Each point keeps its own copy of the settings, and of the steps that it records.
double bytes_of_point(const Value& point) {
  const double record = std::min(written_number(&point, "record").value_or(0), 1e7);
  const double steps = std::min(record, written_number(&point, "horizon").value_or(record));
  return steps * sizeof(std::int64_t) +
         bytes_within(point, written_number(point.find("tuning"), "candidates").value_or(10'000));
}

/// All points share their learners, metrics and trials, so the keys that decide those stay fixed.
bool sweepable(std::string_view key) {
  if (key.starts_with("learner.")) {
    return !key.ends_with(".type") && !key.ends_with(".name") && !key.ends_with(".monitors") &&
           !key.ends_with(".tune") && key.find(".tune.") == std::string_view::npos;
  }
  return key == "horizon" || key.starts_with("labelers.") || key.starts_with("budget.") ||
         key.starts_with("change.") || (key.starts_with("oracle.") && key != "oracle.type");
}

Value::List range_of(const Value& written) {
  using namespace types;
  const Parameters range =
      resolve(written, std::vector<Parameter>{{"from", real(), required, ""},
                                              {"to", real(), required, ""},
                                              {"count", whole(2, most_sweep_points), required, ""},
                                              {"scale", one_of({"linear", "log"}), "linear", ""},
                                              {"round", flag(), false, ""}});
  const double from = range["from"].real();
  const double to = range["to"].real();
  const bool log = range["scale"].text() == "log";
  if (log && !(from > 0 && to > 0))
    range["scale"].refuse("a logarithmic range needs both ends above 0");
  Value::List values;
  double last = std::nan("");
  for (std::size_t i = 0; i < range["count"].count(); ++i) {
    const double share = static_cast<double>(i) / static_cast<double>(range["count"].count() - 1);
    double value =
        log ? std::exp(std::lerp(std::log(from), std::log(to), share)) : std::lerp(from, to, share);
    // Twelve digits, so that 0.3 is the 0.3 that a user would type, and has its identity.
    if (!log && std::abs(value) < 1e-13 * std::abs(to - from)) value = 0;
    value = range["round"].flag() ? std::round(value) : std::stod(fmt::format("{:.12g}", value));
    if (std::exchange(last, value) != value) values.push_back(Value(value).from(written.origin()));
  }
  return values;
}

/// Keys that move in step, with their values.
using Axis = std::vector<std::pair<std::string, Value::List>>;

void link(std::vector<Axis>& axes, const Value& keys) {
  std::vector<std::string> known;
  std::ranges::transform(axes, std::back_inserter(known),
                         [](const Axis& axis) { return axis.size() == 1 ? axis[0].first : ""; });
  Axis joined;
  std::size_t place = axes.size();
  for (const Value& key : keys.list()) {
    const auto index =
        static_cast<std::size_t>(std::ranges::find(known, key.text()) - known.begin());
    if (index == known.size())
      key.refuse(fmt::format("\"{}\" is not swept, or is linked twice", key.text()));
    known[index].clear();
    place = std::min(place, index);
    joined.push_back(std::exchange(axes[index], {})[0]);
    if (joined.back().second.size() != joined[0].second.size())
      key.refuse(fmt::format("\"{}\" has {} values, but \"{}\" has {}", key.text(),
                             joined.back().second.size(), joined[0].first,
                             joined[0].second.size()));
  }
  if (!joined.empty()) axes[place] = std::move(joined);
  std::erase_if(axes, [](const Axis& axis) { return axis.empty(); });
}

std::vector<Axis> axes_of(const Value& sweep) {
  if (sweep.table().size() > most_swept_keys)
    sweep.refuse(fmt::format("at most {} keys may be swept", most_swept_keys));
  std::vector<Axis> axes;
  std::size_t listed = 0;
  for (const auto& [key, values] : sweep.table()) {
    if (key == "linked") continue;
    if (!sweepable(key))
      values.refuse(
          "cannot be swept; allowed: horizon, and the parameters under oracle., learner.NAME., "
          "labelers., change.N. and budget.");
    if (std::ranges::count(sweep.table(), key, &Value::Table::value_type::first) > 1)
      values.refuse("swept twice");
    axes.push_back({{key, listed_values(values)}});
    listed += axes.back()[0].second.size();
    if (listed > 20 * most_sweep_points)
      values.refuse(fmt::format("the sweep lists more than {} values", 20 * most_sweep_points));
  }
  if (const Value* linked = sweep.find("linked")) {
    const Value groups =
        types::list_of(types::list_of(types::text())).read(*linked).value_or(Value{});
    if (!groups.given()) linked->expected("lists of swept keys");
    for (const Value& keys : groups.list()) link(axes, keys);
  }
  return axes;
}

}  // namespace

Value::List listed_values(const Value& listing) {
  if (listing.is<Value::Table>()) return range_of(listing);
  if (!listing.is<Value::List>() || listing.list().empty())
    listing.expected("a list of values, or { from, to, count }");
  return listing.list();
}

void for_each_point(const Value& scenario, const std::function<void(const Value&)>& visit) {
  const Value* sweep = scenario.find("sweep");
  if (sweep == nullptr || !sweep->is<Value::Table>()) {
    visit(scenario);
    return;
  }
  const std::vector<Axis> axes = axes_of(*sweep);
  std::size_t points = 1;
  for (const Axis& axis : axes) {
    points *= axis[0].second.size();
    if (points > most_sweep_points)
      (*sweep)[axis[0].first].refuse(
          fmt::format("the sweep has more than {} points", most_sweep_points));
  }
  Value point = scenario;
  point.entry("sweep").table().clear();
  for (std::size_t index = 0; index < points; ++index) {
    std::size_t stride = points;
    for (const Axis& axis : axes) {
      stride /= axis[0].second.size();
      for (const auto& [key, values] : axis)
        entry_at(point, key, (*sweep)[key]) = values[index / stride % values.size()];
    }
    if (const double bytes = bytes_of_point(point) * static_cast<double>(points);
        bytes > most_sweep_bytes) {
      sweep->refuse(fmt::format(
          "the settings of its {} points would take about {:.0f} GB of memory, and {} GB are "
          "allowed; use fewer points, learners, candidates or `record` steps, or move long lists "
          "to a data file",
          points, bytes / 1e9, most_sweep_bytes / 1e9));
    }
    visit(point);
  }
}

}  // namespace askbench
