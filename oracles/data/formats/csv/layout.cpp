#include "oracles/data/formats/csv/layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "oracles/data/formats/csv/header.hpp"
#include "oracles/data/formats/csv/records.hpp"
#include "oracles/data/formats/csv/sample.hpp"
#include "oracles/data/text.hpp"

namespace askbench {
namespace {

using Record = CsvSample::Record;

std::size_t filled(const Record& record) {
  return record.cells.size() - static_cast<std::size_t>(std::ranges::count(record.cells, ""));
}

/// The cells up to the last that is not empty.
std::size_t reach(const Record& record) {
  std::size_t count = record.cells.size();
  while (count > 0 && record.cells[count - 1].empty()) --count;
  return count;
}

bool all_words(const Record& record) {
  return std::ranges::count(record.cells, Look::number, look_of) == 0;
}

std::size_t last_line(std::span<const Record> records) {
  return records.empty() ? 0 : records.back().line;
}

class LayoutFinder {
 public:
  LayoutFinder(std::string_view text, std::size_t line, const Request& request)
      : request_(request), sample_(sample_csv(text, line, request.delimiter)) {
    for (const Record& record : sample_.records) {
      if (!record.commented) records_.push_back(record);
      if (!record.commented && record.cells.size() == sample_.width)
        width_ = std::max(width_, reach(record));
    }
    if (records_.empty()) {
      for (CsvRecords all(text, sample_.delimiter, line); all.next();) {
      }  // Reports a broken quote.
      throw FormatError("it has no rows");
    }
  }

  CsvLayout find() const {
    const auto top = request_.skip ? records_.begin()
                                   : std::ranges::find_if_not(records_, [&](const Record& each) {
                                       return is_title(each);
                                     });
    if (top == records_.end()) refuse(records_[0], "no row is as wide as the others");
    const std::span<const Record> above(records_.begin(), top);
    const std::span<const Record> table(top, records_.end());
    CsvLayout layout{.delimiter = sample_.delimiter, .body = {}, .names = {}};
    layout.blank = leading_blanks(table);

    std::optional<Record> header;
    std::span<const Record> body = table;
    if (has_header(table)) {
      header = table[0];
      body = table.subspan(1);
      if (body.empty()) refuse(table[0], "it has a header but no rows");
    } else if (request_.header != false) {
      header = header_above(above, table[0]);
    }
    if (!header) check_titles(above);
    if (header) name_columns(*header, body, layout);
    layout.columns = width_ - layout.first_column();
    // Comments below the header and the titles are the reader's to judge: one may be a row.
    const std::size_t top_line = header ? header->line : last_line(above);
    const Record& first = *std::ranges::find_if(sample_.records, [&](const Record& each) {
      return each.line > top_line && (!each.commented || !all_words(each));
    });
    layout.body = first.text;
    layout.first_line = first.line;
    return layout;
  }

 private:
  [[noreturn]] static void refuse(const Record& record, std::string_view problem) {
    throw FormatError(fmt::format("line {}: {}", record.line, problem));
  }

  /// A line of words above the table, which a spreadsheet may have padded with empty cells.
  bool is_title(const Record& record) const {
    if (look_of(record.cells[0]) == Look::number && filled(record) > 1) return false;
    if (record.cells.size() < width_ || reach(record) > width_) return true;
    return reach(record) < width_ && (filled(record) <= 2 || all_words(record));
  }

  std::size_t leading_blanks(std::span<const Record> table) const {
    std::size_t blank = 0;
    const auto empty_there = [&](const Record& row) {
      return blank < row.cells.size() && row.cells[blank].empty();
    };
    while (blank + 1 < width_ && std::ranges::all_of(table, empty_there)) ++blank;
    return blank;
  }

  std::vector<Cells> rows_of(std::span<const Record> records) const {
    std::vector<Cells> rows;
    for (const Record& record : records) {
      if (record.cells.size() >= width_) rows.push_back(std::span(record.cells).first(width_));
    }
    return rows;
  }

  bool has_header(std::span<const Record> table) const {
    if (request_.header == false) return false;
    if (table[0].cells.size() < width_) return request_.header == true;
    const std::vector<Cells> rows = rows_of(table);
    const Verdict verdict = judge_header(rows[0], std::span(rows).subspan(1), request_);
    const bool names_above = table.data() != records_.data() || commented_header(table[0]);
    if (verdict == Verdict::header ||
        (request_.header == true && (verdict != Verdict::data || !names_above)))
      return true;
    if (verdict == Verdict::data) return false;
    const std::string_view option = request_.label_count ? "label_header" : "header";
    refuse(
        table[0],
        fmt::format(
            "this could be a header or a row of data{}; say which with `{} = true` or `{} = false`",
            first_oddity(rows[0], std::span(rows).subspan(1)), option, option));
  }

  /// A header that does not look like a row: one behind a #, as NumPy writes it, or one that lacks
  /// a cell for the row names, as R's write.table does.
  std::optional<Record> header_above(std::span<const Record> above, const Record& first) const {
    if (above.empty()) return commented_header(first);
    Record header = above.back();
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
                       "column, which may be empty, or pass over the line with `skip`",
                       width_ - 1, width_));
  }

  std::optional<Record> commented_header(const Record& first) const {
    const auto row = std::ranges::find(sample_.records, first.line, &Record::line);
    if (row == sample_.records.begin() || !std::prev(row)->commented) return std::nullopt;
    Record header = *std::prev(row);
    header.cells[0] = std::string(trimmed(std::string_view(header.cells[0]).substr(1)));
    if (sample_.delimiter == ' ' && header.cells[0].empty())
      header.cells.erase(header.cells.begin());
    return reach(header) == width_ && all_words(header) ? std::optional(header) : std::nullopt;
  }

  /// Without a header to mark the top of the table, a short line may be a broken row.
  void check_titles(std::span<const Record> above) const {
    for (const Record& record : above) {
      if (record.cells.size() > 1 && !all_words(record)) {
        refuse(record, fmt::format("found {} cells with values, expected {}; if this is a title, "
                                   "pass over it with `skip = {}`",
                                   filled(record), width_, above.back().line));
      }
      if (look_of(record.cells[0]) != Look::word)
        refuse(record, fmt::format("found 1 cell, expected {}", width_));
      if (width_ == 2 && sample_.delimiter == ',' && !request_.delimiter) {
        refuse(
            record,
            fmt::format(
                "this could be a title, or the name of one column with decimal commas; say which "
                "with `skip = {}` or `delimiter = \";\"`",
                above.back().line));
      }
    }
  }

  void name_columns(const Record& header, std::span<const Record> body, CsvLayout& layout) const {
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
  std::vector<Record> records_;  ///< Those that are not comments.
  std::size_t width_ = 0;        ///< Without any columns at the end that are wholly empty.
};

}  // namespace

std::string CsvLayout::describe() const {
  const std::map<char, std::string_view> words{
      {',', "commas"}, {';', "semicolons"}, {'\t', "tabs"}, {'|', "bars"}, {' ', "spaces"}};
  return fmt::format("CSV, split at {}, {}{}, data from line {}", words.at(delimiter),
                     names.empty() ? "no header" : "with a header",
                     indexed ? " and an index column" : "", first_line);
}

CsvLayout find_layout(std::string_view text, const Request& request) {
  std::size_t line = 1;
  for (; line <= request.skip.value_or(0) && !text.empty(); ++line) take_line(text);
  return LayoutFinder(text, line, request).find();
}

}  // namespace askbench
