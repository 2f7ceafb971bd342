#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string.hpp>
#include <cmath>

#include "analysis/figures/figure.hpp"
#include "analysis/shell.hpp"
#include "analysis/storage/atomic_file.hpp"
#include "sim/error.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

namespace fs = std::filesystem;
using Mark = Figure::Mark;

/// Okabe and Ito's colours, but for the yellow. With five dashes and eleven symbols, no two of the
/// first 35 learners have the same line, nor two of the first 55 the same in grey.
constexpr std::array colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                             "#e69f00", "#56b4e9", "#000000"};
constexpr std::array dashes{"solid", "(9,4)", "(2,3)", "(9,3,2,3)", "(14,3,2,3,2,3)"};
constexpr std::array symbols{7, 5, 9, 13, 11, 6, 4, 8, 12, 1, 2};

/// gnuplot would copy these into the SVG as they are, where XML forbids them.
bool breaks_xml(utf8proc_int32_t code) {
  return code < 0x20 || code == 0x7f || code == 0xfffe || code == 0xffff;
}

/// A text as a string for gnuplot. That runs backticks within quotes, so every byte is written as
/// its number. Bytes that are not UTF-8, and characters that XML forbids, become spaces.
std::string inert(std::string_view text) {
  std::string digits = "\"";
  while (!text.empty()) {
    utf8proc_int32_t code = 0;
    const auto size = static_cast<std::size_t>(std::max<utf8proc_ssize_t>(
        1, utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                            std::ssize(text), &code)));
    for (const unsigned char byte : breaks_xml(code) ? " " : text.substr(0, size))
      digits += fmt::format("\\{:03o}", byte);
    text.remove_prefix(size);
  }
  return digits + '"';
}

/// Its own arithmetic overflows near the largest doubles.
bool drawable(double value, bool log) {
  return std::abs(value) < 1e150 && (!log || value > 1e-150);
}

std::string plot_clause(const Figure::Layer& layer, std::size_t index, std::size_t size) {
  const char* colour = colours.at(layer.style % colours.size());
  const char* dash = dashes.at(layer.style % dashes.size());
  const int symbol = symbols.at(layer.style % symbols.size());
  const std::string title = "title " + inert(layer.name);
  switch (layer.mark) {
    case Mark::curve:
      return fmt::format("{} with linespoints lc rgb '{}' lw 1.8 dt {} pt {} ps 0.6 pi {} {}",
                         size == 0 ? "keyentry" : fmt::format("$d{} using 1:2", index), colour,
                         dash, symbol, size / 9 + 1, title);
    case Mark::guide:
      return fmt::format("$d{} using 1:2 with {} lc rgb '#555555' lw 1.5 {}", index,
                         size > 1 ? "lines dt (5,4)" : "points pt 1 ps 1.2", title);
    case Mark::dots:
      return fmt::format("$d{} using 1:2 with points lc rgb '{}' pt {} ps {} {}", index, colour,
                         symbol, size > 1000 ? 0.33 : 0.45, title);
    case Mark::spans:
      return fmt::format(
          "$d{} using 1:2:3:4:($2-0.35):($2+0.35) with boxxyerror fs solid {} border lc rgb "
          "'white' lc rgb '{}' {}",
          index, layer.style == 0 ? 0.45 : 1, colour, title);
  }
  return "";
}

/// Many bands are each fainter, or together they would hide the lines.
std::string band_clause(const Figure::Layer& layer, std::size_t index, std::size_t size,
                        std::size_t layers) {
  const std::string mark =
      size > 1 ? fmt::format("1:3:4 with filledcurves fs transparent solid {} noborder",
                             layers > 8 ? 0.05 : 0.16)
               : "1:2:3:4 with yerrorbars pt -1";
  return fmt::format("$d{} using {} lc rgb '{}' notitle, ", index, mark,
                     colours.at(layer.style % colours.size()));
}

std::string axes_of(const Figure& figure) {
  std::string script =
      fmt::format("set title {}\nset xlabel {}\nset ylabel {}\n", inert(figure.title),
                  inert(printable(figure.x_label)), inert(printable(figure.y_label)));
  if (figure.log_x) script += "set logscale x\n";
  script += figure.log_y ? "set logscale y\n" : "set offsets 0, 0, graph 0.02, 0\n";
  if (std::ranges::count(figure.layers, Mark::spans, &Figure::Layer::mark) > 0) {
    double top = 0;
    for (const Figure::Layer& layer : figure.layers) {
      for (const Figure::Datum& datum : layer.data) top = std::max(top, datum.y);
    }
    script +=
        fmt::format("set ytics {}\nset yrange [{}:-0.6]\n", std::floor(top / 16) + 1, top + 0.6);
  }
  if (figure.x_names.empty()) return script;
  std::vector<std::string> tics;
  for (std::size_t x = 0; x < figure.x_names.size();
       x += figure.x_names.size() / 16 + 1)  // A tic's text is a format.
    tics.push_back(fmt::format(
        "{} {}", inert(boost::replace_all_copy(printable(figure.x_names[x]), "%", "%%")), x));
  return script + fmt::format("set xtics ({}) {}\nset xrange [-0.4:{}]\n", fmt::join(tics, ", "),
                              tics.size() > 4 ? "rotate by 30 right" : "",
                              static_cast<double>(figure.x_names.size()) - 0.6);
}

