#include "analysis/reading.hpp"

#include <fmt/format.h>

#include <bit>
#include <charconv>
#include <cmath>
#include <memory>
#include <optional>

#include "sim/error.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

constexpr std::array<std::pair<std::string_view, double Usage::*>, 4> budget_axes{
    {{"step", &Usage::steps},
     {"queries", &Usage::queries},
     {"cost", &Usage::cost},
     {"time", &Usage::time}}};

bool same_amount(double a, double b) { return Budget::within(a, b) && Budget::within(b, a); }

/// Where one trial's budget runs out.
struct BudgetPlace {
  bool ended = false;                       ///< Whether the trial was over by then.
  std::optional<std::size_t> checkpoint{};  ///< The one that holds its values, if one does.
  std::size_t within = 0;                   ///< As in a `Bracket`.
  std::size_t beyond = 0;

  bool before_first_step() const { return !checkpoint && beyond <= 1; }
  bool needs_replay() const { return !checkpoint && !before_first_step(); }
};

class BudgetLocator {
 public:
  BudgetLocator(const Results& results, const Reading& reading)
      : results_(results),
        reading_(reading),
        axis_(results.metric(reading.axis)),
        world_changes_(results.about("scenario").find("\n[[change]]\n") != std::string::npos) {}

  BudgetPlace locate(const Cell& cell, double limit) const {
    const std::size_t last = results_.checkpoints - 1;
    if (!has_values(results_.status(cell))) return {.ended = true, .checkpoint = last};
    const Usage usage = results_.usage(cell);
    if (reading_.axis == "step") return at_step(cell, usage, limit);
    const double total = usage.*reading_.amount();
    if (Budget::within(total, limit)) return {.ended = true, .checkpoint = last};
    if (counts_steps(usage)) return at_step(cell, usage, limit);
    const auto steps = results_.steps_at(cell.point);
    if (axis_ == nullptr) return {.beyond = static_cast<std::size_t>(steps.back()) + 1};
    const auto spent = axis_->row(cell);
    const auto passed = static_cast<std::size_t>(std::ranges::count_if(
        spent.first(last), [&](double amount) { return Budget::within(amount, limit); }));
    BudgetPlace place{.beyond = static_cast<std::size_t>(steps[passed])};
    if (passed == 0) return place;
    place.within = static_cast<std::size_t>(steps[passed - 1]);
    // Later steps may cost nothing more, as when a batch is paid for at once. They cannot if the
    // trial has spent at its usual rate.
    const bool spent_exactly =
        same_amount(spent[passed - 1], limit) &&
        same_amount(limit * usage.steps, total * static_cast<double>(place.within));
    if (spent_exactly || place.beyond == place.within + 1) place.checkpoint = passed - 1;
    return place;
  }

  /// The nearest limits below and above the reading's at which no trial needs a replay.
  std::vector<std::string> readable_near(const Cell& unreadable) const {
    const auto steps = results_.steps_at(unreadable.point);
    std::vector<double> limits;
    if (counts_steps(results_.usage(unreadable))) {
      std::ranges::transform(steps, std::back_inserter(limits),
                             [](std::int64_t step) { return static_cast<double>(step); });
    } else if (axis_ != nullptr) {
      std::ranges::copy(axis_->row(unreadable), std::back_inserter(limits));
    }
    double most = 0;
    for (std::size_t index = 0; index < results_.cells(); ++index)
      most = std::fmax(most, results_.usage(results_.cell(index)).*reading_.amount());
    limits.push_back(most);
    std::ranges::sort(limits);
    std::vector<std::string> found;
    const auto add_first_readable = [&](const auto& begin, const auto& end) {
      const auto limit = std::find_if(begin, end, [&](double each) { return readable(each); });
      if (limit != end) found.push_back(fmt::format("{}={}", reading_.axis, *limit));
    };
    const auto above = std::ranges::upper_bound(limits, reading_.limit);
    add_first_readable(std::reverse_iterator(above), limits.rend());
    add_first_readable(above, limits.end());
    return found;
  }

 private:
  bool counts_steps(const Usage& usage) const {
    return reading_.axis == "step" || (reading_.axis == "queries" && usage.queries == usage.steps);
  }

