#include "sim/engine/world.hpp"

#include <algorithm>
#include <exception>

#include "sim/engine/trial_loop.hpp"
#include "sim/error.hpp"
#include "sim/protocols/adaptation.hpp"
#include "sim/protocols/cover.hpp"
#include "sim/protocols/search.hpp"

namespace askbench {
namespace {

template <class P>
concept HasReferences = requires { typename P::Reference; };

template <class Factory>
const Factory& factory_of(const Component& component) {
  return std::any_cast<const Factory&>(component.factory);
}

std::string describe(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const IllegalMove& move) {
    return std::string("illegal move: ") + move.what();
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "an exception of unknown type";
  }
}

template <class P>
using Oracles = typename Phases<P>::Oracles;

template <class P>
Oracles<P> copies(const OracleFactory<P>& factory, const Oracles<P>& oracles) {
  Oracles<P> copied;
  copied.reserve(oracles.size());
  for (const auto& oracle : oracles) copied.push_back(factory.copy(*oracle));
  return copied;
}

template <class P>
class WorldOf final : public World {
 public:
  WorldOf(const OracleFactory<P>& factory, const Oracles<P>& undrawn,
          std::span<const Change> changes, Streams streams)
      : factory_(factory), changes_(changes), streams_(streams) {
    try {
      oracles_ = copies(factory, undrawn);
      for (const auto& oracle : oracles_) oracle->draw(streams);
    } catch (...) {
      failure_ = "the oracle failed: " + describe(std::current_exception());
    }
  }

  Outcome play(const Entrant& entrant, const Rules& rules,
               const TrialListeners& listeners) const override {
    if (!failure_.empty()) return {.status = Status::failed, .failure = failure_};
    try {
      if (!entrant.matched) return play_as_ruled(entrant, rules, listeners);
      Rules matched = rules;
      matched.budget.queries = queries_of(*entrant.matched, rules);
      return play_as_ruled(entrant, matched, listeners);
    } catch (const Interrupted&) {
      throw;
    } catch (...) {
      return {.status = Status::failed, .failure = describe(std::current_exception())};
    }
  }

 private:
  const typename P::Setup& setup() const { return oracles_[0]->setup(); }
  Phases<P> phases() const { return {copies(factory_, oracles_), changes_, streams_("change")}; }

  /// How many queries a learner issues here. It plays again, with nothing else measured.
  std::size_t queries_of(const Entrant& entrant, Rules rules) const {
    rules.steps = {rules.horizon};
    rules.series = {{"issued", ""}};
    rules.details.clear();
    const Outcome& outcome =
        counts_.get(entrant.parameters["name"].text(), [&] { return play(entrant, rules, {}); });
    if (outcome.status == Status::failed)
      throw std::runtime_error("the learner that it matches failed: " + outcome.failure);
    return static_cast<std::size_t>(outcome.values[0]);
  }

  Outcome play_as_ruled(const Entrant& entrant, const Rules& rules,
                        const TrialListeners& listeners) const {
    Phases<P> world = phases();
    Clock clock(listeners.trace);
    const auto labelers = rules.labelers ? rules.labelers(clock, streams_) : nullptr;
    const Briefing<P> briefing{.parameters = entrant.parameters,
                               .setup = setup(),
                               .horizon = std::min(rules.affordable, rules.budget.queries),
                               .random = streams_("learner"),
                               .rounds = rules.horizon,
                               .may_be_cut = rules.may_be_cut};
    const auto learner = learner_for(entrant, briefing);
    auto referee = referee_for(entrant);
    std::vector<Watch<P>> watches;
    watches.reserve(entrant.monitors.size());
    for (const Component* monitor : entrant.monitors) {
      watches.push_back({factory_of<MonitorFactory<P>>(*monitor)(briefing),
                         MonitorSeries(monitor->descriptor.name)});
    }
    return TrialLoop<P>(
               {world, *learner, referee, labelers.get(), watches, clock, streams_("arrivals")},
               rules, listeners)
        .run();
  }

