#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace askbench {

/// What to draw. Every text is shown as it stands.
struct Figure {
  enum class Mark : std::uint8_t {
    curve,  ///< A line, in a band from `low` to `high`.
    guide,  ///< A plain line that is no learner's.
    dots,
    spans,  ///< Bars at height y, from `low` to `high` along x.
  };

  struct Datum {
    double x;
    double y;
    double low;
    double high;
  };

  struct Layer {
    Mark mark;
    std::string name;
    /// Chooses the colour, dashes and symbol. A learner's is its place in the results file.
    std::size_t style;
    std::vector<Datum> data{};
  };

  std::string title{};
  std::string x_label{};
  std::string y_label{};
  bool log_x = false;
  bool log_y = false;
  std::vector<std::string> x_names{};  ///< If there are any, they stand at x = 0, 1, ...
  std::size_t width = 760;
  std::size_t height = 420;
  std::vector<Layer> layers{};

  /// Whether these axes can show a datum.
  bool shows(const Datum& datum) const;
  bool empty() const;
};

/// Each figure as SVG, drawn by one call of gnuplot. None may be empty.
std::vector<std::string> render_svg(std::span<const Figure> figures);

/// Writes an SVG picture as the kind of file that the path's ending names.
void save_picture(const std::string& svg, const std::filesystem::path& path);

}  // namespace askbench
