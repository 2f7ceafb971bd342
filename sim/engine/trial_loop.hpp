#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "sim/engine/phases.hpp"
#include "sim/engine/trial.hpp"
#include "sim/error.hpp"

namespace askbench {

/// A monitor, with the worst ratio that it has seen.
template <class P>
struct Watch {
  std::unique_ptr<Monitor<P>> monitor;
  MonitorSeries series;
  double worst = 0;
  std::size_t step = 0;

  void note(std::optional<double> ratio, std::size_t at) {
    // A ratio that is not a number must not pass for a small one.
    if (!ratio || std::isnan(worst) || *ratio <= worst) return;
    worst = *ratio;
    step = at;
  }
};

/// Everyone who takes part in one trial.
template <class P>
struct Cast {
  Phases<P>& world;
  typename P::Learner& learner;
  typename P::Referee& referee;
  Labelers* labelers;  ///< Null if the oracle answers for itself, at once and at a price of 1.
  std::vector<Watch<P>>& watches;
  Clock& clock;
  Random arrivals;
};

/// A protocol whose answers are single values, which labelers can get wrong.
template <class P>
concept Questioned = requires { &P::question; };

/// A protocol whose rounds can be a stream of offers, each to be taken or passed.
template <class P>
concept Streamable = requires { &P::Referee::offer; };

/// The one loop on which every protocol is played. Feedback goes to the learner and the score to
/// the referee; the two never meet.
template <class P>
class TrialLoop {
 public:
  TrialLoop(Cast<P> cast, const Rules& rules, const TrialListeners& listeners)
      : cast_(cast),
        clock_(cast.clock),
        rules_(rules),
        pacing_(rules.pacing),
        listeners_(listeners),
        recorder_(rules.series, rules.steps.size(), rules.details),
        progress_stride_(std::min<std::size_t>(rules.horizon / 128 + 1, 1024)) {
    if constexpr (Streamable<P>) streaming_ = cast.referee.streaming();
  }

  Outcome run() && {
    if (pacing_.arrival_rate > 0) {
      await_arrival();
    } else {
      arrived_ = unlimited;
      invite();
    }
    while (!clock_.idle() && !(ending_ && step_ == rounds_)) {
      if (!Budget::within(clock_.next_time(), rules_.budget.time)) {
        ending_ = Status::budget;
        break;
      }
      handle(clock_.advance());
    }
    const Status status = ending_.value_or(Status::stalled);
    lost_ = issued_ - delivered_;
    for (auto& watch : cast_.watches)
      watch.note(watch.monitor->at_end(cast_.learner, cast_.world.current().truth()), step_);
    measure();
    cast_.referee.conclude(recorder_);
    if (clock_.traced()) clock_.trace("end", {{"status", std::string(name_of(status))}});
    Details details = recorder_.take_details();
    return {status, std::move(recorder_).finish(), std::move(details)};
  }

 private:
  struct Query {
    Ticket ticket;
    typename P::Action action;
    typename P::Feedback feedback;
    typename P::Referee::Score score;
    bool answered = true;
    bool altered = false;  ///< Whether the labelers' answer differs from the oracle's.
  };

  void handle(Clock::Event event) {
    switch (event.cue) {
      case Cue::work:
        if (const auto reply = cast_.labelers->resume(event.note)) receive(*reply);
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
        take_turn();
    }
  }

  void await_arrival() {
    if (!ending_ && arrived_ < rules_.horizon)
      clock_.schedule(cast_.arrivals.exponential() / pacing_.arrival_rate, Cue::arrival);
  }

  /// Gives the learner a turn, if a round has come and there is room for its query.
  void invite() {
    const bool full = pacing_.batched ? step_ < rounds_ : in_flight_ >= pacing_.in_flight;
    if (ending_ || turn_pending_ || full || rounds_ == arrived_) return;
    // A batch waits for all its rounds to come.
    if (pacing_.batched && arrived_ < std::min(rounds_ + pacing_.in_flight, rules_.horizon)) return;
    turn_pending_ = true;
    clock_.schedule(0, Cue::turn);
  }

  void take_turn() {
    time_ = clock_.now();
    bool moved = play_round();
    while (moved && pacing_.batched && !ending_ && in_flight_ < pacing_.in_flight &&
           rounds_ < arrived_)
      moved = play_round();
    turn_pending_ = false;
    if (moved) invite();
  }

  bool can_pay() const {
    return issued_ < rules_.budget.queries &&
           (cast_.labelers != nullptr
                ? cast_.labelers->can_pay()
                : Budget::within(static_cast<double>(issued_ + 1), rules_.budget.cost));
  }

  /// Returns whether the round was played, and not left for later or never.
  bool play_round() {
    if (cast_.referee.exhausted()) {
      ending_ = Status::done;
      return false;
    }
    cast_.world.enter(rounds_, clock_.now());
    if constexpr (Streamable<P>) {
      if (streaming_) cast_.referee.offer(rounds_, cast_.learner, cast_.world.current(), recorder_);
    }
    if (done_ || !can_pay()) return stop_asking(Status::budget);
    auto move = cast_.learner.act(cast_.referee.context(cast_.world.current()));
    if (auto* action = std::get_if<typename P::Action>(&move)) return issue(std::move(*action));
    if (std::holds_alternative<Pass>(move)) return pass();
    done_ = std::holds_alternative<Done>(move);
    return done_ && stop_asking(Status::done);
  }