  std::unique_ptr<typename P::Learner> learner_for(const Entrant& entrant,
                                                   const Briefing<P>& briefing) const {
    if constexpr (HasReferences<P>) {
      if (entrant.learner->descriptor.has(Capability::clairvoyant)) {
        Phases<P> future = phases();
        return P::foresee(factory_of<typename P::Reference>(*entrant.learner), future,
                          briefing.horizon);
      }
    }
    return factory_of<LearnerFactory<P>>(*entrant.learner)(briefing);
  }

  typename P::Referee referee_for(const Entrant& entrant) const {
    if constexpr (HasReferences<P>) {
      using Reference = typename P::Reference;
      return {
          setup(), oracles_.size(),
          entrant.reference == nullptr ? Reference{} : factory_of<Reference>(*entrant.reference)};
    } else {
      return {setup(), oracles_.size()};
    }
  }

  const OracleFactory<P>& factory_;
  std::span<const Change> changes_;
  Streams streams_;
  Oracles<P> oracles_;
  std::string failure_;
  Cache counts_;
};

template <class P>
class EnvironmentOf final : public Environment {
 public:
  EnvironmentOf(const Component& oracle, const Parameters& parameters, std::vector<Change> changes,
                const Inputs& inputs)
      : factory_(factory_of<OracleFactory<P>>(oracle)), changes_(std::move(changes)) {
    oracles_.push_back(factory_.build(parameters, inputs));
    for (const Change& change : changes_) {
      if (oracles_.emplace_back(factory_.build(change.oracle, inputs))->outline().items !=
          oracles_[0]->outline().items)
        change.oracle.refuse("a [[change]] must not alter the number of items");
    }
  }

  /// It offers only what every phase does.
  Outline outline() const override {
    Outline outline = oracles_[0]->outline();
    for (std::size_t i = 0; i < changes_.size(); ++i) {
      Outline later = oracles_[i + 1]->outline();
      // A constant that a change alters is dropped, but the widest range holds throughout.
      std::erase_if(outline.constants, [&](const auto& constant) {
        const auto other = later.constants.find(constant.first);
        return other == later.constants.end() ||
               (other->second != constant.second && constant.first != "reward_range");
      });
      for (auto& [name, value] : outline.constants)
        value = std::max(value, later.constants.at(name));
      // How many rounds fit before a time depends on the learner.
      if (changes_[i].schedule.by_time) std::erase(later.traits, Trait::oblivious);
      std::erase_if(outline.traits, [&](Trait trait) { return !later.offers(trait); });
    }
    return outline;
  }

  std::unique_ptr<World> draw(const Streams& streams) const override {
    return std::make_unique<WorldOf<P>>(factory_, oracles_, changes_, streams);
  }

 private:
  const OracleFactory<P>& factory_;
  std::vector<Change> changes_;
  Oracles<P> oracles_;
};

template <class P>
Family family(std::vector<std::string> details, std::string_view control,
              std::string_view reference = {}) {
  return {P::name,
          P::metrics(),
          std::move(details),
          control,
          reference,
          [](const Component& oracle, const Parameters& parameters, std::vector<Change> changes,
             const Inputs& inputs) -> std::unique_ptr<Environment> {
            return std::make_unique<EnvironmentOf<P>>(oracle, parameters, std::move(changes),
                                                      inputs);
          }};
}

}  // namespace

const std::vector<Family>& families() {
  static const std::vector<Family> all{
      family<Search>({"queried"}, "random"),
      family<Adaptation>({"queried", "predictions"}, "source-only"),
      family<Cover>({}, "random", "offline-adaptive-residual")};
  return all;
}

const Family& family_of(const Component& component) {
  return *std::ranges::find(families(), component.family, &Family::name);
}

}  // namespace askbench
