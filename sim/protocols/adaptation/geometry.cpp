#include "sim/protocols/adaptation/geometry.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/math/kernels.hpp"

namespace askbench {
namespace {

using Points = Geometry::Points;

/// Rows at unit length, between which the Euclidean distance rises with the angle. A row of zeros
/// gets a 1 in a further column, and so stands at a right angle to every other.
class Directions final : public Matrix {
 public:
  explicit Directions(Points rows)
      : Matrix(rows->rows(), rows->columns() + 1), rows_(std::move(rows)) {}

  void read(std::size_t row, std::span<double> values) const override {
    const auto own = values.first(values.size() - 1);
    rows_->read(row, own);
    const double size = length(own);
    if (size > 0) divide(own, size);
    values.back() = size > 0 ? 0 : 1;
  }

 private:
  Points rows_;
};

Points directions(const Points& points) {
  const SparseRows* sparse = points->sparse();
  if (sparse == nullptr) return std::make_shared<Directions>(points);
  SparseRows rows;
  for (std::size_t row = 0; row < sparse->size(); ++row) {
    const double size = length(sparse->values_of(row));
    if (size == 0) rows.push(static_cast<std::uint32_t>(points->columns()), 1);
    for (std::size_t i = sparse->starts[row]; size > 0 && i < sparse->starts[row + 1]; ++i)
      rows.push(sparse->columns[i], sparse->values[i] / size);
    rows.end_row();
  }
  return std::make_shared<SparseMatrix>(points->columns() + 1, std::move(rows));
}

/// What is derived from a matrix and filed under its address, which must then stay its own.
template <class T>
struct Held {
  Points points;
  T derived;
};

}  // namespace

Parameter Geometry::parameter() {
  return {"distance", types::one_of({"euclidean", "cosine", "manhattan"}), "euclidean",
          "how neighbours are ranked"};
}

const Geometry& Geometry::of(const Adaptation::Setup& setup, const std::string& distance) {
  return setup.derived->get(distance, [&] { return Geometry(setup, distance); });
}

Geometry::Geometry(const Adaptation::Setup& setup, const std::string& distance)
    : angular_(distance == "cosine"),
      norm_(distance == "manhattan" ? Norm::manhattan : Norm::euclidean),
      source_(embedded(setup.source.points)),
      target_(embedded(setup.target)) {}

const Points& Geometry::embedded(const Points& points) const {
  const auto embed = [&] { return Held<Points>{points, angular_ ? directions(points) : points}; };
  return cache_.get(fmt::to_string(fmt::ptr(points.get())), embed).derived;
}

const Geometry::Neighbourhoods& Geometry::neighbourhoods(std::size_t k_prime) const {
  return cache_.get(fmt::to_string(k_prime), [&] {
    const Points all = stack(source_, target_);
    const std::size_t width = std::min(k_prime, all->rows()) - 1;
    Neighbourhoods found{width, Buffer<std::uint32_t>(target_->rows() * width)};
    nearest_neighbours(
        *all, *target_, k_prime,
        [&](std::size_t x, std::span<const Neighbour> nearest) {
          // Copies of x with lower ids can crowd it out; the last of them then makes way.
          const std::size_t self = sources() + x;
          const auto others = found.ids.span().subspan(x * width, width);
          for (std::size_t from = 0, to = 0; to < others.size(); ++from) {
            others[to] = nearest[from].id;
            to += nearest[from].id == self ? 0 : 1;
          }
        },
        norm_);
    return found;
  });
}

std::size_t Geometry::sources_in(std::span<const std::uint32_t> neighbourhood) const {
  return static_cast<std::size_t>(
      std::ranges::count_if(neighbourhood, [&](std::uint32_t id) { return id < sources(); }));
}

const NeighbourLists& Geometry::nearest_sources(const Points& points, std::size_t count) const {
  return nearest_among(source_, 0, points, count);
}

const NeighbourLists& Geometry::nearest_targets(const Points& points, std::size_t count) const {
  return nearest_among(target_, sources(), points, count);
}

const NeighbourLists& Geometry::nearest_among(const Points& among, std::uint32_t first_id,
                                              const Points& points, std::size_t count) const {
  const auto find = [&] {
    Held<NeighbourLists> held{points, {points->rows(), count}};
    held.derived.show(*among, [=](std::uint32_t row) { return first_id + row; }, *points, norm_);
    return held;
  };
  return cache_.get(fmt::format("{} {} {}", first_id, fmt::ptr(points.get()), count), find).derived;
}

const NeighbourLists& Geometry::nearest_earlier(std::size_t count, std::size_t window) const {
  return cache_.get(fmt::format("{} {}", count, window), [&] {
    NeighbourLists lists(target_->rows(), count);
    lists.show(*source_, std::identity{}, *row_range(target_, 0, std::min(window, target_->rows())),
               norm_);
    show_earlier_rows(target_, sources(), window, norm_, lists);
    return lists;
  });
}

}  // namespace askbench
