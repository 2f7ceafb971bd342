#include "oracles/labelers/labeler_settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/engine/trial.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

using namespace types;

constexpr std::int64_t most_labelers = 1'000'000;

/// What each labeler may have of their own.
std::vector<Parameter> personal_parameters() {
  std::vector<Parameter> parameters{
      {"count", whole(1, most_labelers), unset(), "how many labelers; by default 1"},
      {"latency", Latency::type(), 0.0, "simulated time that an answer takes"},
      {"price", real_from(0), 1.0, "cost of each task taken on, whatever comes of it"},
      {"hours", list_of(real_from(0)), unset(),
       "[start, end]: the part of each day in which tasks are taken on"},
      Parameter{"day", real_above(0), 24.0, "the length of a day"}.idle_if(
          [](const Value& labeler, const Outline&) { return !labeler["hours"].given(); },
          "there are no `hours`"),
      {"abstain", chance(), 0.0, "the chance of handing a task back unanswered"},
      {"lose", chance(), 0.0, "the chance of never answering; only a `timeout` notices"}};
  std::ranges::copy(Noise::parameters(), std::back_inserter(parameters));
  return parameters;
}

std::vector<std::string> persistence_names() { return {"none", "labeler", "item"}; }

bool may_time_out(const Parameters& labeler) {
  const Value& latency = labeler["latency"];
  return labeler["timeout"].given() &&
         (labeler["lose"].real() > 0 || labeler["crowd"].given() || !latency.is<double>() ||
          latency.real() > labeler["timeout"].real());
}

bool has_one_vote(const Parameters& labelers, const Outline& /*outline*/) {
  return labelers["votes"].is<std::int64_t>() && labelers["votes"].count() == 1;
}

}  // namespace

std::vector<Parameter> LabelerSettings::parameters() {
  std::vector<Parameter> parameters = personal_parameters();
  Type group = list_of(table_of(overrides(parameters)));
  group.allowed = "[[labelers.group]] tables";
  group.fields = nullptr;
  const Type many = whole(1, most_labelers);
  parameters.insert(
      parameters.end(),
      {{"group", std::move(group), unset(),
        "labelers who differ: each table has a `count`, and changes any of the keys above"},
       Parameter{"persistence", one_of(persistence_names()), "none",
                 "asked again, nobody repeats a mistake, or the same labeler does, or everyone"}
           .idle_if([](const Value& labeler,
                       const Outline& outline) { return Noise(labeler, outline).none(); },
                    "the labelers make no mistakes"),
       {"corruption", real_from(0), 0.0,
        "an adversary's budget: the classes that it may change, or the total by which it may lower "
        "numbers"},
       {"crowd", Crowd::type(), unset(), "replay real answers in place of any noise"},
       {"votes", either(whole(1, 1000), one_of({"all"})), 1,
        "labelers asked for each query; all is every answer that a crowd has"},
       Merger::parameter().idle_if(has_one_vote, "there is only one vote"),
       Parameter{"timeout", real_above(0), unset(),
                 "a task is taken from its labeler after so long"}
           .idle_if([](const Value& labeler, const Outline&) { return !may_time_out(labeler); },
                    "every task is finished by then"),
       Parameter{"retries", whole(0, 1000), 2,
                 "how often a task that timed out or was handed back is issued again"}
           .idle_if(
               [](const Value& labeler, const Outline&) {
                 return labeler["abstain"].real() == 0 && !may_time_out(labeler);
               },
               "no task is handed back or times out"),
       {"in_flight", many, unset(),
        "queries out at once; by default one for each labeler, or any number with arrivals"},
       {"batch", many, unset(),
        "instead, choose so many queries before any is answered, and wait for them all"},
       {"arrival_rate", real_from(1e-50), unset(),
        "rounds, or a stream's points, come as a Poisson process at this rate"},
       {"update_delay", real_from(0), 0.0,
        "from an answer's return until the learner can use it"}});
  return parameters;
}

LabelerSettings::LabelerSettings(const Parameters& settings, const Parameters& oracle,
                                 const Outline& outline, const Inputs& inputs)
    : retries(settings["retries"].count()),
      answers(outline.answers),
      corruption(settings["corruption"].real()) {
  if (const Value& listed = settings["group"]; listed.given()) {
    if (settings["count"].given()) settings["count"].refuse("each group has its own");
    if (listed.list().empty()) listed.expected("at least one group");
    for (const Value& group : listed.list())
      add_group(overridden(settings, group), outline, inputs);
  } else {
    add_group(settings, outline, inputs);
  }
  if (settings["timeout"].given()) timeout = settings["timeout"].real();
  const auto names = persistence_names();
  persistence = static_cast<Persistence>(std::ranges::find(names, settings["persistence"].text()) -
                                         names.begin());
  if (settings["crowd"].given()) take_crowd(settings, oracle, outline, inputs);
  if (const Value& asked = settings["votes"]; asked.is<std::string>()) {
    if (crowd == nullptr) asked.expected("a number, as there is no crowd");
    votes = crowd->most_records();
  } else {
    votes = asked.count();
  }
  if (votes > 1) Noise::require_values(settings["votes"], answers);
  if (corruption > 0) Noise::require_values(settings["corruption"], answers);
  if (settings["merge"].given()) Noise::require_values(settings["merge"], answers);
  merge = Merger::rule_named(settings["merge"], classes);
  take_pacing(settings);
}

