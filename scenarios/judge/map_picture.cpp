#include "scenarios/judge/map_picture.hpp"

#include <fmt/core.h>

#include "oracles/data/transforms.hpp"
#include "sim/error.hpp"
#include "sim/protocols/adaptation.hpp"

namespace askbench {

bool has_map(const Results& results) { return results.about("family") == Adaptation::name; }

Figure map_picture(const ScenarioSource& source, const Results& results, const Cell& cell) {
  using Mark = Figure::Mark;
  // More marks of one kind would only hide each other.
  constexpr std::size_t most_marks = 4000;
  if (!has_map(results))
    throw InputError(fmt::format("only the {} family has a map", Adaptation::name));
  const Scenario& scenario = tuned_scenario(source, results);
  const Parameters& settings = scenario.points[cell.point].settings["oracle"];
  const auto oracle = std::any_cast<const OracleFactory<Adaptation>&>(
                          scenario.registry->find(Role::oracle, "", settings["type"]).factory)
                          .build(settings, *scenario.inputs);
  oracle->draw(scenario.streams(cell.trial));
  const Adaptation::Setup& setup = oracle->setup();
  std::vector<Item> asked;
  replay_trial(scenario, results, cell, [&](const Value& event) {
    if (event["event"].text() == "query") asked.push_back(static_cast<Item>(event["item"].count()));
  });
  // One thinning for all three, so that their densities can be compared.
  const std::size_t stride =
      std::max(setup.source.points->rows(), setup.target->rows()) / most_marks + 1;
  const auto thinned = [&](const Adaptation::Points& points, std::vector<Item> rows) {
    std::erase_if(rows, [&](Item row) { return row % stride != 0; });
    return select_rows(points, std::move(rows));
  };
  std::array samples{thinned(setup.source.points, first_items(setup.source.points->rows())),
                     thinned(setup.target, first_items(setup.target->rows())),
                     thinned(setup.target, asked)};
  const std::size_t columns = setup.target->columns();
  if (columns > 2) {
    const Transform project =
        fit_transform(Value::Table{{"pca", 2}}, *stack(samples[0], samples[1]));
    for (Adaptation::Points& sample : samples) sample = project(sample);
  }
  Figure figure{
      trial_title(results, cell) + (stride > 1 ? fmt::format(", one point in {}", stride) : ""),
      columns > 2 ? "first principal component" : "x0",
      std::array{"sample", "x1", "second principal component"}.at(
          std::min<std::size_t>(columns - 1, 2))};
  figure.height = 580;
  // Pale rings, orange triangles and black discs.
  figure.layers = {
      {Mark::dots, "source", 5}, {Mark::dots, "target", 4}, {Mark::dots, "queried", 55}};
  for (std::size_t i = 0; i < samples.size(); ++i) {
    for (std::size_t row = 0; row < samples.at(i)->rows(); ++row) {
      const std::vector<double> point = samples.at(i)->row(row);
      figure.layers[i].data.push_back(
          {point[0], columns == 1 ? static_cast<double>(i) : point[1], 0, 0});
    }
  }
  return figure;
}

}  // namespace askbench
