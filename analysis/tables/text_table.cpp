#include "analysis/tables/text_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <functional>

#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

/// The columns that a text takes in a terminal, by fmt's reckoning.
std::size_t display_width(const std::string& text) {
  const std::size_t ample = 2 * text.size() + 1;
  return ample + text.size() - fmt::formatted_size("{:{}}", text, ample);
}

std::string csv_cell(const Value& value) {
  if (!value.given()) return "";
  if (value.is<double>()) return std::isnan(value.real()) ? "" : fmt::format("{}", value.real());
  if (value.is<std::int64_t>()) return to_label(value);
  std::string text = to_label(value);
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  if (first != std::string::npos && text.find_first_of("=+-@") == first) text.insert(0, "'");
  if (text.find_first_of(",;\"\t\r\n") == std::string::npos) return text;
  return '"' + boost::replace_all_copy(text, "\"", "\"\"") + '"';
}

std::string aligned_by(const std::vector<std::vector<std::string>>& rows,
                       const std::function<bool(std::size_t)>& left) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t j = 0; j < row.size(); ++j)
      widths[j] = std::max(widths[j], display_width(row[j]));
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t j = 0; j < row.size(); ++j) {
      line += left(j) ? fmt::format("{:<{}}  ", row[j], widths[j])
                      : fmt::format("{:>{}}  ", row[j], widths[j]);
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

}  // namespace

std::string rounded(const Estimate& estimate) {
  if (estimate.count == 0) return "-";
  if (!(estimate.margin > 0) || std::isinf(estimate.margin))
    return fmt::format("{:.{}g}", estimate.mean,
                       estimate.mean == std::floor(estimate.mean) ? 12 : 5);
  const int decimals = std::max(0, 1 - static_cast<int>(std::floor(std::log10(estimate.margin))));
  if (decimals > 8 || estimate.margin > 1e9) {
    return fmt::format("{:.6g} ± {:.2g}", estimate.mean, estimate.margin);
  }
  return fmt::format("{:.{}f} ± {:.{}f}", estimate.mean, decimals, estimate.margin, decimals);
}

std::string aligned(const std::vector<std::vector<std::string>>& rows, std::size_t left) {
  return aligned_by(rows, [&](std::size_t column) { return column < left; });
}

std::vector<std::vector<std::string>> record_rows(const Value::List& records) {
  std::vector<std::vector<std::string>> rows(1);
  std::ranges::transform(records[0].table(), std::back_inserter(rows[0]),
                         &Value::Table::value_type::first);
  for (const Value& record : records) {
    auto& row = rows.emplace_back();
    for (const auto& [key, cell] : record.table()) {
      if (!cell.is<double>()) {
        row.push_back(to_label(cell));
      } else {
        row.push_back(std::isnan(cell.real()) ? "-" : fmt::format("{:.4g}", cell.real()));
      }
    }
  }
  return rows;
}

std::string aligned_records(const Value::List& records) {
  return aligned_by(record_rows(records), [&](std::size_t column) {
    return records[0].table()[column].second.is<std::string>();
  });
}

std::string markup_text(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (std::string_view("<>&\"'").find(letter) != std::string_view::npos) {
      escaped += fmt::format("&#{};", static_cast<int>(letter));
    } else {
      escaped +=
          std::iscntrl(static_cast<unsigned char>(letter)) != 0 && letter != '\n' ? ' ' : letter;
    }
  }
  return escaped;
}

std::string csv_line(const Value::List& cells) {
  std::vector<std::string> texts;
  std::ranges::transform(cells, std::back_inserter(texts), csv_cell);
  return fmt::format("{}\n", fmt::join(texts, ","));
}

}  // namespace askbench
