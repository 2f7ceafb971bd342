#include "oracles/search/marker.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

namespace askbench {
namespace {

using Groups = std::vector<std::vector<std::uint32_t>>;

Groups tiles_of(const Value& tiles, std::size_t features) {
  const std::size_t width = tiles["width"].count();
  const std::size_t size = tiles["size"].count();
  if (features % width != 0)
    tiles["width"].expected(fmt::format("a divisor of the {} features", features));
  const std::size_t across = (width + size - 1) / size;
  Groups groups(across * ((features / width + size - 1) / size));
  for (std::uint32_t pixel = 0; pixel < features; ++pixel)
    groups[pixel / width / size * across + pixel % width / size].push_back(pixel);
  return groups;
}

Groups listed_groups(const Value& lists, std::size_t features) {
  Groups groups;
  std::vector<bool> taken(features);
  for (const Value& list : lists.list()) {
    groups.emplace_back();
    for (const Value& feature : list.list()) {
      if (feature.count() >= features || taken[feature.count()]) {
        feature.expected(fmt::format("a feature below {} that is in no other group", features));
      }
      taken[feature.count()] = true;
      groups.back().push_back(static_cast<std::uint32_t>(feature.count()));
    }
  }
  return groups;
}

bool never_marks(const Value& marks, const Outline& /*outline*/) {
  return marks["probability"].given() && marks["probability"].real() == 0 &&
         marks["wrong"].real() == 0;
}

bool all_features_are_relevant(const Value& /*marks*/, const Outline& outline) {
  const auto relevant = outline.constants.find("relevant_features");
  return relevant != outline.constants.end() &&
         relevant->second == outline.constants.at("dimension");
}

}  // namespace

Parameter Marker::parameter(const std::vector<Parameter>& more) {
  using namespace types;
  Type tiles = table_of({{"width", whole(1), required, "pixels in a row of the image"},
                         {"size", whole(1), required, "the side of a square"}});
  tiles.allowed = "{ width = W, size = N } for the squares of an image";
  std::vector<Parameter> fields = more;
  const Parameter wrong{"wrong", chance(), 0.0, "the same for a feature that is not relevant"};
  fields.insert(fields.end(),
                {{"probability", chance(), unset(),
                  "of marking a relevant feature that the item has; by default 0.1"},
                 wrong.idle_if(all_features_are_relevant, "every feature is relevant"),
                 {"groups", either(list_of(list_of(whole(0))), tiles), unset(),
                  "features that are marked together"}});
  for (Parameter& field : fields) {
    if (field.name != "probability" && field.name != "wrong")
      field = field.idle_if(never_marks, "no feature is ever marked");
  }
  return {"marks", table_of(std::move(fields)), unset(),
          "gives feature feedback, and records `features_found`"};
}

Marker::Marker(const Parameters& marks, std::size_t features, double usual_chance)
    : chance_(marks["probability"].given() ? marks["probability"].real() : usual_chance),
      wrong_(marks["wrong"].real()),
      group_of_(features) {
  if (const Value& groups = marks["groups"]; groups.given()) {
    groups_ =
        groups.is<Value::Table>() ? tiles_of(groups, features) : listed_groups(groups, features);
  }
  std::iota(group_of_.begin(), group_of_.end(), groups_.size());
  for (std::uint32_t group = 0; group < groups_.size(); ++group) {
    for (const std::uint32_t feature : groups_[group]) group_of_[feature] = group;
  }
}

std::vector<std::uint32_t> Marker::mark(const Matrix& arms, Item item,
                                        const std::function<bool(std::uint32_t)>& relevant,
                                        Random& random) const {
  SparseRows own;
  if (arms.sparse() == nullptr) own.push_dense(arms.row(item));
  std::map<std::uint32_t, bool> present;
  for (const std::uint32_t feature :
       arms.sparse() != nullptr ? arms.sparse()->columns_of(item) : own.columns) {
    const bool matters = relevant(feature);
    if (matters || wrong_ > 0) present[group_of_[feature]] |= matters;
  }
  std::vector<std::uint32_t> marks;
  for (const auto& [group, matters] : present) {
    if (random.uniform() >= (matters ? chance_ : wrong_)) continue;
    if (group < groups_.size()) {
      std::ranges::copy(groups_[group], std::back_inserter(marks));
    } else {
      marks.push_back(static_cast<std::uint32_t>(group - groups_.size()));
    }
  }
  std::ranges::sort(marks);
  return marks;
}

}  // namespace askbench
