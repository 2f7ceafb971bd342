#pragma once

#include <algorithm>
#include <deque>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "sim/engine/cast.hpp"
#include "sim/engine/world.hpp"
#include "sim/error.hpp"

namespace askbench {

/// The one loop on which every protocol is played. Feedback goes to the learner and the score to
/// the referee; the two never meet.
///
/// A step ends whenever a query is over, answered or not, or a stream's point is passed. The scores
/// are charged in the order of issue, so the totals at step n are those of the first n queries,
/// whatever became of their answers.
template <Protocol P>
class TrialLoop final : public SteppedTrialOf<P> {
 public:
  TrialLoop(Cast<P> cast, const Rules& rules, const Streams& streams,
            const TrialListeners& listeners)
      : cast_(std::move(cast)),
        rules_(rules),
        pacing_(rules.pacing),
        clock_(listeners.trace),
        labelers_(rules.labelers ? rules.labelers(clock_, streams) : nullptr),
        arrivals_(streams("arrivals")),
        record_(rules.series, rules.steps.size(), rules.details),
        progress_(listeners.progress),
        progress_stride_(std::min<std::size_t>(rules.horizon / 128 + 1, 1024)),
        most_queries_(std::min(rules.affordable, rules.budget.queries)) {
    if constexpr (Streamable<P>) streaming_ = cast_.referee.streaming();
    if (pacing_.arrival_rate > 0) {
      await_arrival();
    } else {
      arrived_ = unlimited;
      invite();
    }
  }

  Outcome run() && {
    while (await_move()) play(cast_.learner->act(context()));
    for (auto& watch : cast_.watches)
      watch.note(watch.monitor->at_end(*cast_.learner, cast_.world.current().truth()), step_);
    const std::size_t unreached = record_.checkpoint();
    measure_the_rest();
    conclude(cast_.referee, record_);
    record_.carry_forward();
    const Status status = ending_.value_or(Status::stalled);
    if (forfeited(status)) record_.forfeit(unreached);
    if (clock_.traced()) clock_.trace("end", {{"status", std::string(name_of(status))}});
    Details details = std::move(record_.details());
    return {status, std::move(record_).values(), std::move(details), usage()};
  }

  bool await_move() override {
    while (!over_) {
      if (turn_ == Turn::open) {
        if (open_round()) return true;
      } else if (clock_.idle() || (ending_ && step_ == rounds_)) {
        close();
      } else if (!Budget::within(clock_.next_time(), rules_.budget.time)) {
        run_out_of_time();
      } else {
        handle(clock_.advance());
      }
    }
    return false;
  }

  typename P::Context context() const override {
    return cast_.referee.context(cast_.world.current());
  }

  void play(typename P::Learner::Move move) override {
    if (auto* action = std::get_if<typename P::Action>(&move)) {
      issue(std::move(*action));
    } else if (std::holds_alternative<Pass>(move)) {
      pass();
    } else if (std::holds_alternative<Wait>(move)) {
      wait();
    } else {
      done_ = true;
      stop_asking(may_stop() ? Status::done : Status::quit);
    }
  }

  std::vector<double> values_so_far() const override {
    Record record(rules_.series, 1);
    // NOLINTNEXTLINE(misc-const-correctness): in some families, measuring changes the referee.
    typename P::Referee referee = cast_.referee;
    measure(referee, record);
    conclude(referee, record);
    return std::move(record).values();
  }

 private:
  using Score = typename P::Referee::Score;

  /// The learner's turn is one move or, with batches, as many as fill one.
  enum class Turn : std::uint8_t { none, scheduled, open };

  struct Query {
    Ticket ticket;
    typename P::Action action;
    typename P::Feedback feedback;
    std::optional<Score> traced_score{};
    bool answered = true;
    bool altered = false;  ///< Whether the labelers' answer differs from the oracle's.
  };

  static bool may_stop() {
    static const bool fair = P::descriptor().may_stop;
    return fair;
  }

  void handle(Clock::Event event) {
    switch (event.cue) {
      case Cue::work:
        if (const auto reply = labelers_->resume(event.note)) receive(*reply);
        break;
      case Cue::answer:
        deliver(event.note);
        break;
      case Cue::arrival:
        ++arrived_;
        await_arrival();
        invite();
        break;
      case Cue::turn:
        time_ = clock_.now();
        turn_ = Turn::open;
    }
  }

  void await_arrival() {
    if (!ending_ && arrived_ < rules_.horizon)
      clock_.schedule(arrivals_.exponential() / pacing_.arrival_rate, Cue::arrival);
  }

  /// Gives the learner a turn, if a round has come and there is room for its query.
  void invite() {
    const bool full = pacing_.batched ? awaited_ > 0 : in_flight_ >= pacing_.in_flight;
    if (ending_ || turn_ != Turn::none || full || rounds_ == arrived_) return;
    // A batch waits for all its rounds to come.
    if (pacing_.batched && arrived_ < std::min(rounds_ + pacing_.in_flight, rules_.horizon)) return;
    turn_ = Turn::scheduled;
    clock_.schedule(0, Cue::turn);
  }

