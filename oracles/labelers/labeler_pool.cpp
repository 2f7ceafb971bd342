#include "oracles/labelers/labeler_pool.hpp"

#include <algorithm>
#include <deque>

namespace askbench {
namespace {

class LabelerPool final : public Labelers {
 public:
  LabelerPool(const LabelerSettings& settings, double cost_budget, Clock& clock,
              const Streams& streams)
      : settings_(settings),
        cost_budget_(cost_budget),
        clock_(clock),
        traced_(clock.traced() && settings.eventful()),
        choice_(streams("choice of labeler")),
        latencies_(streams("latency")),
        fates_(streams("fate")),
        mistakes_(streams("mistakes")),
        merger_(settings.merge, settings.answers, streams("merge")),
        adversary_(settings.corruption),
        idle_(first_items(settings.count)) {
    labelers_.reserve(settings.count);
    for (const LabelerSettings::Group& group : settings.groups)
      labelers_.insert(labelers_.end(), group.count, {&group});
  }

  bool need_margins() const override {
    return std::ranges::any_of(settings_.groups, [](const LabelerSettings::Group& group) {
      return group.noise.need_margins();
    });
  }
  bool can_pay() const override { return affords(settings_.votes); }
  double cost() const override {
    return spent_ + static_cast<double>(queue_.size()) * settings_.least_price;
  }

  void submit(std::uint32_t slot, Ticket ticket, const Question& question) override {
    if (slot >= jobs_.size()) jobs_.resize(slot + 1);
    Job& job = jobs_[slot];
    job.ticket = ticket;
    job.question = question;
    job.open = settings_.votes;
    job.dropped = false;
    job.takers.clear();
    job.opinions.clear();
    if (settings_.crowd != nullptr) {
      const auto records = settings_.crowd->on(question.item);
      job.records.assign(records.begin(), records.end());
      mistakes_.shuffle(std::span(job.records));
      job.open = std::min(job.open, records.size());
      if (job.open == 0)
        clock_.schedule(0, Cue::work, static_cast<std::uint32_t>(labelers_.size() + slot));
    }
    queue_.insert(queue_.end(), job.open, {slot, settings_.retries, clock_.now()});
    dispatch();
  }

  /// The note is a labeler who has finished or come on shift, or beyond those, a query with no
  /// task.
  std::optional<Reply> resume(std::uint32_t note) override {
    if (note >= labelers_.size()) return Reply{static_cast<std::uint32_t>(note - labelers_.size())};
    const auto reply = labelers_[note].fate == Fate::none ? std::nullopt : finish(note);
    idle_.push_back(note);
    dispatch();
    return reply;
  }

  void report(Recorder& recorder) const override {
    const double offered = static_cast<double>(labelers_.size()) * clock_.now();
    recorder.set("utilisation", offered > 0 ? worked() / offered : 0);
    recorder.set("waiting_time", waited_ / std::max(started_, 1.0));
    if (recorder.wants("dawid_skene_error"))
      recorder.set("dawid_skene_error", merger_.hindsight_error());
  }

 private:
  /// What will come of the task in hand. It is drawn when the task is taken on.
  enum class Fate : std::uint8_t { none, answered, abstained, timed_out, dropped };

  struct Task {
    std::uint32_t slot = 0;
    std::size_t retries = 0;
    double queued_at = 0;
  };

  struct Job {
    Ticket ticket = 0;
    Question question;
    std::size_t open = 0;  ///< Votes that have been neither cast nor given up.
    bool dropped = false;  ///< Whether a vote will be awaited for ever.
    std::vector<std::uint32_t> takers;
    std::vector<Opinion> opinions;
    std::vector<Crowd::Record> records;  ///< Those not yet replayed.
  };

  struct Labeler {
    const LabelerSettings::Group* group;
    Fate fate = Fate::none;
    Task task{};
    Opinion opinion{};
    double shift = 0;
    double tasks_in_shift = 0;
  };

  bool affords(std::size_t tasks) const {
    return Budget::within(
        spent_ + static_cast<double>(queue_.size() + tasks) * settings_.most_price, cost_budget_);
  }

  double worked() const { return worked_ + busy_ * (clock_.now() - counted_at_); }
  void count_busy(double change) {
    worked_ = worked();
    counted_at_ = clock_.now();
    busy_ += change;
  }

  void dispatch() {
    for (auto task = queue_.begin(); task != queue_.end() && !idle_.empty();) {
      const auto labeler = engage(jobs_[task->slot]);
      if (labeler) start(*labeler, *task);
      task = labeler ? queue_.erase(task) : std::next(task);
    }
  }

