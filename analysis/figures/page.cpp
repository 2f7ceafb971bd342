#include "analysis/figures/page.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/tables/text_table.hpp"

namespace askbench {
namespace {

constexpr std::string_view style = R"(
body { font: 16px/1.5 system-ui, sans-serif; color: #1a1a1a; background: white; max-width: 64rem; margin: 2rem auto; padding: 0 1rem }
h1, p, figcaption { overflow-wrap: anywhere }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #ccc }
.leading { font-size: 1.2rem }
.scroll, pre { overflow: auto; max-height: 34rem }
table { border-collapse: collapse; font-size: 0.9rem; font-variant-numeric: tabular-nums }
th, td { padding: 0.2rem 0.7rem; text-align: left; white-space: nowrap }
th { position: sticky; top: 0; background: white; box-shadow: 0 1px #888 }
tr:nth-child(even) { background: #f4f4f4 }
pre { background: #f4f4f4; padding: 0.7rem; font-size: 0.85rem }
figure { margin: 1.5rem 0; break-inside: avoid }
svg { max-width: 100%; height: auto }
figcaption { color: #555; font-size: 0.9rem }
@media print { .scroll, pre { max-height: none } }
)";

}  // namespace

Page::Page(const std::string& title) {
  pieces_.back() = fmt::format(
      "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<meta "
      "name=\"viewport\" content=\"width=device-width\">\n"
      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
      "'unsafe-inline'\">\n"
      "<title>{0}</title>\n<style>{1}</style>\n</head>\n<body>\n<h1>{0}</h1>\n",
      markup_text(title), style);
}

void Page::heading(const std::string& text) {
  pieces_.back() += fmt::format("<h2>{}</h2>\n", markup_text(text));
}

void Page::paragraph(const std::string& text, bool leading) {
  pieces_.back() +=
      fmt::format("<p{}>{}</p>\n", leading ? " class=\"leading\"" : "", markup_text(text));
}

void Page::verbatim(const std::string& text) {
  pieces_.back() += fmt::format("<pre>{}</pre>\n", markup_text(text));
}

void Page::table(const Rows& rows, const std::string& command) {
  constexpr std::size_t most_rows = 400;
  std::string& html = pieces_.back();
  html += "<div class=\"scroll\"><table>\n";
  for (std::size_t row = 0; row < std::min(rows.size(), most_rows + 1); ++row) {
    html += "<tr>";
    for (const std::string& cell : rows[row])
      html += fmt::format("<{0}>{1}</{0}>", row == 0 ? "th" : "td", markup_text(cell));
    html += "</tr>\n";
  }
  html += "</table></div>\n";
  if (rows.size() > most_rows + 1)
    paragraph(fmt::format("These are the first {} of {} rows; `{}` has them all.", most_rows,
                          rows.size() - 1, command));
}

void Page::figure(Figure figure, const std::string& caption) {
  if (figure.empty()) return;
  figures_.push_back(std::move(figure));
  pieces_.back() += "<figure>\n";
  pieces_.push_back(fmt::format("<figcaption>{}</figcaption>\n</figure>\n", markup_text(caption)));
}

std::string Page::html() const {
  std::string html = pieces_[0];
  const std::vector<std::string> pictures = render_svg(figures_);
  for (std::size_t i = 0; i < pictures.size(); ++i) html += pictures[i] + pieces_[i + 1];
  return html + "</body>\n</html>\n";
}

}  // namespace askbench
