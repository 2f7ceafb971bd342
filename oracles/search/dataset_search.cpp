#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "oracles/builtin.hpp"
#include "oracles/data/dataset.hpp"
#include "oracles/data/stage.hpp"
#include "oracles/search/dataset_marks.hpp"
#include "sim/math/neighbours/neighbours.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

/// The classes that take turns at being wanted.
Value::List cycle_of(const Value& cycle, const Labels& labels) {
  if (cycle.is<Value::List>()) return cycle.list();
  std::vector<bool> present(labels.classes.size());
  for (const std::uint32_t id : labels.ids) present[id] = true;
  Value::List classes;
  for (std::size_t id = 0; id < present.size(); ++id) {
    if (present[id]) classes.emplace_back(labels.classes[id]);
  }
  return classes;
}

/// The reward of each class in one trial.
std::vector<double> class_rewards(const Parameters& parameters, const Labels& labels,
                                  std::uint64_t trial) {
  if (parameters["reward_above"].given()) return labels.numbers(parameters["reward_above"]);
  std::vector<double> rewards(labels.classes.size(), -1);
  if (parameters["cycle"].given()) {
    const Value::List classes = cycle_of(parameters["cycle"], labels);
    for (const Value& name : classes) labels.find(name);
    rewards[labels.find(classes[trial % classes.size()])] = 1;
  } else {
    for (const Value& name : parameters["positive"].list()) rewards[labels.find(name)] = 1;
  }
  return rewards;
}

void check_choices(const Parameters& parameters) {
  const auto given = [&](const char* key) { return parameters[key].given(); };
  if (std::ranges::count_if(std::array{"positive", "cycle", "reward_above"}, given) != 1) {
    parameters["positive"].refuse("give exactly one of `positive`, `cycle` and `reward_above`");
  }
  for (const char* key : {"positive", "cycle"}) {
    if (parameters[key].is<Value::List>() && parameters[key].list().empty())
      parameters[key].expected("at least one class");
  }
  if (given("start") && (given("starts") || given("cycle") || given("rarity") ||
                         parameters["data"]["per_trial"].flag())) {
    parameters["start"].refuse(
        "a fixed start does not go with `starts`, `cycle`, `rarity` or `per_trial`");
  }
}

std::vector<Item> listed_start(const Parameters& parameters, const Table& table) {
  std::vector<Item> items;
  if (!parameters["start"].given()) return items;
  for (const Value& row : parameters["start"].list()) {
    if (row.count() >= table.rows())
      row.expected(fmt::format("a row from 0 to {}", table.rows() - 1));
    if (std::ranges::count(items, row.count()) > 0) row.expected("each row once");
    items.push_back(static_cast<Item>(row.count()));
  }
  return items;
}

/// A pool of real items, of which some are wanted.
class DatasetSearch final : public Search::Oracle {
 public:
  DatasetSearch(const Parameters& parameters, const Inputs& inputs)
      : parameters_(std::make_shared<Parameters>(parameters)), inputs_(&inputs) {
    check_choices(parameters);
    const Table all = draw_table(parameters["data"], inputs, {});
    stage_rows_ = stage_rows(parameters, {"data"}, inputs).data();
    // Every trial and sweep point shares this table, and with it the indexes of its features.
    Value::Table key;
    for (const char* name : {"data", "stage", "start"}) key.emplace_back(name, parameters[name]);
    whole_ =
        std::make_shared<Table>(inputs.derived().get(to_toml(key), [&] { return own_part(all); }));
    find_start(all);
    if (parameters["marks"].given())
      marks_ = std::make_shared<DatasetMarks>(parameters["marks"], *whole_, inputs);
    pose({});
    choose_start({});
  }

