#include "oracles/adaptation/shift.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/math/kernels.hpp"
#include "sim/protocols/adaptation/geometry.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

using Label = Adaptation::Label;

// On a dataset, a point is inside the source's support if so many of its nearest neighbours are
// source points. These are anda-safe's defaults.
constexpr std::size_t covering_sources = 7;
constexpr std::size_t covering_neighbourhood = 21;

std::vector<double> projections(const Matrix& points, std::span<const double> direction) {
  std::vector<double> heights(points.rows());
  for (std::size_t row = 0; row < heights.size(); ++row)
    heights[row] = points.sparse() != nullptr ? points.sparse()->dot(row, direction)
                                              : dot(points.row(row), direction);
  return heights;
}

}  // namespace

std::vector<Parameter> Shift::parameters(std::vector<Parameter> own) {
  using namespace types;
  std::vector<Parameter> stream = Schedule::parameters();
  stream[0].help = "so many points come from the source's distribution before the shift";
  stream.push_back(
      {"length", whole(1), unset(), "its points; by default as many as the target has"});
  own.push_back({"stream", either(flag(), table_of(std::move(stream))), false,
                 "the target arrives point by point, each to be asked then or never"});
  own.push_back(
      Parameter{"concept_shift", chance(), 0.0,
                "the share of the target, beyond a random plane, where each class becomes the "
                "next, or a real label is mirrored",
                Timing::changeable}
          .idle_if([](const Value&,
                      const Outline& outline) { return outline.answers.classes.size() == 1; },
                   "there is only one class"));
  return own;
}

bool Shift::streams_target(const Parameters& parameters) {
  return !parameters["stream"].is<bool>() || parameters["stream"].flag();
}

void Shift::define(const Parameters& parameters, Outline outline, std::optional<Law> law,
                   bool varies) {
  law_ = std::move(law);
  concept_shift_ = parameters["concept_shift"].real();
  if (streams_target(parameters)) {
    plan_stream(parameters["stream"], outline);
  } else {
    outline.traits.push_back(Trait::whole_target);
    outline.omitted = {"running_error", "recent_error"};
  }
  if (!outline.horizon) outline.horizon = outline.items;
  const std::vector<std::string>& classes = outline.answers.classes;
  outline.answers.numeric = classes.empty();
  if (classes.empty()) {
    outline.omitted.insert(outline.omitted.end(), {"error", "balanced_error"});
  } else {
    outline.omitted.emplace_back("squared_error");
    outline.traits.insert(outline.traits.end(), {Trait::margins, Trait::classes});
    outline.constants["most_loss"] = 1;
  }
  for (std::size_t index = 0; index < classes.size(); ++index)
    outline.series.push_back(Adaptation::class_error(index, printable(classes[index])));
  if (law_) {
    outline.constants["bayes"] = law_->bayes;
  } else {
    outline.omitted.emplace_back("excess_error");
  }
  if (concept_shift_ > 0) outline.constants.erase("lipschitz");
  outline_ = std::make_shared<Outline>(std::move(outline));
  if (!varies && !shifted_ && concept_shift_ == 0) {
    draw({});
    varies_ = false;
  }
}

/// While the shift is under way, the two distributions take turns in proportion.
void Shift::plan_stream(const Value& stream, Outline& outline) {
  const bool detailed = stream.is<Value::Table>();
  const Schedule schedule = detailed ? Schedule::from(stream) : Schedule{};
  const std::size_t length =
      detailed && stream["length"].given() ? stream["length"].count() : outline.items;
  std::vector<bool> shifted;
  double owed = 0;
  while (shifted.size() < length) {
    owed += schedule.weight(static_cast<double>(shifted.size()));
    shifted.push_back(owed >= 0.5);
    owed -= shifted.back() ? 1 : 0;
    spare_ += shifted.back() ? 0 : 1;
    if (shifted.size() - spare_ > outline.items || spare_ > 50'000'000)
      stream["length"].expected(
          fmt::format("at most {}, by when the points are used up", shifted.size() - 1));
  }
  shifted_ = std::make_shared<std::vector<bool>>(std::move(shifted));
  outline.traits.push_back(Trait::stream);
  if (spare_ > 0) outline.constants["streamed_sources"] = static_cast<double>(spare_);
  outline.horizon = outline.items = length;
  outline.notes.push_back(fmt::format(
      "a stream of {} points, {} of them from the source's distribution", length, spare_));
}