  /// Returns whether the learner has a move to make in the next round.
  bool open_round() {
    if (cast_.referee.exhausted()) {
      end(Status::done);
      return false;
    }
    cast_.world.enter(rounds_, clock_.now());
    if constexpr (Upheld<P>) cast_.referee.uphold(cast_.descriptor.needs, cast_.world.current());
    if constexpr (Streamable<P>) {
      if (streaming_) {
        cast_.referee.offer(rounds_, *cast_.learner, cast_.world.current(),
                            Recorder(record_, Writer::referee));
      }
    }
    if (!done_ && issued_ < most_queries_ && (labelers_ == nullptr || labelers_->can_pay()))
      return true;
    stop_asking(Status::budget);
    return false;
  }

  /// No more rounds will be played. Pending answers are still delivered.
  void end(Status why) {
    ending_ = why;
    turn_ = Turn::none;
  }

  /// A stream runs on to its end, so that every learner is scored on all of it.
  void stop_asking(Status why) {
    if (streaming_) {
      pass();
    } else {
      end(why);
    }
  }

  void wait() {
    ++waits_;
    turn_ = Turn::none;
    // A batch that is left unfilled is the last, or its answers would guide the rest of it.
    if (pacing_.batched && awaited_ > 0) end(Status::stalled);
  }

  void pass() {
    if (!streaming_) throw IllegalMove("only a stream's point can be passed");
    ++rounds_;
    end_step();
    end_round();
  }

  void end_round() {
    if (rounds_ == rules_.horizon) return end(Status::horizon);
    if (pacing_.batched && in_flight_ < pacing_.in_flight && rounds_ < arrived_) return;
    turn_ = Turn::none;
    invite();
  }

  void issue(typename P::Action action) {
    cast_.referee.admit(action);
    const Ticket ticket = issued_++;
    if (clock_.traced()) {
      Value::Table fields = P::describe(action);
      std::ranges::move(cast_.learner->explain(action), std::back_inserter(fields));
      clock_.trace("query", {{"ticket", ticket}}, fields);
    }
    auto feedback = cast_.world.answer(action);
    const auto& oracle = cast_.world.current();
    ++rounds_;
    for (auto& watch : cast_.watches)
      watch.note(watch.monitor->at_query(*cast_.learner, action, oracle.truth()), rounds_);
    uncharged_.push_back(cast_.referee.score(action, oracle.truth(), cast_.world.index()));
    const Question question = question_for(action, feedback);
    if constexpr (Questioned<P>) {
      if (!rules_.details.empty())
        Recorder(record_, Writer::referee).keep("queried", oracle.origin(action));
    }
    const std::uint32_t slot = hold({ticket, std::move(action), std::move(feedback)});
    if (clock_.traced()) pending_[slot].traced_score = uncharged_.back();
    if (awaited_++ == 0 && pacing_.batched) ++batches_;
    if (labelers_) {
      ++in_flight_;
      labelers_->submit(slot, ticket, question);
    } else {
      clock_.schedule(0, Cue::answer, slot);
    }
    end_round();
  }

  Question question_for(const typename P::Action& action,
                        const typename P::Feedback& feedback) const {
    if constexpr (Questioned<P>) {
      if (labelers_)
        return P::question(cast_.world.current(), action, feedback, labelers_->need_margins());
    }
    return {};
  }

  std::uint32_t hold(Query query) {
    if (free_slots_.empty()) {
      pending_.push_back(std::move(query));
      return static_cast<std::uint32_t>(pending_.size() - 1);
    }
    const std::uint32_t slot = free_slots_.back();
    free_slots_.pop_back();
    pending_[slot] = std::move(query);
    return slot;
  }

  void receive(const Reply& reply) {
    if (reply.dropped) {
      // Nobody is told, so the query keeps its place among those in flight.
      free_slots_.push_back(reply.slot);
      ++lost_;
      return end_query();
    }
    Query& query = pending_[reply.slot];
    query.answered = reply.answer.has_value();
    if constexpr (Questioned<P>) {
      double& answer = P::answer_in(query.feedback);
      query.altered = reply.answer && std::exchange(answer, *reply.answer) != *reply.answer;
    }
    --in_flight_;
    clock_.schedule(pacing_.update_delay, Cue::answer, reply.slot);
    invite();
  }

  void deliver(std::uint32_t slot) {
    const Query& query = pending_[slot];
    free_slots_.push_back(slot);
    time_ = clock_.now();
    --awaited_;
    if (query.answered) {
      ++delivered_;
      altered_ += query.altered ? 1 : 0;
      if (query.traced_score) {
        clock_.trace("answer", {{"ticket", query.ticket}},
                     P::describe(query.feedback, *query.traced_score));
      }
      cast_.learner->observe(query.ticket, query.action, query.feedback);
      for (auto& watch : cast_.watches) {
        watch.note(watch.monitor->at_answer(*cast_.learner, query.action, query.feedback),
                   step_ + 1);
      }
      if constexpr (Overheard<P>) cast_.referee.hear(query.feedback);
    } else {
      ++lost_;
      if (clock_.traced()) clock_.trace("lost", {{"ticket", query.ticket}});
      cast_.learner->miss(query.ticket, query.action);
    }
    end_query();
    invite();
  }

