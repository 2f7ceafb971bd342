#include "analysis/statistics/terms.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "analysis/statistics/paired.hpp"

namespace askbench {
namespace {

bool finished(Status status) { return has_values(status) && !forfeited(status); }

/// Two learners' usage in the trials that both finished, and the differences found in it.
class PairedUsage {
 public:
  using Amount = double Usage::*;

  PairedUsage(const Terms& first, const Terms& second, const Series& series)
      : sides_{&first, &second} {
    for (std::size_t trial = 0; trial < std::min(first.usage.size(), second.usage.size());
         ++trial) {
      const std::array statuses{first.statuses[trial], second.statuses[trial]};
      const bool stopped = std::ranges::count(statuses, Status::done) > 0;
      // A learner that stops at a goal has used what the goal's series itself measures.
      if (!std::ranges::all_of(statuses, finished) || (stopped && series.accrual == Accrual::goal))
        continue;
      trials_.push_back(trial);
      anyone_stopped_ = anyone_stopped_ || stopped;
    }
  }

  std::vector<double> amounts(std::size_t side, Amount amount) const {
    std::vector<double> values(trials_.size());
    std::ranges::transform(trials_, values.begin(), [&](std::size_t trial) {
      return sides_.at(side)->usage[trial].*amount;
    });
    return values;
  }

  /// NaN if it is not known.
  double mean(std::size_t side, Amount amount) const {
    double total = 0;
    for (const std::size_t trial : trials_) total += sides_.at(side)->usage[trial].*amount;
    return total / static_cast<double>(trials_.size());
  }

  double gap(Amount amount) const { return mean(0, amount) - mean(1, amount); }

  /// The gap in a count of labels, batches or rounds, or 0. Chance is an excuse only where budgets
  /// cut the trials short, and not where a learner chose to stop.
  double count_gap(Amount amount) const {
    if (!(std::abs(gap(amount)) > 0)) return 0;
    return anyone_stopped_ ? gap(amount) : systematic_gap(amounts(0, amount), amounts(1, amount));
  }

  /// Whether an amount that labelers make random differs by over 1%, and significantly at 0.1%.
  bool clearly_differs(Amount amount) const {
    if (!(std::abs(gap(amount)) > std::max(mean(0, amount), mean(1, amount)) / 100)) return false;
    const Paired paired(amounts(0, amount), amounts(1, amount), 0);
    return paired.p < 0.001 || paired.difference.deviation == 0;
  }

  /// Whether the horizon or another budget ended one side's trials before they had spent a
  /// reading's budget, and left it more than a round's worth behind the other side.
  bool cut_short(const Reading& reading) const {
    const Amount amount = reading.amount();
    const double a_round = std::max(mean(0, amount) / mean(0, &Usage::steps),
                                    mean(1, amount) / mean(1, &Usage::steps));
    const Terms& behind = *sides_.at(gap(amount) < 0 ? 0 : 1);
    return std::abs(gap(amount)) > a_round && std::ranges::any_of(trials_, [&](std::size_t trial) {
             return behind.statuses[trial] != Status::done &&
                    behind.usage[trial].*amount < reading.limit;
           });
  }

  bool anyone_stopped() const { return anyone_stopped_; }

  void mention(std::string_view name, Amount amount) {
    differences_.push_back(
        fmt::format("{} {:.6g} against {:.6g}", name, mean(0, amount), mean(1, amount)));
    first_used_more_ = first_used_more_ || (amount != &Usage::steps && gap(amount) > 0);
  }
  void mention_unknown_labels() {
    differences_.emplace_back("a learner stopped, and the file does not say after how many labels");
    first_used_more_ = true;
  }
  bool first_used_more() const { return first_used_more_; }
  std::string text() const { return fmt::to_string(fmt::join(differences_, ", ")); }