void Shift::draw(const Streams& streams) {
  ties_ = streams.ties();
  if (!varies_) return;
  Domains domains = draw_domains(streams, spare_);
  if (concept_shift_ > 0) relabel(domains, streams("concept"));
  if (shifted_) domains.target = stream_of(domains);
  adopt(domains);
}

/// Applies the concept shift. Rotating the classes or mirroring a label leaves the Bayes error as
/// it was.
void Shift::relabel(Domains& domains, Random random) const {
  std::vector<double> direction(domains.source.sample.points->columns());
  std::ranges::generate(direction, [&] { return random.normal(); });
  std::vector<double> heights = projections(*domains.target.sample.points, direction);
  std::ranges::sort(heights);
  const auto kept = static_cast<std::size_t>(
      std::round((1 - concept_shift_) * static_cast<double>(heights.size())));
  const double plane = kept == 0 ? -HUGE_VAL : heights[kept - 1];
  const auto classes = static_cast<double>(outline_->answers.classes.size());
  const auto [low, high] = std::ranges::minmax(*domains.source.sample.labels);
  for (Adaptation::Sample* sample : {&domains.target.sample, &domains.test.sample}) {
    heights = projections(*sample->points, direction);
    std::vector<Label> labels = *sample->labels;
    for (std::size_t i = 0; i < labels.size(); ++i) {
      if (heights[i] > plane)
        labels[i] = classes > 0 ? std::fmod(labels[i] + 1, classes) : low + high - labels[i];
    }
    sample->labels = std::make_shared<std::vector<Label>>(std::move(labels));
  }
}

/// Moves the source's spare points into the stream, at the rounds that `plan_stream` chose.
Shift::Domain Shift::stream_of(Domains& domains) const {
  auto& [source, target, test] = domains;
  const auto sources = static_cast<std::uint32_t>(source.sample.points->rows());
  const auto shown = static_cast<std::uint32_t>(sources - spare_);
  std::vector<std::uint32_t> ids;
  std::vector<std::uint32_t> rows;
  std::vector<Label> labels;
  std::array next{shown, 0U};
  for (const bool shifted : *shifted_) {
    const Domain& from = shifted ? target : source;
    const std::uint32_t row = next.at(shifted ? 1 : 0)++;
    if (row >= from.sample.points->rows())
      throw std::runtime_error("the split left too few points for the stream");
    ids.push_back(shifted ? sources + row : row);
    rows.push_back(from.rows ? (*from.rows)[row] : static_cast<std::uint32_t>(rows.size()));
    labels.push_back((*from.sample.labels)[row]);
  }
  Domain stream{{select_rows(stack(source.sample.points, target.sample.points), std::move(ids)),
                 std::make_shared<std::vector<Label>>(std::move(labels))},
                std::make_shared<std::vector<std::uint32_t>>(std::move(rows))};
  source.sample = {row_range(source.sample.points, 0, shown),
                   std::make_shared<std::vector<Label>>(source.sample.labels->begin(),
                                                        source.sample.labels->begin() + shown)};
  return stream;
}

void Shift::adopt(const Domains& domains) {
  const auto& [source, target, test] = domains;
  setup_ = {source.sample, target.sample.points, outline_->answers.classes, shifted_ != nullptr};
  setup_.shuffled = law_.has_value();  // A synthetic target's points are drawn independently.
  truth_ = {test.sample, target.sample.labels, test.rows};
  rows_ = target.rows;
  if (law_) {
    truth_.bayes = law_->bayes;
    truth_.weight_ratio = law_->weight_ratio;
    truth_.inside = [points = setup_.target, in_source = law_->in_source](Item x) {
      return in_source(points->row(x));
    };
    return;
  }
  truth_.inside = [setup = setup_](Item x) {
    const Geometry& geometry = Geometry::of(setup, "euclidean");
    return geometry.sources_in(geometry.neighbourhoods(covering_neighbourhood)[x]) >=
           covering_sources;
  };
}

double Shift::margin(Item item) const {
  if (law_) return law_->margin(setup_.target->row(item));
  const std::vector<Label>& labels = *truth_.target_labels;
  return local_margin(
      setup_.target, item, [&](Item other) { return labels[other] == labels[item]; }, ties_);
}

}  // namespace askbench
