#include "cli/drawing.hpp"

#include "analysis/storage/atomic_file.hpp"
#include "cli/running.hpp"
#include "cli/stored_source.hpp"
#include "scenarios/judge/report.hpp"

namespace askbench {
namespace {

/// By default the results file's name with this ending, in this folder.
std::string output_of(const Call& call, const char* ending) {
  return call.text("output", std::filesystem::path(call.operand).stem().string() + ending);
}

}  // namespace

ExitStatus report_command(const Call& call) {
  const std::string output = output_of(call, ".html");
  const Results results = results_at(call.operand);
  write_output(output, report_page(results, call.operand, source_for(call, call.operand)));
  call.err << "Wrote " << output << ".\n";
  return success;
}

ExitStatus plot_command(const Call& call) {
  const auto learners = call.all("learner");
  const auto whole = [&](const char* option) {
    return call.count(option, 0, 0, Results::most_cells);
  };
  const PlotOptions options{call.text("kind", "curve"),
                            call.text("metric", ""),
                            call.text("x", ""),
                            call.text("log", ""),
                            {learners.begin(), learners.end()},
                            whole("point"),
                            whole("trial"),
                            whole("check"),
                            whole("width"),
                            whole("height")};
  const std::string output = output_of(call, ".svg");
  const Results results = results_at(call.operand);
  save_picture(picture_svg(results, options, source_for(call, call.operand)), output);
  call.err << "Wrote " << output << ".\n";
  return success;
}

}  // namespace askbench