  BudgetPlace at_step(const Cell& cell, const Usage& usage, double limit) const {
    const auto steps = results_.steps_at(cell.point);
    if (limit >= static_cast<double>(steps.back()))
      return {.ended = true, .checkpoint = steps.size() - 1};
    const auto step = static_cast<std::int64_t>(limit);
    const auto next = std::ranges::lower_bound(steps, step);
    BudgetPlace place{.within = static_cast<std::size_t>(step),
                      .beyond = static_cast<std::size_t>(step) + 1};
    const auto real_step = static_cast<double>(step);
    const bool lost = forfeited(results_.status(cell));
    place.ended = lost ? !(real_step <= usage.steps) : real_step >= usage.steps;
    // A trial that has ended repeats its last values, unless the world goes on changing under it.
    if (*next == step || (place.ended && (lost || !world_changes_)))
      place.checkpoint = static_cast<std::size_t>(next - steps.begin());
    return place;
  }

  bool readable(double limit) const {
    for (std::size_t index = 0; index < results_.cells(); ++index) {
      if (locate(results_.cell(index), limit).needs_replay()) return false;
    }
    return true;
  }

  const Results& results_;
  const Reading& reading_;
  const Results::Metric* axis_;
  bool world_changes_;
};

std::vector<Snapshot> replay_or_refuse(const Results& results, const Reading& reading,
                                       const Replay& replay, std::span<const Bracket> brackets) {
  if (brackets.empty()) return {};
  std::string obstacle = "its scenario is not at hand";
  try {
    if (replay) return replay(results, reading, brackets);
  } catch (const InputError& error) {
    obstacle = error.what();
  }
  const Cell& cell = brackets[0].cell;
  const std::vector<std::string> near = BudgetLocator(results, reading).readable_near(cell);
  throw InputError(fmt::format(
      "--at {0}={1}: trial {2} of {3} has no checkpoint there, and it cannot be played again: "
      "{4}.\n{5}To read it at {0}={1}, run the scenario with `record = {6}`{7}",
      reading.axis, reading.limit, cell.trial, printable(results.learners[cell.learner]), obstacle,
      near.empty() ? "" : fmt::format("The file can be read at {}. ", fmt::join(near, " and ")),
      std::ranges::max(results.steps),
      reading.axis == "step"
          ? ""
          : fmt::format(" and \"{0}\" among its `metrics`, or with `budget.{0} = {1}`",
                        reading.axis, reading.limit)));
}

/// What a trial had used when it reached the budget. Where that was not recorded, the amount of the
/// whole trial stands in.
Usage usage_at(const Results& results, const Reading& reading, const Cell& cell,
               const Snapshot& snapshot) {
  Usage usage = results.usage(cell);
  const auto step = static_cast<double>(snapshot.step);
  if (usage.queries == usage.steps) usage.queries = step;
  usage.steps = step;
  usage.batches = std::nan("");
  for (const auto& [name, amount] : budget_axes) {
    const Results::Metric* recorded = results.metric(name);
    if (recorded != nullptr && !snapshot.values.empty())
      usage.*amount = snapshot.values[static_cast<std::size_t>(recorded - results.metrics.data())];
  }
  // At equal times, a learner has paid for its waiting.
  if (reading.axis == "time") usage.waits = 0;
  if (reading.axis != "step") usage.*reading.amount() = reading.limit;
  return usage;
}

/// A total over no rounds is 0. The rest are not known, as queries may have been paid for already.
std::vector<double> values_before_first_step(const Results& results) {
  std::vector<double> values(results.metrics.size());
  std::ranges::transform(results.metrics, values.begin(), [](const Results::Metric& metric) {
    const bool empty_sum =
        metric.series.accrual == Accrual::total && metric.series.writer == Writer::referee;
    return empty_sum ? 0 : std::nan("");
  });
  return values;
}

