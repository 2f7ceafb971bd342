#pragma once

#include <deque>
#include <string>

#include "sim/protocols/cover.hpp"

namespace askbench {

/// What every cover oracle shares. Each is a finite pool of objectives; this decides which come
/// when, what the learner is told of them, and what advisers say.
class Rounds : public Cover::Oracle {
 public:
  /// An oracle's own parameters, followed by those of this class.
  static std::vector<Parameter> parameters(std::vector<Parameter> own);

  Outline outline() const override;
  void draw(const Streams& streams) final;
  const Cover::Setup& setup() const final { return setup_; }
  const Cover::Advice& advice() const final { return advice_; }
  const Cover::Truth& truth() const final { return truth_; }
  Cover::Feedback answer(const Cover::Action& order) final;

 protected:
  /// `weights` say how often each objective comes. `costs` hold unless the user gives some.
  void define(const Parameters& parameters, std::vector<double> costs, std::vector<double> weights);

  /// Whether the objectives are numbered by the rows of a file. The adversaries, which go by those
  /// numbers, then go by the order of ties instead.
  virtual bool numbered_by_rows() const { return true; }
  /// Draws whatever the pool depends on in this trial.
  virtual void draw_pool(const Streams& /*streams*/) {}
  /// Called at most once for each objective in each learner's trial.
  virtual std::shared_ptr<const Objective> make_objective(std::size_t index) = 0;

 private:
  enum class Draw : std::uint8_t { uniform, each_once, rotating, switching, adaptive };

  const std::shared_ptr<const Objective>& objective(std::size_t index);
  std::size_t next_index();
  std::size_t overdue_index();
  std::size_t weighted_index(std::size_t begin, std::size_t end);
  std::size_t worst_index();
  void prepare_round();
  void advise();

  Cover::Setup setup_;
  Draw draw_ = Draw::uniform;
  std::size_t period_ = 1;
  std::size_t per_round_ = 1;
  std::size_t rotation_ = 0;
  std::vector<double> skills_;
  std::vector<double> weights_;

  /// The objectives in the order in which they are drawn from, and the running sum of their
  /// weights.
  std::vector<Item> lineup_;
  std::vector<double> cumulative_;
  Random random_;
  Random advice_random_;
  Cover::Truth pool_;
  std::size_t round_ = 0;
  std::size_t drawn_ = 0;
  std::vector<Item> deck_;                       ///< For `each_once`.
  std::vector<double> credits_;                  ///< For `rotating`: how overdue each objective is.
  std::deque<std::vector<double>> past_losses_;  ///< For `adaptive`: each one's, in recent rounds.
  std::vector<std::size_t> next_;
  Cover::Advice advice_;
  Cover::Truth truth_;
};

}  // namespace askbench