std::string script_of(const Figure& figure, std::size_t number) {
  std::string script = fmt::format(
      "reset\nset terminal svg size {},{} font 'DejaVu Sans,12' noenhanced background 'white' name "
      "'figure{}'\nset output\n"
      "set border 3 lc rgb '#555555'\nset tics nomirror out textcolor rgb 'black'\nset format "
      "'%g'\nset grid lc rgb '#dddddd' lt 1\n"
      "set key outside right top Left reverse "
      "samplen 3 noenhanced\n{}",
      figure.width, figure.height, number, axes_of(figure));
  std::string bands;
  std::vector<std::string> clauses;
  for (const Figure::Layer& layer : figure.layers) {
    std::string rows;
    std::size_t size = 0;
    for (const Figure::Datum& datum : layer.data) {
      if (!figure.shows(datum)) continue;
      const bool log = layer.mark == Mark::spans ? figure.log_x : figure.log_y;
      rows += fmt::format("{} {} {} {}\n", datum.x, datum.y,
                          drawable(datum.low, log) ? datum.low : datum.y,
                          drawable(datum.high, log) ? datum.high : datum.y);
      ++size;
    }
    if (size == 0) {
      // The legend still tells of a learner that has nothing to draw.
      if (layer.mark == Mark::curve) clauses.push_back(plot_clause(layer, 0, 0));
      continue;
    }
    script += fmt::format("$d{} << END\n{}END\n", clauses.size(), rows);
    if (layer.mark == Mark::curve)
      bands += band_clause(layer, clauses.size(), size, figure.layers.size());
    clauses.push_back(plot_clause(layer, clauses.size(), size));
  }
  return script + fmt::format("plot {}{}\n", bands, fmt::join(clauses, ", "));
}

/// What a program makes of a file with this content.
std::string filtered(std::vector<std::string> command, std::string_view input,
                     std::string_view package) {
  if (!output_of({command[0], "--version"}, true))
    throw std::runtime_error(fmt::format(
        "this needs the program {}; on Debian, install the package {}", command[0], package));
  const fs::path stem = fs::temp_directory_path() / "askbench-";
  const TemporaryFile file(stem, stem);
  file.write(0, input);
  command.push_back(file.path().string());
  // gnuplot warns of every range that it has to widen, so its messages are shown only if it fails.
  if (auto output = output_of(command, true)) return *std::move(output);
  output_of(command);
  throw std::runtime_error(command[0] + " failed");
}

}  // namespace

bool Figure::shows(const Datum& datum) const {
  return drawable(datum.x, log_x) && drawable(datum.y, log_y);
}

bool Figure::empty() const {
  return std::ranges::none_of(layers, [&](const Layer& layer) {
    return std::ranges::any_of(layer.data, [&](const Datum& datum) { return shows(datum); });
  });
}

std::vector<std::string> render_svg(std::span<const Figure> figures) {
  std::string script = "set encoding utf8\n";
  for (std::size_t number = 0; number < figures.size(); ++number)
    script += script_of(figures[number], number);
  // gnuplot escapes < and & in texts, but not the > of "]]>", which XML forbids there. It writes no
  // CDATA section of its own in these figures.
  const std::string all = boost::replace_all_copy(
      filtered({"gnuplot", "--default-settings"}, script, "gnuplot-nox"), "]]>", "]]&gt;");
  std::vector<std::string> pictures;
  constexpr std::string_view end = "</svg>";
  for (std::size_t first = all.find("<svg"); first != std::string::npos;
       first = all.find("<svg", first + 1))
    pictures.push_back(all.substr(first, all.find(end, first) + end.size() - first) + '\n');
  if (pictures.size() != figures.size())
    throw std::runtime_error("gnuplot did not draw every figure");
  return pictures;
}

void save_picture(const std::string& svg, const fs::path& path) {
  const std::string ending = boost::to_lower_copy(path.extension().string());
  if (ending == ".svg") {
    write_output(path, svg);
  } else if (ending == ".pdf" || ending == ".png") {
    write_output(path, filtered({"rsvg-convert", "--format", ending.substr(1), "--zoom",
                                 ending == ".png" ? "2" : "1"},
                                svg, "librsvg2-bin"));
  } else {
    throw InputError(
        fmt::format("{}: expected a name that ends in .svg, .pdf or .png", path.string()));
  }
}

}  // namespace askbench
