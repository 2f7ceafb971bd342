#include "scenarios/judge/report.hpp"

#include <fmt/format.h>

#include "analysis/figures/page.hpp"
#include "analysis/shell.hpp"
#include "analysis/statistics/comparison.hpp"
#include "analysis/statistics/statistics.hpp"
#include "analysis/tables/headline.hpp"
#include "analysis/tables/summary.hpp"
#include "analysis/tables/text_table.hpp"
#include "scenarios/judge/checking.hpp"
#include "scenarios/judge/map_picture.hpp"
#include "sim/error.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

class Report {
 public:
  Report(const Results& results, const std::string& name, const ScenarioSource& source)
      : results_(results),
        name_(name),
        source_(source),
        metric_(results.headline()),
        comparison_(compare_learners(results, {})),
        page_(results.about("name")) {}

  std::string write() && {
    page_.paragraph(headline_of(results_, comparison_), true);
    for (const std::string& note : comparison_.notes) page_.paragraph(note);
    page_.table(summary_, command("summary"));
    page_.paragraph(fmt::format(
        "Final values over {} trials. Here and in the curves, intervals are Student's at 95%.",
        results_.trials));
    curves();
    if (has_map(results_)) optional_section("Where it asked", [&] { map(); });
    if (results_.about("scenario").find("\n[labelers]\n") != std::string::npos)
      optional_section("Labelers", [&] { timeline(); });
    comparisons();
    if (results_.about("scenario").find("\n[[check]]\n") != std::string::npos)
      optional_section("Checks", [&] { checks(); });
    run_times();
    reproduction();
    return page_.html();
  }

 private:
  std::string command(const char* verb) const { return shell_words({"askbench", verb, name_}); }

  void curves() {
    page_.heading("Learning curves");
    std::vector<std::size_t> points =
        spaced_steps(results_.points - 1, results_.points <= 4 ? 3 : 1);
    points.insert(points.begin(), 0);
    for (const std::size_t point : points)
      page_.figure(picture(results_, {.point = point}, source_), metric_.series.help);
    const std::vector<std::string> columns = summary_[0];
    for (const Results::Metric& other : results_.metrics) {
      const bool spent = other.series.name == "time" || other.series.name == "cost";
      if (&other == &metric_ || other.series.name == "queries" ||
          std::ranges::count(columns, other.series.name) == 0)
        continue;
      if (spent)
        page_.figure(picture(results_, {.x = other.series.name}, source_),
                     "The same, against " + other.series.help);
      if (!spent && other.owners.empty())
        page_.figure(picture(results_, {.metric = other.series.name}, source_), other.series.help);
    }
    if (!results_.sweep.empty()) page_.heading("Along the sweep");
    const bool counts_labels =
        (results_.about("axis") == "queries" || results_.about("may_stop") == "true") &&
        results_.metric("queries") != nullptr;
    for (const SweptKey& swept : results_.sweep) {
      const std::string log = spans_decades(swept) ? "x" : "";
      page_.figure(picture(results_, {.x = swept.key, .log = log}, source_), metric_.series.help);
      if (counts_labels)
        page_.figure(picture(results_, {.metric = "queries", .x = swept.key, .log = log}, source_),
                     "labels used");
    }
  }

  static bool spans_decades(const SweptKey& swept) {
    std::vector<double> values;
    std::ranges::transform(swept.values, std::back_inserter(values),
                           [](const Value& value) { return number_in(value).value_or(0); });
    std::ranges::sort(values);
    return values[0] > 0 && values.back() > 50 * values[0] &&
           values[values.size() / 2] < values.back() / 4;
  }

  void optional_section(const std::string& title, const std::function<void()>& fill) {
    page_.heading(title);
    try {
      fill();
    } catch (const InputError& error) {
      page_.paragraph(fmt::format("This is left out: {}.", error.what()));
    }
  }