  /// Takes a labeler off the idle list. Nobody is asked about a query again until everyone has
  /// been.
  std::optional<std::uint32_t> engage(const Job& job) {
    for (std::size_t unseen = idle_.size(); unseen > 0; --unseen) {
      std::swap(idle_[unseen - 1], idle_[choice_.below(unseen)]);
      const std::uint32_t labeler = idle_[unseen - 1];
      if (std::cmp_greater(std::ranges::count(job.takers, labeler),
                           job.takers.size() / labelers_.size()))
        continue;
      idle_[unseen - 1] = idle_.back();
      idle_.pop_back();
      const double wait = labelers_[labeler].group->hours.wait(clock_.now());
      if (wait == 0) return labeler;
      clock_.schedule(wait, Cue::work, labeler);
    }
    return std::nullopt;
  }

  void start(std::uint32_t index, const Task& task) {
    Labeler& labeler = labelers_[index];
    const LabelerSettings::Group& group = *labeler.group;
    Job& job = jobs_[task.slot];
    job.takers.push_back(index);
    labeler.task = task;
    spent_ += group.price;
    started_ += 1;
    waited_ += clock_.now() - task.queued_at;
    count_busy(1);

    double time = group.latency.draw(latencies_);
    if (settings_.crowd != nullptr) {
      const Crowd::Record record = job.records.back();
      job.records.pop_back();
      labeler.opinion = {record.worker, answer_for(record.label, job.question, settings_.answers)};
      time += record.seconds;
    } else {
      labeler.opinion = {index, opinion_of(index, job.question)};
    }
    const double luck = fates_.uniform();
    labeler.fate = luck < group.lose + group.abstain ? Fate::abstained : Fate::answered;
    if (luck < group.lose)
      labeler.fate = settings_.timeout < HUGE_VAL ? Fate::timed_out : Fate::dropped;
    if (time > settings_.timeout) labeler.fate = Fate::timed_out;
    clock_.schedule(labeler.fate == Fate::timed_out ? settings_.timeout : time, Cue::work, index);
    if (traced_) clock_.trace("start", {{"ticket", job.ticket}, {"labeler", index}});
  }

  double opinion_of(std::uint32_t index, const Question& question) {
    Labeler& labeler = labelers_[index];
    const double shift = labeler.group->hours.shift(clock_.now());
    if (std::exchange(labeler.shift, shift) != shift) labeler.tasks_in_shift = 0;
    const double worked = labeler.tasks_in_shift++;
    if (settings_.persistence == LabelerSettings::Persistence::none)
      return labeler.group->noise.answer(question, worked, mistakes_);
    Random habit = mistakes_.fork(
        question.item, settings_.persistence == LabelerSettings::Persistence::labeler ? index : 0);
    return labeler.group->noise.answer(question, worked, habit);
  }

  std::optional<Reply> finish(std::uint32_t index) {
    Labeler& labeler = labelers_[index];
    const Fate fate = std::exchange(labeler.fate, Fate::none);
    const Task& task = labeler.task;
    Job& job = jobs_[task.slot];
    count_busy(-1);
    if (traced_) {
      constexpr std::array outcomes{"", "answered", "abstained", "timed out", "dropped"};
      clock_.trace("finish", {{"ticket", job.ticket},
                              {"labeler", index},
                              {"outcome", outcomes.at(static_cast<std::size_t>(fate))}});
    }
    if (fate == Fate::dropped) {
      job.dropped = true;
    } else if (fate == Fate::answered) {
      job.opinions.push_back(labeler.opinion);
    } else if (task.retries > 0 && affords(1) && has_spare_record(task.slot)) {
      queue_.push_back({task.slot, task.retries - 1, clock_.now()});
      return std::nullopt;
    }
    if (--job.open > 0) return std::nullopt;
    if (job.dropped) return Reply{.slot = task.slot, .dropped = true};
    if (job.opinions.empty()) return Reply{task.slot};
    return Reply{task.slot, adversary_.corrupt(merger_.merge(job.opinions, job.question),
                                               job.question, settings_.answers, settings_.classes)};
  }

  bool has_spare_record(std::uint32_t slot) const {
    return settings_.crowd == nullptr ||
           std::cmp_less(std::ranges::count(queue_, slot, &Task::slot), jobs_[slot].records.size());
  }

  const LabelerSettings& settings_;
  double cost_budget_;
  Clock& clock_;
  bool traced_;
  Random choice_;
  Random latencies_;
  Random fates_;
  Random mistakes_;
  Merger merger_;
  Adversary adversary_;

  std::vector<Labeler> labelers_;
  std::vector<std::uint32_t> idle_;
  std::vector<Job> jobs_;
  std::deque<Task> queue_;
  double spent_ = 0;
  double started_ = 0;
  double waited_ = 0;
  double busy_ = 0;
  double worked_ = 0;  ///< The labelers' time at work, up to...
  double counted_at_ = 0;
};

}  // namespace

std::unique_ptr<Labelers> labeler_pool(const LabelerSettings& settings, double cost_budget,
                                       Clock& clock, const Streams& streams) {
  return std::make_unique<LabelerPool>(settings, cost_budget, clock, streams);
}

}  // namespace askbench
