#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "oracles/builtin.hpp"
#include "oracles/data/dataset.hpp"
#include "oracles/data/formats/format.hpp"
#include "oracles/data/stage.hpp"
#include "sim/math/kernels.hpp"
#include "sim/protocols/search.hpp"

namespace askbench {
namespace {

/// Goes through 0 ... count - 1 in random order, and then again in another. It is Fisher and
/// Yates's shuffle, keeping only the places that have been swapped, so a short trial costs little.
class RandomPasses {
 public:
  RandomPasses() = default;
  RandomPasses(std::size_t count, Random random) : count_(count), random_(random) {}

  std::size_t next() {
    if (left_ == 0) left_ = count_;
    const std::size_t place = random_.below(left_--);
    const std::size_t last = take(left_);
    if (place == left_) return last;
    return std::exchange(swapped_.try_emplace(place, place).first->second, last);
  }

 private:
  std::size_t take(std::size_t place) {
    const auto swapped = swapped_.extract(place);
    return swapped ? swapped.mapped() : place;
  }

  std::size_t count_ = 0;
  std::size_t left_ = 0;
  Random random_;
  std::unordered_map<std::size_t, std::size_t> swapped_;
};

/// Two rows, as short and as long as any row of the matrix is once a 1 is added to it.
Search::Arms extremes_with_intercept(const Matrix& matrix) {
  return matrix.derived().get("extremes with an intercept", [&]() -> Search::Arms {
    double shortest = HUGE_VAL;
    double longest = 0;
    for (std::size_t row = 0; row < matrix.rows(); ++row) {
      const double size = matrix.sparse() != nullptr ? length(matrix.sparse()->values_of(row))
                                                     : length(matrix.row(row));
      shortest = std::min(shortest, size);
      longest = std::max(longest, size);
    }
    return std::make_shared<DenseMatrix>(2, std::vector{shortest, 1.0, longest, 1.0});
  });
}

/// Each round shows a row. Arm a is that row in block a of a vector as long as all the classes'
/// blocks, so a linear learner fits one model for each class.
class Contextual final : public Search::Oracle {
 public:
  Contextual(const Parameters& parameters, const Inputs& inputs)
      : data_(std::make_shared<Parameters>(parameters["data"])),
        inputs_(&inputs),
        stage_rows_(stage_rows(parameters, {"data"}, inputs).data()),
        caveat_(std::make_shared<std::string>(stage_caveat(parameters))),
        intercept_(parameters["intercept"].flag()) {
    draw_rows({});
    if (const std::size_t columns = classes() * width(); columns > most_columns) {
      data_->refuse(fmt::format("{} classes make arms of {} features; the limit is {}", classes(),
                                columns, most_columns));
    }
  }

  Outline outline() const override {
    return {.items = classes(),
            .horizon = table_->rows(),
            .traits = {Trait::repeats},
            .notes = table_->describe("data"),
            .caveat = *caveat_,
            .answers = Search::answers(true),
            .constants = {{"reward_range", 1}}};
  }

  void draw(const Streams& streams) override {
    if ((*data_)["per_trial"].flag()) draw_rows(streams);
    order_ = {table_->rows(), streams("rows")};
    next_row();
    truth_ = std::make_shared<Search::Truth>(rewards());
    setup_ = {
        .features = arms_,
        .extremes = intercept_ ? extremes_with_intercept(*table_->features) : table_->features,
        .rewards = {.noise_bound = 0.5, .theta_bound = 1, .low = 0, .high = 1, .binary = true}};
  }

  const Search::Setup& setup() const override { return setup_; }
  const Search::Arms& arms() const override { return arms_; }
  const Search::Truth& truth() const override { return *truth_; }

  Search::Feedback answer(const Item& arm) override {
    truth_ = std::make_shared<Search::Truth>(rewards());
    Search::Feedback feedback{.reward = truth_->mean(arm), .arms = arms_};
    next_row();
    return feedback;
  }

 private:
  const Labels& labels() const { return labels_of(*table_, *data_); }
  std::size_t classes() const { return labels().classes.size(); }
  std::size_t width() const { return table_->features->columns() + (intercept_ ? 1 : 0); }

  void draw_rows(const Streams& streams) {
    table_ =
        std::make_shared<Table>(flagged_rows(draw_table(*data_, *inputs_, streams), *stage_rows_));
    if (table_->rows() == 0) data_->refuse("it has too few rows to share with tuning");
  }

  std::vector<double> rewards() const {
    std::vector<double> rewards(classes());
    rewards[labels().ids[row_]] = 1;
    return rewards;
  }

  void next_row() {
    row_ = order_.next();
    SparseRows own;
    own.push_dense(table_->features->row(row_));
    if (intercept_) own.push(static_cast<std::uint32_t>(width() - 1), 1);
    SparseRows blocks;
    for (std::size_t arm = 0; arm < classes(); ++arm) {
      for (std::size_t i = 0; i < own.values.size(); ++i)
        blocks.push(static_cast<std::uint32_t>(arm * width() + own.columns[i]), own.values[i]);
      blocks.end_row();
    }
    arms_ = std::make_shared<SparseMatrix>(classes() * width(), std::move(blocks));
  }

  std::shared_ptr<const Parameters> data_;
  const Inputs* inputs_;
  const FileRowFlags* stage_rows_;
  std::shared_ptr<const std::string> caveat_;
  bool intercept_;
  std::shared_ptr<const Table> table_;
  Search::Setup setup_;
  RandomPasses order_;
  std::size_t row_ = 0;
  Search::Arms arms_;
  std::shared_ptr<const Search::Truth> truth_;
};

}  // namespace

void add_contextual(Registry& registry) {
  registry.add_oracle<Search, Contextual>(
      {.name = "contextual",
       .summary =
           "A classification table as a contextual bandit. Each round shows a row; the arms are "
           "the classes, and the right one earns 1. The rows come in random order, and none comes "
           "again until all have. The horizon is by default one such pass. It declares R = 1/2 and "
           "S = 1.",
       .parameters = {{"data", data_table(), types::required, "the rows and their classes"},
                      {"intercept", types::flag(), true,
                       "add a feature that is always 1, after the transforms"},
                      stage_parameter()}});
}

}  // namespace askbench