  /// A stream runs on to its end, so that every learner is scored on all of it.
  bool stop_asking(Status why) {
    if (streaming_) return pass();
    ending_ = why;
    return false;
  }

  bool pass() {
    if (!streaming_) throw IllegalMove("only a stream's point can be passed");
    end_round();
    end_step();
    return true;
  }

  void end_round() {
    if (++rounds_ == rules_.horizon) ending_ = Status::horizon;
  }

  bool issue(typename P::Action action) {
    const Ticket ticket = issued_++;
    cast_.referee.admit(action);
    if (clock_.traced()) {
      Value::Table fields = P::describe(action);
      std::ranges::move(cast_.learner.explain(action), std::back_inserter(fields));
      clock_.trace("query", {{"ticket", ticket}}, fields);
    }
    auto feedback = cast_.world.answer(action);
    const auto& oracle = cast_.world.current();
    const auto& truth = oracle.truth();
    for (auto& watch : cast_.watches)
      watch.note(watch.monitor->at_query(cast_.learner, action, truth), rounds_ + 1);
    auto score = cast_.referee.score(action, truth, cast_.world.index());
    const Question question = question_for(action, feedback);
    if constexpr (Questioned<P>) {
      if (!rules_.details.empty()) recorder_.keep("queried", oracle.origin(action));
    }
    const auto slot = hold({ticket, std::move(action), std::move(feedback), std::move(score)});
    ++in_flight_;
    end_round();
    if (cast_.labelers != nullptr) {
      cast_.labelers->submit(slot, ticket, question);
    } else {
      --in_flight_;
      clock_.schedule(0, Cue::answer, slot);
    }
    return true;
  }

  Question question_for(const typename P::Action& action,
                        const typename P::Feedback& feedback) const {
    if constexpr (Questioned<P>) {
      if (cast_.labelers != nullptr)
        return P::question(cast_.world.current(), action, feedback, cast_.labelers->need_margins());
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
    if (query.answered) {
      ++delivered_;
      altered_ += query.altered ? 1 : 0;
      if (clock_.traced())
        clock_.trace("answer", {{"ticket", query.ticket}},
                     P::describe(query.feedback, query.score));
      cast_.learner.observe(query.ticket, query.action, query.feedback);
      for (auto& watch : cast_.watches) {
        watch.note(watch.monitor->at_answer(cast_.learner, query.action, query.feedback),
                   step_ + 1);
      }
    } else {
      ++lost_;
      if (clock_.traced()) clock_.trace("lost", {{"ticket", query.ticket}});
      cast_.learner.miss(query.ticket, query.action);
    }
    cast_.referee.settle(query.score, query.answered ? &query.feedback : nullptr);
    ++settled_;
    end_step();
    invite();
  }

  void end_step() {
    ++step_;
    // The last checkpoint is measured when the trial has ended.
    if (step_ == rules_.steps[recorder_.checkpoint()] && step_ < rules_.horizon) {
      measure();
      recorder_.next_checkpoint();
    }
    if (step_ - reported_ == progress_stride_ && listeners_.progress)
      listeners_.progress(step_ - std::exchange(reported_, step_));
  }

  void measure() {
    const auto count = [&](std::string_view name, std::size_t number) {
      recorder_.set(name, static_cast<double>(number));
    };
    count("queries", settled_);
    count("issued", issued_);
    count("delivered", delivered_);
    count("lost", lost_);
    recorder_.set("time", time_);
    recorder_.set("label_error", static_cast<double>(altered_) /
                                     static_cast<double>(std::max<std::size_t>(delivered_, 1)));
    if (cast_.labelers != nullptr) {
      recorder_.set("cost", cast_.labelers->cost());
      cast_.labelers->report(recorder_);
    } else {
      count("cost", issued_);
    }
    cast_.referee.measure(cast_.learner, cast_.world.current(), recorder_);
    cast_.learner.report(recorder_);
    cast_.world.current().report(recorder_);
    for (const auto& watch : cast_.watches) {
      recorder_.set(watch.series.ratio, watch.worst);
      count(watch.series.step, watch.step);
      watch.monitor->report(recorder_);
    }
  }

  Cast<P> cast_;
  Clock& clock_;
  const Rules& rules_;
  Pacing pacing_;
  const TrialListeners& listeners_;
  Recorder recorder_;
  std::size_t progress_stride_;
  bool streaming_ = false;

  std::vector<Query> pending_;
  std::vector<std::uint32_t> free_slots_;
  std::size_t arrived_ = 0;  ///< Rounds that have come...
  std::size_t rounds_ = 0;   ///< ...have been played, by a query or a pass...
  std::size_t step_ = 0;     ///< ...and are over.
  std::size_t reported_ = 0;
  std::size_t issued_ = 0;
  std::size_t in_flight_ = 0;
  std::size_t settled_ = 0;  ///< Queries that were answered or given up.
  std::size_t delivered_ = 0;
  std::size_t altered_ = 0;
  std::size_t lost_ = 0;
  double time_ = 0;  ///< That of the last turn or answer.
  bool turn_pending_ = false;
  bool done_ = false;
  std::optional<Status> ending_;  ///< Set once no more rounds will be played.
};

}  // namespace askbench