  Outline outline() const override {
    Outline outline{.items = table_->rows(),
                    .traits = {Trait::pool, Trait::fixed_items},
                    .series = {Search::recall()},
                    .notes = whole_->describe("data"),
                    .caveat = stage_caveat(*parameters_),
                    .answers = Search::answers(setup_.rewards.binary)};
    if (setup_.rewards.binary) outline.traits.push_back(Trait::margins);
    outline.constants["reward_range"] = setup_.rewards.high - setup_.rewards.low;
    if (const Value& cycle = (*parameters_)["cycle"]; cycle.given())
      outline.tasks = cycle_of(cycle, labels_of(*whole_, {})).size();
    if (setup_.goal > 0) outline.series.push_back(Search::queries_to_goal());
    if (marks_) {
      outline.traits.push_back(Trait::marks);
      outline.series.push_back(Search::features_found());
    }
    return outline;
  }

  void draw(const Streams& streams) override {
    const Parameters& parameters = *parameters_;
    const bool per_trial = parameters["data"]["per_trial"].flag();
    if (per_trial)
      whole_ = std::make_shared<Table>(own_part(draw_table(parameters["data"], *inputs_, streams)));
    if (per_trial || parameters["cycle"].given() || parameters["rarity"].given()) pose(streams);
    choose_start(streams("start"));
    random_ = streams("marks");
    ties_ = streams.ties();
  }

  const Search::Setup& setup() const override { return setup_; }
  const Search::Truth& truth() const override { return *truth_; }

  std::uint32_t origin(Item item) const override { return file_row(*table_, item); }
  double margin(Item item) const override {
    return local_margin(
        table_->features, item,
        [&](Item other) { return truth_->positive(other) == truth_->positive(item); }, ties_);
  }

  Search::Feedback answer(const Item& item) override {
    if (!marks_) return {truth_->mean(item)};
    return {truth_->mean(item), marks_->mark(*table_, item, *truth_, random_)};
  }

 private:
  /// The rows of this stage. Both stages have the rows of `start`, which neither scores.
  Table own_part(const Table& all) const {
    if (stage_rows_->empty()) return all;
    FileRowFlags kept = *stage_rows_;
    for (const Item item : listed_start(*parameters_, all)) kept[file_row(all, item)] = true;
    Table part = flagged_rows(all, kept);
    if (part.rows() == 0) (*parameters_)["data"].refuse("it has too few rows to share with tuning");
    return part;
  }

  /// `start` counts among all the rows, of which this stage may have fewer.
  void find_start(const Table& all) {
    const std::vector<Item> items = first_items(whole_->rows());
    for (const Item listed : listed_start(*parameters_, all)) {
      start_.push_back(*std::ranges::find(items, file_row(all, listed),
                                          [&](Item item) { return file_row(*whole_, item); }));
    }
  }

  /// Decides what is wanted in this trial, and which rows the pool has.
  void pose(const Streams& streams) {
    const Parameters& parameters = *parameters_;
    const Value& above = parameters["reward_above"];
    const double threshold = above.given() ? above.real() : 0;
    const auto rewards =
        class_rewards(parameters, labels_of(*whole_, parameters["data"]), streams.trial);
    const auto means_of = [&](const Table& table) {
      std::vector<double> means(table.rows());
      std::ranges::transform(labels_of(table, {}).ids, means.begin(),
                             [&](std::uint32_t id) { return rewards[id]; });
      return means;
    };
    table_ = whole_;
    truth_ = std::make_shared<Search::Truth>(means_of(*whole_), threshold);
    const auto relevant = marks_ ? marks_->relevant(*whole_->features, *truth_) : nullptr;
    if (parameters["rarity"].given())
      table_ = std::make_shared<Table>(whole_->select(rare_rows(streams("rarity"))));
    if (relevant || table_ != whole_)
      truth_ = std::make_shared<Search::Truth>(means_of(*table_), threshold, relevant);

    const double low = above.given() ? truth_->mean(truth_->ranking().back()) : -1;
    const double high = above.given() ? truth_->mean(truth_->ranking().front()) : 1;
    setup_ = {.features = table_->features,
              .repeats = false,
              .rewards = {.noise_bound = (high - low) / 2,
                          .theta_bound = std::max(high, -low),
                          .low = low,
                          .high = high,
                          .binary = !above.given(),
                          .threshold = threshold},
              .goal = parameters["goal"].given() ? parameters["goal"].count() : 0};
  }

