#include "oracles/data/formats/csv/layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <map>

#include "oracles/data/formats/csv/header.hpp"
#include "oracles/data/formats/csv/sample.hpp"
#include "oracles/data/text.hpp"

namespace askbench {
namespace {

using SampledRow = CsvSample::Record;

std::size_t filled(const SampledRow& record) {
  return record.cells.size() - static_cast<std::size_t>(std::ranges::count(record.cells, ""));
}

/// The cells up to the last that is not empty.
std::size_t reach(const SampledRow& record) {
  std::size_t count = record.cells.size();
  while (count > 0 && record.cells[count - 1].empty()) --count;
  return count;
}

bool all_words(const SampledRow& record) {
  return std::ranges::count(record.cells, Look::number, look_of) == 0;
}

/// Passes over the last `count` lines that are not blank.
std::string_view without_last_lines(std::string_view text, std::size_t count) {
  for (; count > 0 && !text.empty(); --count) {
    const std::size_t end = text.find_last_not_of(" \t\r\n,;|");
    text = text.substr(0, text.find_last_of("\r\n", end) + 1);
  }
  return text;
}

/// A spreadsheet's last row often sums up the others.
void refuse_total_row(const CsvLayout& layout) {
  const std::string_view above = without_last_lines(layout.body, 1);
  CsvRecords last(layout.body.substr(above.size()), {layout.dialect.delimiter, false}, 0);
  if (above.empty() || !last.next()) return;
  const auto first =
      std::ranges::find_if(last.cells(), [](std::string_view each) { return each.size() > 2; });
  if (first == last.cells().end()) return;
  const std::string_view cell = *first;
  const std::string word = folded(boost::trim_copy_if(std::string(cell), boost::is_any_of("\": ")));
  constexpr std::array words{"total", "totals", "grand total", "subtotal",
                             "sum",   "mean",   "average"};
  if (std::ranges::count(words, word) == 0 && !word.starts_with("total ")) return;
  const bool full = std::ranges::count(last.cells(), "") == 0;
  if (full && above.find(cell) != std::string_view::npos) return;
  std::size_t line = layout.first_line;
  for (std::string_view rest = above; !rest.empty(); take_line(rest)) ++line;
  throw FormatError(
      fmt::format("line {}: if this last row is a total, pass over it with `skip_last = 1`; if it "
                  "is data, set `skip_last = 0`",
                  line));
}

class LayoutFinder {
 public:
  LayoutFinder(std::string_view text, std::size_t line, const Request& request)
      : request_(request), sample_(sample_csv(text, line, request)) {
    for (const SampledRow& record : sample_.records) {
      if (!record.commented) records_.push_back(record);
      if (!record.commented && record.cells.size() == sample_.width)
        width_ = std::max(width_, reach(record));
    }
    if (records_.empty()) {
      for (CsvRecords all(text, sample_.dialect, line); all.next();) {
      }  // Reports a broken quote.
      throw FormatError(
          sample_.records.empty()
              ? "it has no rows"
              : "it has no rows, unless lines that start with # are; then set `comments = false`");
    }
  }

  CsvLayout find() const {
    const std::optional<SampledRow> header =
        request_.header == false ? std::nullopt : find_header();
    const std::size_t header_line = header ? header->line : 0;
    const auto is_below = [&](const SampledRow& each) { return each.line > header_line; };
    const std::span<const SampledRow> body(std::ranges::find_if(records_, is_below),
                                           records_.end());
    if (header && body.empty()) refuse(*header, "it has a header but no rows");

    // Comments below the header are the reader's to judge: one may be a row.
    const SampledRow& first = *std::ranges::find_if(sample_.records, is_below);
    CsvLayout layout{
        .dialect = sample_.dialect, .body = first.text, .first_line = first.line, .names = {}};
    layout.blank = leading_blanks(header, body);
    if (header) name_columns(*header, body, layout);
    layout.columns = width_ - layout.first_column();
    const std::vector<CsvCells> rows = rows_of(body);
    if (header) refuse_units_row(body[0], rows);
    for (std::size_t j = layout.first_column(); j < width_; ++j) {
      const auto has_word = [&](CsvCells row) { return look_of(row[j]) == Look::word; };
      layout.holds.push_back(std::ranges::any_of(rows, has_word) ? Holds::text : Holds::numbers);
      layout.has_numbers = layout.has_numbers || holds_numbers(rows, j);
    }
    return layout;
  }