void LabelerSettings::add_group(const Parameters& labeler, const Outline& outline,
                                const Inputs& inputs) {
  if (labeler["abstain"].real() + labeler["lose"].real() > 1)
    labeler["lose"].expected("at most 1 less `abstain`");
  const Group& group = groups.emplace_back(
      Group{labeler["count"].given() ? labeler["count"].count() : 1,
            Latency::from(labeler["latency"], inputs), labeler["price"].real(),
            Hours(labeler["hours"], labeler["day"].real()), labeler["abstain"].real(),
            labeler["lose"].real(), Noise(labeler, outline)});
  count += group.count;
  if (count > most_labelers)
    labeler["count"].refuse(fmt::format("there may be {} labelers in all", most_labelers));
  least_price = std::min(least_price, group.price);
  most_price = std::max(most_price, group.price);
  classes = classes && group.noise.keeps_classes();
  if (labeler["crowd"].given() && !group.noise.none())
    labeler["crowd"].refuse("a crowd makes its own mistakes, and takes no other noise");
}

void LabelerSettings::take_crowd(const Parameters& settings, const Parameters& oracle,
                                 const Outline& outline, const Inputs& inputs) {
  if (outline.constants.contains("streamed_sources"))
    settings["crowd"].refuse(
        "it answers for the target's rows, and this stream has points from the source; use `stream "
        "= true`");
  crowd = &inputs.derived().get(to_toml(settings["crowd"]) + to_toml(oracle),
                                [&] { return Crowd(settings["crowd"], answers, inputs, oracle); });
  const auto slow = [](const Group& group) { return group.latency.constant != 0.0; };
  if (crowd->timed() && std::ranges::any_of(groups, slow))
    settings["latency"].refuse(
        "the crowd's file has the times; name only three `columns` to use these instead");
  if (persistence != Persistence::none)
    settings["persistence"].refuse("a crowd makes its own mistakes");
}

void LabelerSettings::take_pacing(const Parameters& settings) {
  pacing = {.in_flight = count,
            .batched = settings["batch"].given(),
            .update_delay = settings["update_delay"].real()};
  if (settings["arrival_rate"].given()) {
    pacing.arrival_rate = settings["arrival_rate"].real();
    pacing.in_flight = unlimited;
  }
  if (pacing.batched && settings["in_flight"].given())
    settings["in_flight"].refuse("a `batch` is what is in flight");
  for (const char* key : {"in_flight", "batch"}) {
    if (settings[key].given()) pacing.in_flight = settings[key].count();
  }
}

bool LabelerSettings::lossy() const {
  return crowd != nullptr || timeout < HUGE_VAL ||
         std::ranges::any_of(
             groups, [](const Group& group) { return group.abstain + group.lose > 0; });
}

bool LabelerSettings::prompt() const {
  return pacing.update_delay == 0 && (pacing.in_flight == 1 || (!pacing.batched && !eventful()));
}

bool LabelerSettings::faithful() const {
  return crowd == nullptr && corruption == 0 &&
         std::ranges::all_of(groups, [](const Group& group) { return group.noise.none(); });
}

bool LabelerSettings::eventful() const {
  return lossy() || pacing.arrival_rate > 0 || std::ranges::any_of(groups, [](const Group& group) {
           return group.latency.constant != 0.0 || !group.hours.all_day();
         });
}

bool LabelerSettings::takes_time() const {
  return pacing.arrival_rate > 0 || pacing.update_delay > 0 ||
         (crowd != nullptr && crowd->timed()) ||
         std::ranges::any_of(groups, [&](const Group& group) {
           return group.latency.constant != 0.0 || !group.hours.all_day() ||
                  (group.lose > 0 && timeout < HUGE_VAL);
         });
}

std::vector<Series> LabelerSettings::all_series() {
  using enum Better;
  return {{"utilisation", "share of the labelers' time so far that they have worked", true, "0",
           "1", higher, Accrual::mean, Writer::labelers},
          {"waiting_time", "mean time that a task queued before a labeler took it on", true, "0",
           "", lower, Accrual::mean, Writer::labelers},
          {"dawid_skene_error",
           "under that merge, the label error if all answers so far are merged afresh", false, "0",
           "1", lower, Accrual::mean, Writer::labelers}};
}

std::vector<Series> LabelerSettings::series() const {
  std::vector<Series> series = all_series();
  for (Series& each : series) each.usual = each.usual && eventful();
  for (Series each : engine_series()) {
    each.usual = lossy();
    series.push_back(std::move(each));
  }
  return series;
}

std::pair<std::size_t, bool> LabelerSettings::affordable(const Budget& budget,
                                                         std::size_t horizon) const {
  const auto times = [&](double limit, double each) {
    return each > 0 ? std::floor(Budget::padded(limit) / each) : HUGE_VAL;
  };
  const double paid_for =
      crowd != nullptr ? HUGE_VAL : times(budget.cost, least_price * static_cast<double>(votes));
  const bool sure_cost = budget.cost == HUGE_VAL || (!lossy() && least_price == most_price);
  const Group& first = groups[0];
  const bool clockwork = groups.size() == 1 && first.latency.constant && first.hours.all_day() &&
                         !lossy() && votes == 1 && pacing.arrival_rate == 0 &&
                         pacing.update_delay == 0;
  double in_time = HUGE_VAL;
  if (clockwork) {
    // The labelers answer side by side in turns. Without batches, every turn is full.
    const auto turn = static_cast<double>(std::min(count, pacing.in_flight));
    const double batch = pacing.batched ? static_cast<double>(pacing.in_flight) : turn;
    const double per_batch = std::ceil(batch / turn);
    const double turns = std::min(times(budget.time, first.latency.constant.value_or(0)), 1e15);
    in_time = std::floor(turns / per_batch) * batch + std::fmod(turns, per_batch) * turn;
  }
  return {static_cast<std::size_t>(std::min({static_cast<double>(horizon), paid_for, in_time})),
          !sure_cost || (budget.time < HUGE_VAL && !clockwork)};
}

}  // namespace askbench
