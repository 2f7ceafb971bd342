#include <fmt/core.h>

#include "oracles/builtin.hpp"
#include "oracles/data/dataset.hpp"
#include "oracles/data/formats/format.hpp"
#include "sim/protocols/search.hpp"

namespace askbench {
namespace {

/// Each round shows a random row. Arm a is that row in block a of a vector as long as all the
/// classes' blocks, so a linear learner fits one model for each class.
class Contextual final : public Search::Oracle {
 public:
  Contextual(const Parameters& parameters, const Inputs& inputs)
      : data_(std::make_shared<Parameters>(parameters["data"])), inputs_(&inputs) {
    table_ = std::make_shared<Table>(draw_table(*data_, inputs, {}));
    if (const std::size_t columns = classes() * table_->features->columns();
        columns > most_columns) {
      data_->refuse(fmt::format("{} classes make arms of {} features; the limit is {}", classes(),
                                columns, most_columns));
    }
  }

  Outline outline() const override {
    return {.items = classes(),
            .traits = {Trait::repeats},
            .notes = table_->describe("data"),
            .answers = Search::answers(true),
            .constants = {{"reward_range", 1}}};
  }

  void draw(const Streams& streams) override {
    if ((*data_)["per_trial"].flag())
      table_ = std::make_shared<Table>(draw_table(*data_, *inputs_, streams));
    random_ = streams("rows");
    next_row();
    truth_ = std::make_shared<Search::Truth>(rewards());
    setup_ = {
        .features = arms_,
        .extremes = table_->features,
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

  std::vector<double> rewards() const {
    std::vector<double> rewards(classes());
    rewards[labels().ids[row_]] = 1;
    return rewards;
  }

  void next_row() {
    row_ = random_.below(table_->rows());
    SparseRows own;
    own.push_dense(table_->features->row(row_));
    const std::size_t width = table_->features->columns();
    SparseRows blocks;
    for (std::size_t arm = 0; arm < classes(); ++arm) {
      for (std::size_t i = 0; i < own.values.size(); ++i)
        blocks.push(static_cast<std::uint32_t>(arm * width + own.columns[i]), own.values[i]);
      blocks.end_row();
    }
    arms_ = std::make_shared<SparseMatrix>(classes() * width, std::move(blocks));
  }

  std::shared_ptr<const Parameters> data_;
  const Inputs* inputs_;
  std::shared_ptr<const Table> table_;
  Search::Setup setup_;
  Random random_;
  std::size_t row_ = 0;
  Search::Arms arms_;
  std::shared_ptr<const Search::Truth> truth_;
};

}  // namespace

void add_contextual(Registry& registry) {
  registry.add_oracle<Search, Contextual>(
      {.name = "contextual",
       .summary =
           "A classification table as a contextual bandit. Each round draws a row; the arms are "
           "the classes, and the right one earns 1. It declares R = 1/2 and S = 1.",
       .parameters = {{"data", data_table(), types::required, "the rows and their classes"}}});
}

}  // namespace askbench