  void end_query() {
    cast_.referee.charge(uncharged_.front());
    uncharged_.pop_front();
    end_step();
  }

  void end_step() {
    ++step_;
    // The last checkpoint is measured when the trial has ended.
    if (step_ == rules_.steps[record_.checkpoint()] && step_ < rules_.horizon) {
      measure(cast_.referee, record_);
      record_.next_checkpoint();
    }
    if (step_ - reported_ == progress_stride_ && progress_)
      progress_(step_ - std::exchange(reported_, step_));
  }

  void run_out_of_time() {
    // A learner that kept rounds waiting would otherwise be spared the loss of the last ones.
    const bool dawdled = !ending_ && waits_ > 0 && (streaming_ || !may_stop());
    if (!ending_ || !forfeited(*ending_)) end(dawdled ? Status::stalled : Status::budget);
    close();
  }

  /// Loses the answers that are still pending.
  void close() {
    over_ = true;
    // The last answer may be dropped, and then no turn comes to find that nothing is left.
    if (!ending_ && cast_.referee.exhausted()) end(Status::done);
    if (!ending_ && !streaming_ && issued_ == most_queries_) end(Status::budget);
    for (std::size_t held = pending_.size() - free_slots_.size(); held > 0; --held) {
      ++lost_;
      end_query();
    }
  }

  /// The world goes on changing after a learner has stopped, or stopping would dodge the change.
  void measure_the_rest() {
    if (!may_stop() || !cast_.world.changes() || step_ >= rules_.affordable)
      return measure(cast_.referee, record_);
    const double time = std::isfinite(rules_.budget.time) ? rules_.budget.time : clock_.now();
    for (;; record_.next_checkpoint()) {
      const std::size_t step = std::min(rules_.steps[record_.checkpoint()], rules_.affordable);
      cast_.world.enter(step - 1, time);
      measure(cast_.referee, record_);
      if (step == rules_.affordable) return;
    }
  }

  Usage usage() const {
    const auto real = [](std::size_t count) { return static_cast<double>(count); };
    return {.steps = real(step_),
            .queries = real(issued_),
            .batches = real(batches_),
            .cost = labelers_ ? labelers_->cost() : real(issued_),
            .time = time_,
            .waits = real(waits_)};
  }

  void measure(typename P::Referee& referee, Record& record) const {
    Recorder own(record, Writer::engine);
    const auto count = [&](std::string_view name, std::size_t number) {
      own.set(name, static_cast<double>(number));
    };
    count("queries", issued_ - uncharged_.size());
    count("issued", issued_);
    count("delivered", delivered_);
    count("lost", lost_);
    own.set("time", time_);
    own.set("cost", usage().cost);
    own.set("label_error", static_cast<double>(altered_) /
                               static_cast<double>(std::max<std::size_t>(delivered_, 1)));
    Recorder for_labelers(record, Writer::labelers);
    if (labelers_) labelers_->report(for_labelers);
    Recorder for_referee(record, Writer::referee);
    referee.measure(*cast_.learner, cast_.world.current(), for_referee);
    cast_.report(record);
  }

  static void conclude(typename P::Referee& referee, Record& record) {
    if constexpr (Concluded<P>) {
      Recorder recorder(record, Writer::referee);
      referee.conclude(recorder);
    }
  }

  Cast<P> cast_;
  const Rules& rules_;
  Pacing pacing_;
  Clock clock_;
  /// Null if the oracle answers for itself, at once and at a price of 1.
  std::unique_ptr<Labelers> labelers_;
  Random arrivals_;
  Record record_;
  std::function<void(std::size_t)> progress_;
  std::size_t progress_stride_;
  std::size_t most_queries_;
  bool streaming_ = false;

  std::vector<Query> pending_;  ///< By slot.
  std::vector<std::uint32_t> free_slots_;
  std::deque<Score> uncharged_;
  std::size_t arrived_ = 0;   ///< Rounds that have come.
  std::size_t rounds_ = 0;    ///< Rounds that have been played, by a query or a pass.
  std::size_t step_ = 0;      ///< Rounds that are over.
  std::size_t reported_ = 0;  ///< Steps of which the progress listener knows.
  std::size_t issued_ = 0;
  std::size_t in_flight_ = 0;  ///< Queries that the labelers have not returned.
  std::size_t awaited_ = 0;    ///< Queries of whose fate the learner has not been told.
  std::size_t delivered_ = 0;
  std::size_t altered_ = 0;
  std::size_t lost_ = 0;
  std::size_t batches_ = 0;
  std::size_t waits_ = 0;
  double time_ = 0;  ///< The time of the last turn or answer.
  Turn turn_ = Turn::none;
  bool done_ = false;             ///< Whether the learner has said that it will ask no more.
  std::optional<Status> ending_;  ///< Set once no more rounds will be played.
  bool over_ = false;
};

}  // namespace askbench
