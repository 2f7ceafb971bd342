#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "oracles/data/formats/columns.hpp"
#include "oracles/data/text.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

bool ends_word(char each) { return each == ' ' || each == '\t' || each == '#'; }

/// Takes the next word off a line. A comment ends the line.
std::string_view take_word(std::string_view& line) {
  line = trimmed(line);
  if (line.starts_with('#')) line = {};
  const std::string_view word(line.begin(), std::ranges::find_if(line, ends_word));
  line.remove_prefix(word.size());
  return word;
}

struct Entry {
  std::size_t index;
  double value;
};

/// Takes an index:value pair off a line, if that is its next word.
[[gnu::flatten]] std::optional<Entry> take_entry(std::string_view& line) {
  Entry entry{};
  const auto [colon, error] = std::from_chars(line.begin(), line.end(), entry.index);
  if (error != std::errc{} || colon == line.end() || *colon != ':') return std::nullopt;
  std::string_view rest = without_plus({colon + 1, line.end()});
  if (!take_number(rest, '.', entry.value) || !(rest.empty() || ends_word(rest.front())))
    return std::nullopt;
  line = rest;
  return entry;
}

bool is_entry(std::string_view word) { return take_entry(word).has_value(); }

/// Each line is a label and then index:value pairs.
class LibsvmReader {
 public:
  LibsvmReader(const Request& request, std::size_t most_entries) : request_(request) {
    rows_.columns.reserve(std::min(most_entries, most_parsed_bytes / 12));
    rows_.values.reserve(rows_.columns.capacity());
  }

  void read_line(std::string_view line, std::size_t number) {
    line_ = number;
    word_ = 1;
    const std::string_view label = take_word(line);
    if (label.empty()) return;
    if (is_entry(label)) refuse(label, "a label before the index:value pairs");
    if (label.find(',') != std::string_view::npos)
      refuse(label, "one label; give each row a single one, such as 1 or 0 for the class sought");
    entries_.clear();
    while (!(line = trimmed(line)).empty() && !line.starts_with('#')) {
      ++word_;
      if (line.starts_with("qid:")) {
        take_word(line);
      } else {
        add_entry(line);
      }
    }
    if (rows_.size() == 0 && entries_.empty()) {
      if (!parse_number(label)) refuse(label, "a row");
      starts_with_zeros_ = true;
    }
    labels_.add(label);
    lines_.add(number);
    if (!std::ranges::is_sorted(entries_, {}, &Entry::index))
      std::ranges::sort(entries_, {}, &Entry::index);
    if (const auto twice = std::ranges::adjacent_find(entries_, {}, &Entry::index);
        twice != entries_.end()) {
      throw FormatError(fmt::format("line {}: index {} is given twice", number, twice->index));
    }
    for (const auto& [index, value] : entries_) {
      if (value != 0) rows_.push(static_cast<std::uint32_t>(index), value);
    }
    rows_.end_row();
    if (rows_.size() > most_rows || rows_.values.size() > most_parsed_bytes / 12) {
      throw FormatError(fmt::format("line {}: the limits are {} rows and {} values", number,
                                    most_rows, most_parsed_bytes / 12));
    }
  }

  Content finish() && {
    if (rows_.size() == 0) throw FormatError("it has no rows");
    const std::size_t first = request_.first_index.value_or(least_ == 0 ? 0 : 1);
    for (std::uint32_t& column : rows_.columns) column -= static_cast<std::uint32_t>(first);
    Content content = split_columns(
        std::make_shared<SparseMatrix>(std::max(most_, first) + 1 - first, std::move(rows_)),
        request_);
    if (!content.numbers) throw FormatError("no column is left as a number");
    content.labels = std::move(labels_).finish();
    content.lines = std::move(lines_);
    refuse_row_count(*content.labels, content.lines[0]);
    content.layout = fmt::format("LIBSVM, counted from {}", first);
    content.indices = {first, request_.first_index || first == 0};
    return content;
  }

 private:
  [[noreturn]] void refuse(std::string_view word, std::string_view allowed) const {
    throw FormatError(fmt::format(
        "line {}, column {}: found \"{}\", expected {}{}", line_, word_, printable(word), allowed,
        rows_.size() > 0 ? "" : fmt::format("; if this line is no row, set `skip = {}`", line_)));
  }

  /// Some files open with their number of rows, which would pass for a row of zeros.
  void refuse_row_count(const Labels& labels, std::size_t first_line) const {
    if (starts_with_zeros_ && !request_.skip && std::ranges::count(labels.ids, 0) == 1 &&
        labels.classes[0] == std::to_string(labels.ids.size() - 1)) {
      throw FormatError(
          fmt::format("line {0}: this could be a row or the number of rows; say which with `skip = "
                      "0` or `skip = {0}`",
                      first_line));
    }
  }

  void add_entry(std::string_view& line) {
    std::string_view start = line;
    const auto entry = take_entry(line);
    if (!entry || !(std::abs(entry->value) <= types::largest_real))
      refuse(take_word(start), "index:value, with a finite value");
    if (entry->index >= most_columns)
      refuse(take_word(start), fmt::format("an index below the limit of {}", most_columns));
    if (entry->index < request_.first_index.value_or(0))
      refuse(take_word(start), "an index from 1, as `first_index` says");
    least_ = std::min(least_, entry->index);
    most_ = std::max(most_, entry->index);
    entries_.push_back(*entry);
  }

  const Request& request_;
  SparseRows rows_;
  LabelCollector labels_;
  RowLines lines_;
  bool starts_with_zeros_ = false;
  std::vector<Entry> entries_;
  std::size_t least_ = most_columns;
  std::size_t most_ = 0;
  std::size_t line_ = 0;
  std::size_t word_ = 0;
};

}  // namespace

bool looks_like_libsvm(std::string_view text) {
  text = text.substr(0, std::size_t{1} << 20U);
  // Titles and rows of zeros tell nothing, but rows of numbers in another format do. The first of
  // those may be a line of counts.
  for (std::size_t other_rows = 0; other_rows < 2 && !text.empty();) {
    std::string_view line = take_line(text);
    const std::string_view first = take_word(line);
    std::size_t pairs = is_entry(first) ? 1 : 0;
    std::size_t others = 0;
    for (std::string_view word = take_word(line); !word.empty(); word = take_word(line)) {
      if (!word.starts_with("qid:")) ++(is_entry(word) ? pairs : others);
    }
    if (pairs > others) return true;
    if (parse_number(first.substr(0, first.find_first_of(",;"))) &&
        (others > pairs || first.find(';') != std::string_view::npos))
      ++other_rows;
  }
  return false;
}

Content read_libsvm(std::string_view text, const Request& request) {
  if (request.label_count)
    throw FormatError("it is LIBSVM, which holds its own labels; give it as `path` alone");
  LibsvmReader reader(request, static_cast<std::size_t>(std::ranges::count(text, ':')));
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    if (number > request.skip.value_or(0)) reader.read_line(line, number);
  }
  return std::move(reader).finish();
}

}  // namespace askbench