 private:
  [[noreturn]] static void refuse(const SampledRow& record, std::string_view problem) {
    throw FormatError(fmt::format("line {}: {}", record.line, problem));
  }

  /// A line that does not span the table, though a spreadsheet may have padded it with empty cells.
  bool may_be_title(const SampledRow& record) const {
    if (look_of(record.cells[0]) == Look::number && filled(record) > 1) return false;
    if (record.cells.size() < width_ || reach(record) > width_) return true;
    return reach(record) < width_ && (filled(record) <= 2 || all_words(record));
  }

  std::size_t leading_blanks(const std::optional<SampledRow>& header,
                             std::span<const SampledRow> body) const {
    std::size_t blank = 0;
    const auto empty_there = [&](const SampledRow& row) {
      return blank < row.cells.size() && row.cells[blank].empty();
    };
    while (blank + 1 < width_ && (!header || empty_there(*header)) &&
           std::ranges::all_of(body, empty_there))
      ++blank;
    return blank;
  }

  std::vector<CsvCells> rows_of(std::span<const SampledRow> records) const {
    std::vector<CsvCells> rows;
    for (const SampledRow& record : records) {
      if (record.cells.size() >= width_) rows.push_back(std::span(record.cells).first(width_));
    }
    return rows;
  }

  FirstRow judge(const SampledRow& top, std::span<const SampledRow> below) const {
    if (top.cells.size() < width_) return FirstRow::data;
    return judge_header(std::span(top.cells).first(width_), rows_of(below), request_);
  }

  std::optional<SampledRow> find_header() const {
    if (!request_.skip && may_be_title(records_[0])) return header_below_titles();
    const FirstRow first = judge(records_[0], std::span(records_).subspan(1));
    if (first == FirstRow::header) return records_[0];
    if (auto header = commented_header()) return header;
    if (request_.header == true) return records_[0];
    if (first == FirstRow::data) return std::nullopt;
    refuse(
        records_[0],
        fmt::format(
            "this could be a header or a row of data; say which with `{0} = true` or `{0} = false`",
            request_.label_count ? "label_header" : "header"));
  }

  /// Lines are taken for titles only if what follows them is plainly a header.
  SampledRow header_below_titles() const {
    const auto top = std::ranges::find_if_not(
        records_, [&](const SampledRow& each) { return may_be_title(each); });
    if (top == records_.end()) refuse(records_[0], "no row is as wide as the others");
    const SampledRow& title = *std::prev(top);
    const FirstRow first = judge(*top, {std::next(top), records_.end()});
    if (first == FirstRow::header) return *top;
    if (auto header = header_without_index(title, *top)) return *header;
    const auto is_short = [&](const SampledRow& each) { return each.cells.size() < width_; };
    const bool short_titles = std::all_of(records_.begin(), top, is_short);
    if (request_.header == true && short_titles && first == FirstRow::unclear) return *top;
    std::string other = short_titles ? "" : ", and if not, set `skip = 0`";
    if (short_titles && width_ == 2 && sample_.dialect.delimiter == ',' && !request_.delimiter)
      other = R"(, and if it names one column with decimal commas, set `delimiter = ";"`)";
    refuse(records_[0], fmt::format("found {} cells with values, expected {}; if this is a title, "
                                    "pass over it with `skip = {}`{}",
                                    filled(records_[0]), width_, title.line, other));
  }

