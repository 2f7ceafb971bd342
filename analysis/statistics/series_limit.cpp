#include "analysis/statistics/series_limit.hpp"

#include <cmath>

#include "analysis/storage/stored_json.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {

SeriesLimit::SeriesLimit(const Results& results, const Series& series) {
  if (series.most.empty()) return;
  formula_.emplace(series.most);
  if (results.about("judging").empty()) return;
  const Value record = stored_json(results, "judging");
  const Value* tables = record.is<Value::Table>() ? record.find("constants") : nullptr;
  if (tables != nullptr && tables->is<Value::List>()) constants_ = tables->list();
}

double SeriesLimit::at(std::size_t point, double step) {
  if (!formula_) return std::nan("");
  std::ranges::transform(
      formula_->names(), formula_->arguments().begin(),
      [&](const std::string& name) { return name == "step" ? step : constant(point, name); });
  const auto unknown = [](double argument) { return std::isnan(argument); };
  return std::ranges::any_of(formula_->arguments(), unknown) ? std::nan("") : (*formula_)();
}

double SeriesLimit::constant(std::size_t point, const std::string& name) const {
  for (const std::size_t place : {point, std::size_t{0}}) {
    if (place >= constants_.size() || !constants_[place].is<Value::Table>()) break;
    if (const Value* value = constants_[place].find(name))
      return number_in(*value).value_or(std::nan(""));
  }
  return std::nan("");
}

}  // namespace askbench
