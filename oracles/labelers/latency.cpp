#include "oracles/labelers/latency.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "oracles/data/identifiers.hpp"
#include "oracles/data/stored_table.hpp"
#include "oracles/data/table.hpp"
#include "oracles/data/text.hpp"
#include "sim/roles.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {

namespace {

std::vector<double> read_times(const Value& setting, const Inputs& inputs) {
  const Value& file = setting["file"];
  const Value& column = setting["column"];
  const Content content = read_text_columns(
      file, setting, column.given() ? Value::List{column} : Value::List{}, inputs);
  const std::vector<Labels>& columns = content.categories;
  if (column.given())
    return durations(content, find_column(column, columns.size(), content.plan.names), file);
  std::vector<Item> numeric = first_items(columns.size());
  std::erase_if(numeric, [&](Item each) {
    return std::ranges::count(columns[each].classes, Look::number, look_of) == 0;
  });
  if (numeric.size() != 1 || is_id_header(content.category_names[numeric[0]]))
    file.refuse(
        fmt::format("say which `column` has the times: {}", listed(content.category_names)));
  return durations(content, numeric[0], file);
}

}  // namespace

Type Latency::type() {
  using namespace types;
  std::vector<Parameter> fields{
      {"exponential", real_above(0), unset(), "an exponential time with this mean"},
      {"lognormal", real_above(0), unset(), "a log-normal time with this median"},
      {"sigma", real_above(0), unset(), "the deviation of its logarithm; by default 1"},
      {"file", path(), unset(), "a time drawn from a column of this table"},
      {"column", column_name(), unset(), "that column, if several hold numbers"}};
  std::ranges::copy(layout_parameters(), std::back_inserter(fields));
  return either(real_from(0), table_of(std::move(fields)));
}

Latency Latency::from(const Value& setting, const Inputs& inputs) {
  if (setting.is<double>())
    return {[time = setting.real()](Random&) { return time; }, setting.real()};
  const auto given = [&](const char* key) { return setting[key].given(); };
  if (std::ranges::count_if(std::array{"exponential", "lognormal", "file"}, given) != 1)
    setting.refuse("give exactly one of `exponential`, `lognormal` and `file`");
  if (given("sigma") && !given("lognormal")) setting["sigma"].refuse("it goes with `lognormal`");
  if (given("column") && !given("file")) setting["column"].refuse("it goes with `file`");
  for (const Parameter& key : layout_parameters()) {
    if (setting[key.name].given() && !given("file"))
      setting[key.name].refuse("it goes with `file`");
  }
  if (given("exponential"))
    return {[mean = setting["exponential"].real()](Random& random) {
      return mean * random.exponential();
    }};
  if (given("lognormal")) {
    const double sigma = given("sigma") ? setting["sigma"].real() : 1;
    if (sigma > 20) setting["sigma"].expected("at most 20");
    return {[median = setting["lognormal"].real(), sigma](Random& random) {
      return median * std::exp(sigma * random.normal());
    }};
  }
  const auto& times = inputs.derived().get("times " + to_toml(setting),
                                           [&] { return read_times(setting, inputs); });
  return {[&times](Random& random) { return times[random.below(times.size())]; }};
}

std::vector<double> durations(const Content& content, std::size_t column, const Value& path) {
  const Labels& cells = content.categories[column];
  std::vector<double> values(cells.classes.size());
  std::ranges::transform(cells.classes, values.begin(),
                         [](const std::string& cell) { return parse_number(cell).value_or(-1); });
  std::vector<double> times;
  for (const std::uint32_t id : cells.ids) {
    if (!(values[id] >= 0 && values[id] <= types::largest_real)) {
      path.refuse(
          fmt::format("{}: {}: a time is {}; expected a number from 0, with no unit or thousands "
                      "mark, and a decimal point unless `decimal` says otherwise",
                      path.path().string(), row_place(content, times.size()),
                      cells.classes[id].empty() ? "missing" : printable(cells.classes[id])));
    }
    times.push_back(values[id]);
  }
  return times;
}

Hours::Hours(const Value& hours, double day) : length_(day), day_(day) {
  if (!hours.given()) return;
  const std::vector<double> ends = hours.reals();
  if (ends.size() != 2 || ends[0] >= day || ends[1] > day || ends[0] == ends[1])
    hours.expected(fmt::format("[start, end], two different times within the day of {}", day));
  start_ = ends[0];
  length_ = ends[1] - ends[0] + (ends[1] < ends[0] ? day : 0);
}

// A shift counts as begun a billionth of a day early, so that waking for it cannot round to too
// soon.
double Hours::shift(double now) const {
  return all_day() ? 0 : std::floor((now - start_) / day_ + 1e-9);
}

double Hours::wait(double now) const {
  const double since = now - start_ - shift(now) * day_;
  return all_day() || since < length_ ? 0 : std::max(day_ - since, now * 1e-15);
}

}  // namespace askbench