  /// R's write.table gives the column of row names no cell in the header.
  std::optional<SampledRow> header_without_index(SampledRow header, const SampledRow& first) const {
    if (header.cells.size() + 1 != width_ || filled(header) != header.cells.size() ||
        !all_words(header))
      return std::nullopt;
    if (first.text.starts_with('"') && header.text.starts_with('"')) {
      header.cells.emplace(header.cells.begin());
      return header;
    }
    if (width_ == 2) return std::nullopt;
    refuse(header,
           fmt::format("it has {} names, but the rows have {} cells; add a name for the first "
                       "column, which may be empty, or pass over the line with `skip = {}`",
                       width_ - 1, width_, header.line));
  }

  /// A header behind a #, as NumPy writes it.
  std::optional<SampledRow> commented_header() const {
    const auto row = std::ranges::find(sample_.records, records_[0].line, &SampledRow::line);
    if (row == sample_.records.begin()) return std::nullopt;
    SampledRow header = *std::prev(row);
    header.cells[0] = std::string(trimmed(std::string_view(header.cells[0]).substr(1)));
    if (sample_.dialect.delimiter == ' ' && header.cells[0].empty())
      header.cells.erase(header.cells.begin());
    const bool is_header =
        reach(header) == width_ && all_words(header) && judge(header, records_) == FirstRow::header;
    return is_header ? std::optional(header) : std::nullopt;
  }

  /// Units, or a second row of names, would make categories of the columns of numbers.
  void refuse_units_row(const SampledRow& first, std::span<const CsvCells> rows) const {
    if (first.cells.size() < width_ || rows.size() < 3 || !all_words(first)) return;
    std::size_t words_above_numbers = 0;
    for (std::size_t j = 0; j < width_; ++j) {
      const auto has_word = [&](CsvCells row) { return look_of(row[j]) == Look::word; };
      if (has_word(rows[0]) && holds_numbers(rows, j) && std::ranges::count_if(rows, has_word) == 1)
        ++words_above_numbers;
    }
    if (words_above_numbers > 1)
      refuse(first,
             "it has only words above columns of numbers; if these are units or more names, delete "
             "the line, and if it is data, move it down");
  }

  void name_columns(const SampledRow& header, std::span<const SampledRow> body,
                    CsvLayout& layout) const {
    if (reach(header) > width_ || header.cells.size() < width_) {
      refuse(header, fmt::format("the header has {} names, but line {} has {} cells", reach(header),
                                 body[0].line, body[0].cells.size()));
    }
    const std::string& first = header.cells[layout.blank];
    layout.indexed = layout.blank + 1 < width_ && (first.empty() || first == "Unnamed: 0");
    const auto names = std::span(header.cells).first(width_).subspan(layout.first_column());
    layout.names.assign(names.begin(), names.end());
  }

  const Request& request_;
  CsvSample sample_;
  std::vector<SampledRow> records_;  ///< Those that are not comments.
  std::size_t width_ = 0;            ///< Without any columns at the end that are wholly empty.
};

}  // namespace

std::string CsvLayout::describe() const {
  const std::map<char, std::string_view> words{
      {',', "commas"}, {';', "semicolons"}, {'\t', "tabs"}, {'|', "bars"}, {' ', "spaces"}};
  return fmt::format("CSV, split at {}, {}{}, data from line {}", words.at(dialect.delimiter),
                     names.empty() ? "no header" : "with a header",
                     indexed ? " and an index column" : "", first_line);
}

CsvLayout find_layout(std::string_view text, const Request& request) {
  std::size_t line = 1;
  for (; line <= request.skip.value_or(0) && !text.empty(); ++line) take_line(text);
  CsvLayout layout =
      LayoutFinder(without_last_lines(text, request.skip_last.value_or(0)), line, request).find();
  if (!request.skip_last && !request.label_count) refuse_total_row(layout);
  return layout;
}

}  // namespace askbench
