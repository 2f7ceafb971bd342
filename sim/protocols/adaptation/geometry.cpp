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

/// What is derived from a matrix and filed under the matrix's address. It keeps the matrix alive,
/// so that no other can take that address.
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
  return setup.derived->get(distance, [&] { return Geometry(setup, distance, TieOrder()); });
}

Geometry::Geometry(const Adaptation::Setup& setup, const std::string& distance, TieOrder ties)
    : shared_(setup.derived->get("geometry " + distance, [] { return Cache(); })),
      ties_(ties),
      angular_(distance == "cosine"),
      norm_(distance == "manhattan" ? Norm::manhattan : Norm::euclidean),
      source_(embedded(setup.source.points)),
      target_(embedded(setup.target)) {}

const Points& Geometry::embedded(const Points& points) const {
  const auto embed = [&] { return Held<Points>{points, angular_ ? directions(points) : points}; };
  return shared_.get(fmt::to_string(fmt::ptr(points.get())), embed).derived;
}

const TrialNeighbours& Geometry::neighbourhoods(std::size_t k_prime) const {
  return search(Among::both, target_, {.count = k_prime - 1, .first_query = sources()});
}

const TrialNeighbours& Geometry::around_sources(std::size_t count) const {
  return search(Among::both, source_, {.count = count, .first_query = 0});
}

const TrialNeighbours& Geometry::within_target(std::size_t count) const {
  return search(Among::target, target_, {.count = count, .first_query = 0});
}

const TrialNeighbours& Geometry::nearest_sources(const Points& points, std::size_t count) const {
  return search(Among::source, points, {.count = count, .with_distances = true});
}

const TrialNeighbours& Geometry::nearest_targets(const Points& points, std::size_t count) const {
  return search(Among::target, points, {.count = count, .with_distances = true});
}

std::size_t Geometry::sources_in(std::span<const std::uint32_t> ids) const {
  return static_cast<std::size_t>(
      std::ranges::count_if(ids, [&](std::uint32_t id) { return id < sources(); }));
}

const TrialNeighbours& Geometry::search(Among among, const Points& queries,
                                        NeighbourTable::Request request) const {
  request.norm = norm_;
  request.first_id = among == Among::target ? sources() : 0;
  const auto points = [&] {
    if (among == Among::both) return stack(source_, target_);
    return among == Among::source ? source_ : target_;
  };
  const auto find = [&] { return Held<NeighbourTable>{queries, {points, queries, request}}; };
  const std::string key =
      fmt::format("{} {} {} {}", static_cast<int>(among), fmt::ptr(queries.get()), request.count,
                  request.first_query.value_or(UINT32_MAX));
  return settled_.get(key, [&] { return TrialNeighbours(shared_.get(key, find).derived, ties_); });
}

}  // namespace askbench
