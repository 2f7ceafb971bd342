#pragma once

#include "analysis/figures/figure.hpp"

namespace askbench {

/// One HTML page that needs no other file. Whatever text it is given stays text.
class Page {
 public:
  using Rows = std::vector<std::vector<std::string>>;

  explicit Page(const std::string& title);

  void heading(const std::string& text);
  void paragraph(const std::string& text, bool leading = false);
  void verbatim(const std::string& text);
  /// The first row has the headings. A long table is cut short, with a line that names the
  /// `command` for all of it.
  void table(const Rows& rows, const std::string& command);
  /// A figure that is empty is left out.
  void figure(Figure figure, const std::string& caption);

  std::string html() const;

 private:
  std::vector<std::string> pieces_{""};  ///< The markup before each figure, and after the last.
  std::vector<Figure> figures_;
};

}  // namespace askbench