  /// All the negatives, and so many random positives that they are the share asked for.
  std::vector<Item> rare_rows(Random random) const {
    const Value& rarity = (*parameters_)["rarity"];
    std::vector<Item> rows(truth_->ranking().begin(), truth_->ranking().end());
    const std::size_t positives = truth_->positives();
    const auto negatives = static_cast<double>(rows.size() - positives);
    const auto kept = static_cast<std::size_t>(
        std::max(1.0, std::round(negatives * rarity.real() / (1 - rarity.real()))));
    if (kept > positives)
      rarity.expected(fmt::format("at most the share that the positives have, {} of {}", positives,
                                  rows.size()));
    random.sample_to_front(std::span(rows).first(positives), kept);
    rows.erase(rows.begin() + static_cast<std::ptrdiff_t>(kept),
               rows.begin() + static_cast<std::ptrdiff_t>(positives));
    std::ranges::sort(rows);
    return rows;
  }

  void choose_start(Random random) {
    const Parameters& parameters = *parameters_;
    const auto ranked = truth_->ranking().first(truth_->positives());
    std::vector<Item> items = start_;
    if (parameters["start"].given()) {
      for (std::size_t i = 0; i < items.size(); ++i)
        check_positive(items[i], parameters["start"].list()[i]);
    } else {
      const std::size_t count = parameters["starts"].given() ? parameters["starts"].count() : 1;
      if (count > ranked.size())
        parameters["starts"].refuse(
            fmt::format("{} are wanted, but the pool has {} positives", count, ranked.size()));
      items.assign(ranked.begin(), ranked.end());
      random.sample_to_front(std::span(items), count);
      items.resize(count);
    }
    setup_.start.clear();
    for (const Item item : items) setup_.start.push_back({item, truth_->mean(item)});
  }

  void check_positive(Item item, const Value& row) const {
    if (truth_->positive(item)) return;
    const Labels& labels = labels_of(*table_, {});
    row.refuse(fmt::format("row {} is of class {}, which is not positive", row.count(),
                           printable(labels.classes[labels.ids[item]])));
  }

  std::shared_ptr<const Parameters> parameters_;
  const Inputs* inputs_;
  std::shared_ptr<const DatasetMarks> marks_;
  const FileRowFlags* stage_rows_;
  std::vector<Item> start_;  ///< The items that `start` lists.
  std::shared_ptr<const Table> whole_;
  std::shared_ptr<const Table> table_;  ///< What is left of it once the positives are made rare.
  std::shared_ptr<const Search::Truth> truth_;
  Search::Setup setup_;
  Random random_;
  TieOrder ties_;
};

}  // namespace

void add_dataset_search(Registry& registry) {
  using namespace types;
  registry.add_oracle<Search, DatasetSearch>(
      {.name = "dataset-search",
       .summary =
           "A pool in which the wanted items earn +1 and the rest -1. No item is shown twice, "
           "and a positive is given free. It declares R = S = 1, and records `recall`.",
       .parameters = {
           {"data", data_table(), required, "the pool and its labels"},
           {"positive", one_or_more(class_name()), unset(), "the wanted classes",
            Timing::changeable},
           {"cycle", either(one_of({"all"}), list_of(class_name())), unset(),
            "instead, classes that are wanted in turn, one in each trial"},
           {"reward_above", real(), unset(),
            "instead, the labels are rewards, and those above this are positive"},
           {"start", one_or_more(whole(0)), unset(),
            "the positives that are given, counted among the rows kept", Timing::opening},
           {"starts", whole(0), unset(),
            "instead, how many random positives are given; by default 1", Timing::opening},
           {"rarity", share(), unset(),
            "in each trial, drop random positives until they are this share of the pool",
            Timing::precluding},
           {"goal", whole(1), unset(),
            "record `queries_to_goal`, the queries taken to find so many"},
           DatasetMarks::parameter(),
           stage_parameter()}});
}

}  // namespace askbench
