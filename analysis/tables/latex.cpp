#include "analysis/tables/latex.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>

namespace askbench {
namespace {

std::string escaped(char letter) {
  if (std::string_view("&%$#_{}").find(letter) != std::string_view::npos) return {'\\', letter};
  // The usual font has other signs at these places, but the typewriter's has them all.
  if (std::string_view("\\^~<>|\"`").find(letter) != std::string_view::npos)
    return fmt::format("\\texttt{{\\char{}}}", static_cast<int>(letter));
  // These could join a neighbour, or be taken for an argument of the line's end before them.
  if (std::string_view("[]*-'").find(letter) != std::string_view::npos)
    return letter == '-' ? "{}-{}" : std::string{'{', letter, '}'};
  return {std::iscntrl(static_cast<unsigned char>(letter)) != 0 ? ' ' : letter};
}

/// pdfLaTeX stops at a character that it has no glyph for, so there it shows the code instead.
std::string latex_text(std::string_view text) {
  std::string latex;
  while (!text.empty()) {
    utf8proc_int32_t code = 0;
    const auto size = static_cast<std::size_t>(std::max<utf8proc_ssize_t>(
        1, utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                            std::ssize(text), &code)));
    const std::string_view letter = text.substr(0, size);
    text.remove_prefix(size);
    if (code < 0x80) {
      latex += code < 0 ? "?" : escaped(letter[0]);
    } else if (letter == "±") {
      latex += "$\\pm$";
    } else if (code >= 0xc0 && code <= 0xff &&
               std::string_view("ÐÞðþ").find(letter) == std::string_view::npos) {
      latex += letter;
    } else {
      latex += fmt::format("\\ifdefined\\Umathchar {}\\else[U+{:04X}]\\fi{{}}", letter, code);
    }
  }
  return latex;
}

}  // namespace

std::string latex_table(const std::vector<std::vector<std::string>>& rows, std::size_t left,
                        const std::vector<std::string>& notes) {
  const std::size_t columns = rows[0].size();
  std::string latex = fmt::format("\\begin{{tabular}}{{{}{}}}\n\\hline\n", std::string(left, 'l'),
                                  std::string(columns - left, 'r'));
  for (const std::vector<std::string>& row : rows) {
    std::vector<std::string> cells(row.size());
    std::ranges::transform(row, cells.begin(), latex_text);
    latex += fmt::format("{} \\\\\n{}", fmt::join(cells, " & "),
                         &row == rows.data() || &row == &rows.back() ? "\\hline\n" : "");
  }
  for (const std::string& note : notes)
    latex += fmt::format("\\multicolumn{{{}}}{{l}}{{\\footnotesize {}}} \\\\\n", columns,
                         latex_text(note));
  return latex + "\\end{tabular}\n";
}

}  // namespace askbench