/// Results with one checkpoint, whose values and usage are held in memory and filled in by cell.
class SnapshotResults {
 public:
  explicit SnapshotResults(const Results& whole)
      : results_(whole),
        width_(whole.metrics.size() + Usage::Row().size()),
        values_(std::make_shared<std::vector<double>>(whole.cells() * width_, std::nan(""))) {
    results_.checkpoints = 1;
    results_.steps.clear();
    for (std::size_t point = 0; point < whole.points; ++point)
      results_.steps.push_back(whole.steps_at(point).back());
    for (std::size_t metric = 0; metric < whole.metrics.size(); ++metric)
      serve(results_.metrics[metric], metric, 1);
    results_.details = {{Usage::declaration()}};
    serve(results_.details[0], whole.metrics.size(), Usage::Row().size());
  }

  void set(const Cell& cell, Status status, std::span<const double> values, const Usage& usage) {
    results_.statuses[results_.index(cell)] = status;
    const std::span row = std::span(*values_).subspan(results_.index(cell) * width_, width_);
    std::ranges::copy(values, row.begin());
    std::ranges::copy(std::bit_cast<Usage::Row>(usage), row.last(Usage::Row().size()).begin());
  }

  Results results() && { return std::move(results_); }

 private:
  void serve(Results::Metric& metric, std::size_t offset, std::size_t count) const {
    metric.width = count;
    metric.row = [offset, count, values = values_, width = width_, trials = results_.trials,
                  learners = results_.learners.size()](const Cell& cell) {
      const std::size_t index = (cell.point * learners + cell.learner) * trials + cell.trial;
      return std::span<const double>(*values).subspan(index * width + offset, count);
    };
  }

  Results results_;
  std::size_t width_;
  std::shared_ptr<std::vector<double>> values_;
};

}  // namespace

Reading Reading::parse(const std::string& text) {
  if (text.empty()) return {};
  const std::size_t equals = std::min(text.find('='), text.size() - 1);
  Reading reading{text.substr(0, equals)};
  const auto [end, error] = std::from_chars(&text[equals + 1], &text[text.size()], reading.limit);
  if (error != std::errc{} || *end != '\0' || !(reading.limit >= 0) ||
      reading.amount() == nullptr) {
    throw InputError(fmt::format("--at: found \"{}\", expected step=N, queries=N, cost=X or time=X",
                                 printable(text)));
  }
  return reading;
}

double Usage::* Reading::amount() const {
  for (const auto& [name, member] : budget_axes) {
    if (name == axis) return member;
  }
  return nullptr;
}

Results read_at(const Results& results, const Reading& reading, const Replay& replay) {
  if (reading.axis.empty()) return results;
  const BudgetLocator locator(results, reading);
  const std::vector<double> at_start = values_before_first_step(results);
  SnapshotResults read(results);
  const auto keep = [&](const Cell& cell, bool ended, const Snapshot& snapshot) {
    read.set(cell, ended ? results.status(cell) : Status::budget,
             snapshot.step == 0 ? at_start : snapshot.values,
             ended ? results.usage(cell) : usage_at(results, reading, cell, snapshot));
  };
  std::vector<Bracket> brackets;
  std::vector<bool> ended;
  for (std::size_t index = 0; index < results.cells(); ++index) {
    const Cell cell = results.cell(index);
    const BudgetPlace place = locator.locate(cell, reading.limit);
    if (place.needs_replay()) {
      brackets.push_back({cell, place.within, place.beyond});
      ended.push_back(place.ended);
      continue;
    }
    Snapshot snapshot;
    if (const auto checkpoint = place.checkpoint) {
      snapshot.step = static_cast<std::size_t>(results.steps_at(cell.point)[*checkpoint]);
      for (const Results::Metric& metric : results.metrics)
        snapshot.values.push_back(metric.row(cell)[*checkpoint]);
    }
    keep(cell, place.ended, snapshot);
  }
  const std::vector<Snapshot> snapshots = replay_or_refuse(results, reading, replay, brackets);
  for (std::size_t i = 0; i < brackets.size(); ++i) {
    const Cell& cell = brackets[i].cell;
    keep(cell, ended[i] || std::cmp_equal(snapshots[i].step, results.steps_at(cell.point).back()),
         snapshots[i]);
  }
  return std::move(read).results();
}

}  // namespace askbench
