#pragma once

// Builds the engine for a protocol. A plugin with a family of its own includes this, and calls
// `registry.add_family(make_family<P>())` before it adds that family's components.

#include <algorithm>
#include <exception>

#include "sim/engine/trial_loop.hpp"
#include "sim/engine/world.hpp"

namespace askbench {

template <Protocol P>
class WorldOf final : public World {
 public:
  using Oracles = typename Phases<P>::Oracles;

  WorldOf(const OracleFactory<P>& factory, const Oracles& undrawn, std::span<const Change> changes,
          Streams streams)
      : factory_(factory), changes_(changes), streams_(streams) {
    try {
      oracles_ = copies(undrawn);
      for (const auto& oracle : oracles_) oracle->draw(streams);
    } catch (...) {
      failure_ = "the oracle failed: " + describe_failure(std::current_exception());
    }
  }

  Outcome play(const Entrant& entrant, const Rules& rules,
               const TrialListeners& listeners) const override {
    if (!failure_.empty()) return {.status = Status::failed, .failure = failure_};
    try {
      std::optional<Rules> matched;
      if (entrant.matched)
        matched.emplace(rules).budget.queries = queries_of(*entrant.matched, rules);
      const Rules& own = matched ? *matched : rules;
      return TrialLoop<P>(cast(entrant, own), own, streams_, listeners).run();
    } catch (const Interrupted&) {
      throw;
    } catch (...) {
      return {.status = Status::failed, .failure = describe_failure(std::current_exception())};
    }
  }

  std::unique_ptr<SteppedTrial> start(const Entrant& entrant, const Rules& rules) const override {
    if (!failure_.empty()) throw std::runtime_error(failure_);
    return std::make_unique<TrialLoop<P>>(cast(entrant, rules), rules, streams_, TrialListeners{});
  }

 private:
  const typename P::Setup& setup() const { return oracles_[0]->setup(); }
  Phases<P> phases() const { return {copies(oracles_), changes_, streams_("change")}; }

  Oracles copies(const Oracles& oracles) const {
    Oracles copied;
    copied.reserve(oracles.size());
    for (const auto& oracle : oracles) copied.push_back(factory_.copy(*oracle));
    return copied;
  }

  /// How many queries a learner issues here. It plays again, with nothing measured.
  std::size_t queries_of(const Entrant& entrant, Rules rules) const {
    rules.steps = {rules.horizon};
    rules.series.clear();
    rules.details.clear();
    const Outcome& outcome =
        counts_.get(entrant.parameters["name"].text(), [&] { return play(entrant, rules, {}); });
    if (outcome.status == Status::failed)
      throw std::runtime_error("the learner that it matches failed: " + outcome.failure);
    return static_cast<std::size_t>(outcome.usage.queries);
  }

  Cast<P> cast(const Entrant& entrant, const Rules& rules) const {
    const Briefing<P> briefing{.parameters = entrant.parameters,
                               .setup = setup(),
                               .horizon = std::min(rules.affordable, rules.budget.queries),
                               .random = streams_("learner"),
                               .rounds = rules.horizon,
                               .may_be_cut = rules.may_be_cut,
                               .ties = oracles_[0]->ties(streams_)};
    Cast<P> cast{phases(), learner_for(entrant, briefing), entrant.learner->descriptor,
                 referee_for(entrant)};
    cast.watches.reserve(entrant.monitors.size());
    for (const Component* monitor : entrant.monitors) {
      cast.watches.push_back({monitor->factory_as<MonitorFactory<P>>()(briefing),
                              monitor->descriptor.series, MonitorSeries(monitor->descriptor.name)});
    }
    return cast;
  }

  std::unique_ptr<typename P::Learner> learner_for(const Entrant& entrant,
                                                   const Briefing<P>& briefing) const {
    if constexpr (HasReferences<P>) {
      if (entrant.learner->descriptor.has(Capability::clairvoyant)) {
        Phases<P> future = phases();
        return P::foresee(entrant.learner->factory_as<typename P::Reference>(), future,
                          briefing.horizon);
      }
    }
    return entrant.learner->factory_as<LearnerFactory<P>>()(briefing);
  }

  typename P::Referee referee_for(const Entrant& entrant) const {
    if constexpr (HasReferences<P>) {
      using Reference = typename P::Reference;
      return {
          setup(), oracles_.size(),
          entrant.reference == nullptr ? Reference{} : entrant.reference->factory_as<Reference>()};
    } else {
      return {setup(), oracles_.size()};
    }
  }

  const OracleFactory<P>& factory_;
  std::span<const Change> changes_;
  Streams streams_;
  Oracles oracles_;
  std::string failure_;
  Cache counts_;
};

template <Protocol P>
class EnvironmentOf final : public Environment {
 public:
  EnvironmentOf(const Component& oracle, const Parameters& parameters, std::vector<Change> changes,
                const Inputs& inputs)
      : factory_(oracle.factory_as<OracleFactory<P>>()), changes_(std::move(changes)) {
    oracles_.push_back(factory_.build(parameters, inputs));
    for (const Change& change : changes_) {
      if (oracles_.emplace_back(factory_.build(change.oracle, inputs))->outline().items !=
          oracles_[0]->outline().items)
        change.oracle.refuse("a [[change]] must not alter the number of items");
    }
  }

  Outline outline() const override {
    std::vector<Outline> phases;
    phases.reserve(oracles_.size());
    for (const auto& oracle : oracles_) phases.push_back(oracle->outline());
    return common_outline(phases, changes_);
  }

  std::unique_ptr<World> draw(const Streams& streams) const override {
    return std::make_unique<WorldOf<P>>(factory_, oracles_, changes_, streams);
  }

 private:
  const OracleFactory<P>& factory_;
  std::vector<Change> changes_;
  typename Phases<P>::Oracles oracles_;
};

template <Protocol P>
Family make_family() {
  return {P::descriptor(), P::name,
          [](const Component& oracle, const Parameters& parameters, std::vector<Change> changes,
             const Inputs& inputs) -> std::unique_ptr<Environment> {
            return std::make_unique<EnvironmentOf<P>>(oracle, parameters, std::move(changes),
                                                      inputs);
          }};
}

}  // namespace askbench