 private:
  std::array<const Terms*, 2> sides_;
  std::vector<std::size_t> trials_;
  bool anyone_stopped_ = false;
  bool first_used_more_ = false;
  std::vector<std::string> differences_;
};

/// Mentions the differences in labels, batches and cost, and returns that in labels.
double mention_spending(PairedUsage& usage) {
  const double more_labels = usage.count_gap(&Usage::queries);
  if (more_labels != 0) usage.mention("labels", &Usage::queries);
  if (usage.anyone_stopped() && std::isnan(usage.gap(&Usage::queries)))
    usage.mention_unknown_labels();
  if (usage.count_gap(&Usage::batches) != 0) usage.mention("batches", &Usage::batches);
  if (usage.gap(&Usage::cost) != usage.gap(&Usage::queries) && usage.clearly_differs(&Usage::cost))
    usage.mention("cost", &Usage::cost);
  return more_labels;
}

/// The learner whose budget most others share; of several, the one that used least.
std::optional<std::size_t> usual_learner(const std::vector<std::vector<TermsGap>>& gaps,
                                         std::span<const std::size_t> finishers) {
  std::optional<std::size_t> usual;
  std::ptrdiff_t most_peers = 0;
  for (const std::size_t learner : finishers) {
    const auto peers = std::ranges::count_if(
        finishers, [&](std::size_t other) { return gaps[learner][other].more_budget == 0; });
    if (peers == 1 && finishers.size() > 1) continue;
    const auto used_less = [&](std::size_t rival) {
      const double more_budget = gaps[learner][rival].more_budget;
      return more_budget < 0 || (more_budget == 0 && gaps[rival][learner].first_used_more);
    };
    if (!usual || peers > most_peers || (peers == most_peers && used_less(*usual))) {
      usual = learner;
      most_peers = peers;
    }
  }
  return usual;
}

}  // namespace

Terms::Terms(const Results& results, std::size_t point, std::size_t learner) {
  for (Cell cell{point, learner, 0}; cell.trial < results.trials; ++cell.trial) {
    statuses.push_back(results.status(cell));
    usage.push_back(results.usage(cell));
  }
}

TermsGap compare_terms(const Terms& first, const Terms& second, const Series& series,
                       const Reading& reading) {
  PairedUsage usage(first, second, series);
  TermsGap gap;
  const bool at_budget = !reading.axis.empty() && reading.axis != "step";
  const bool spending_counts = !at_budget && !measures_spending(series);
  if (spending_counts) gap.more_budget = mention_spending(usage);
  if (at_budget && usage.cut_short(reading)) {
    usage.mention(reading.axis, reading.amount());
    gap.more_budget = usage.gap(reading.amount());
  }
  if (const double more_rounds = usage.count_gap(&Usage::steps);
      more_rounds != 0 && needs_equal_rounds(series)) {
    if (at_budget || more_rounds != gap.more_budget) usage.mention("rounds", &Usage::steps);
    // The learner with fewer rounds ranks last, so the other is not over any budget.
    gap.more_budget = 0;
  }
  const double more_waits = usage.gap(&Usage::waits);
  const bool waited = std::abs(more_waits) > 0;
  const bool slower = spending_counts && usage.clearly_differs(&Usage::time);
  if (slower || (waited && std::abs(usage.gap(&Usage::time)) > 0))
    usage.mention("time", &Usage::time);
  if (waited) usage.mention("waits", &Usage::waits);
  gap.first_seems_to_wait = slower && std::isnan(more_waits) && usage.gap(&Usage::time) > 0 &&
                            usage.gap(&Usage::steps) <= 0;
  gap.text = usage.text();
  gap.first_used_more = usage.first_used_more();
  return gap;
}

std::vector<Standing> standings_at(const Results& results, const Results::Metric& metric,
                                   std::size_t point, const Reading& reading) {
  const std::size_t count = results.learners.size();
  std::vector<Terms> terms;
  std::vector<TrialScores> scores;
  std::vector<std::size_t> finishers;
  for (std::size_t learner = 0; learner < count; ++learner) {
    scores.push_back(final_scores(results, metric, point, learner));
    if (std::ranges::any_of(terms.emplace_back(results, point, learner).statuses, finished) &&
        metric.recorded_by(learner))
      finishers.push_back(learner);
  }
  std::vector gaps(count, std::vector<TermsGap>(count));
  for (const std::size_t learner : finishers) {
    for (const std::size_t other : finishers)
      gaps[learner][other] = compare_terms(terms[learner], terms[other], metric.series, reading);
  }
  const std::optional<std::size_t> usual = usual_learner(gaps, finishers);
  hold_against_rivals(metric.series, scores);
  std::vector<Standing> standings(count);
  for (std::size_t learner = 0; learner < count; ++learner) {
    std::vector<std::string> remarks{name_unfinished(scores[learner])};
    if (std::ranges::any_of(gaps[learner], &TermsGap::first_seems_to_wait)) {
      for (TrialScore& score : scores[learner]) score.waited = true;
    }
    if (usual && !gaps[learner][*usual].text.empty())
      remarks.push_back(
          fmt::format("{} for {}", gaps[learner][*usual].text, results.learners[*usual]));
    if (usual ? gaps[learner][*usual].more_budget > 0 : !finishers.empty()) {
      remarks.emplace_back(usual ? "not ranked" : "not ranked, as no two learners had one budget");
      scores[learner].clear();
    }
    std::erase(remarks, "");
    standings[learner].remark = fmt::to_string(fmt::join(remarks, "; "));
  }
  if (metric.series.better == Better::neither) return standings;
  const std::vector<double> ranks =
      rank_learners(metric.series, std::move(scores), higher_is_better(metric.series));
  for (std::size_t learner = 0; learner < count; ++learner)
    standings[learner].rank = ranks[learner];
  return standings;
}

std::string fixed_data_note(const Results& results) {
  // The hashes are a JSON object whose keys are paths, of data files and of plugins.
  const std::string hashes = results.about("data_hashes");
  for (std::size_t end = hashes.find("\":"); end != std::string::npos;
       end = hashes.find("\":", end + 1)) {
    const std::string_view path = std::string_view(hashes).substr(0, end);
    if (!path.ends_with(".py") && !path.ends_with(".so"))
      return "The trials share one fixed dataset, so the intervals cover its splits, not new data.";
  }
  return "";
}

}  // namespace askbench