  /// The first learner that asked anything.
  std::string asking_learner() const {
    const Results::Metric* queries = results_.metric("queries");
    for (std::size_t learner = 0; queries != nullptr && learner < results_.learners.size();
         ++learner) {
      if (queries->row({0, learner, 0}).back() > 0) return results_.learners[learner];
    }
    return results_.learners[0];
  }

  void map() {
    page_.figure(picture(results_, {.kind = "map", .learners = {asking_learner()}}, source_),
                 "The source, the target, and the target points that were queried");
  }

  void timeline() {
    // A sweep often starts from no latency at all.
    Figure figure =
        picture(results_,
                {.kind = "timeline", .learners = {asking_learner()}, .point = results_.points - 1},
                source_);
    if (figure.empty()) page_.paragraph("They answer at once.");
    page_.figure(std::move(figure), "Who worked when, and what came of each task");
  }

  void comparisons() {
    if (results_.learners.size() == 1) return;
    page_.heading("Paired comparisons");
    for (const auto& [key, title, records] : comparison_.sections) {
      if (records.empty() || (key == "ranks" && results_.points == 1)) continue;
      page_.paragraph(title + '.');
      page_.table(record_rows(records), command("compare"));
    }
  }

  void checks() {
    const CheckReport report = check_stored(source_, results_, {"askbench", "trace", name_});
    page_.verbatim(report_table(report));
    for (std::size_t index = 0; index < report.checks.size(); ++index) {
      const CheckResult& check = report.checks[index];
      Figure figure = picture(
          results_, {.kind = "bound", .point = check.finding.point, .check = index}, source_);
      figure.title = printable(check.name) + ": " + std::string(name_of(check.finding.verdict));
      page_.figure(std::move(figure),
                   check.claim + (check.place.empty() ? "" : " At " + check.place + '.'));
    }
  }

  void run_times() {
    page_.heading("Run times");
    Page::Rows rows{
        {"learner", "mean seconds a trial", "longest", "failed", "quit", "stalled", "missing"}};
    for (std::size_t learner = 0; learner < results_.learners.size(); ++learner) {
      std::vector<double> seconds;
      std::array<std::size_t, status_names.size()> endings{};
      double longest = 0;
      for (std::size_t world = 0; world < results_.points * results_.trials; ++world) {
        const std::size_t index =
            results_.index({world / results_.trials, learner, world % results_.trials});
        longest = std::fmax(longest, seconds.emplace_back(results_.seconds[index]));
        ++endings.at(static_cast<std::size_t>(results_.statuses[index]));
      }
      rows.push_back({results_.learners[learner],
                      fmt::format("{:.3g}", estimate_present(seconds).mean),
                      fmt::format("{:.3g}", longest)});
      for (const Status status : {Status::failed, Status::quit, Status::stalled, Status::missing})
        rows.back().push_back(fmt::to_string(endings.at(static_cast<std::size_t>(status))));
    }
    page_.table(rows, command("status"));
    page_.paragraph(
        "By the wall clock. Work that learners share, such as an index, counts for whichever "
        "needed it first.");
    if (results_.failures.empty()) return;
    page_.heading("Failed trials");
    page_.verbatim(describe_failures(results_));
  }

  void reproduction() {
    page_.heading("Reproduce it");
    page_.paragraph(fmt::format(
        "It was made by askbench {}, build {}, with {} instructions. The file holds its scenario:",
        results_.about("version"), results_.about("build"), results_.about("kernels")));
    page_.verbatim(command("run") + " -o again.h5");
    page_.verbatim(results_.about("scenario"));
    if (const std::string hashes = results_.about("data_hashes"); hashes.size() > 2)
      page_.verbatim("Hashes of its files: " + hashes);
  }

  const Results& results_;
  const std::string& name_;
  const ScenarioSource& source_;
  const Results::Metric& metric_;
  Comparison comparison_;
  Page::Rows summary_ = summary_rows(results_);
  Page page_;
};

}  // namespace

std::string report_page(const Results& results, const std::string& name,
                        const ScenarioSource& source) {
  return Report(results, name, source).write();
}

}  // namespace askbench
