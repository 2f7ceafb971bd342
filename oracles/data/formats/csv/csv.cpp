#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "oracles/data/formats/csv/rows.hpp"
#include "sim/math/buffer.hpp"
#include "sim/threads/parallel.hpp"

namespace askbench {
namespace {

/// Whole lines of the table, which one thread reads.
struct Stretch {
  std::string_view text;
  std::size_t line_ends = 0;
  std::size_t first_line = 0;
  std::size_t first_row = 0;  ///< Where its rows go, if every earlier line is a row.
  std::size_t rows = 0;
};

std::size_t count_line_ends(std::string_view text) {
  std::size_t count = text.ends_with('\n') || text.ends_with('\r') ? 1 : 0;
  // Counted in bytes, a block at a time, which the compiler turns into vector code.
  constexpr std::size_t block = 192;
  for (std::size_t first = 0; first + 1 < text.size(); first += block) {
    std::uint8_t in_block = 0;
    for (std::size_t i = first, end = std::min(first + block, text.size() - 1); i < end; ++i) {
      const auto is = [&](std::size_t at, char letter) {
        return static_cast<std::uint8_t>(text[at] == letter);
      };
      in_block += static_cast<std::uint8_t>(is(i, '\n') | (is(i, '\r') & (is(i + 1, '\n') ^ 1U)));
    }
    count += in_block;
  }
  return count;
}

/// Cuts the body at the first line end after every `bytes`. An empty stretch marks the end.
std::vector<Stretch> stretches_of(const CsvLayout& layout, std::size_t bytes) {
  std::vector<Stretch> stretches;
  for (std::string_view rest = layout.body; !rest.empty();
       rest.remove_prefix(stretches.back().text.size())) {
    stretches.push_back({rest.substr(0, std::min(rest.find('\n', bytes), rest.size() - 1) + 1)});
  }
  for_each_block(stretches.size(), 1, [&](std::size_t i, std::size_t) {
    stretches[i].line_ends = count_line_ends(stretches[i].text);
  });
  stretches.emplace_back();
  stretches[0].first_line = layout.first_line;
  for (std::size_t i = 1; i < stretches.size(); ++i) {
    const Stretch& last = stretches[i - 1];
    stretches[i].first_line = last.first_line + last.line_ends;
    // There is room for a last line without an end, and for part of a row that proves too short.
    stretches[i].first_row =
        last.first_row + std::min(last.line_ends + (last.text.ends_with('\n') ? 0 : 1),
                                  last.text.size() / layout.columns + 1);
  }
  return stretches;
}

/// Reads the rows. If it meets words where the layout has numbers, it corrects the layout and gives
/// nothing.
std::optional<Content> read_body(CsvLayout& layout, const Request& request,
                                 std::size_t stretch_bytes) {
  const ColumnPlan plan(request, layout.columns, layout.names, layout.holds);
  std::vector<Stretch> stretches = stretches_of(layout, stretch_bytes);
  const std::size_t room = stretches.back().first_row;
  stretches.pop_back();
  if (room > most_rows || room * layout.columns > most_parsed_bytes / sizeof(double)) {
    throw FormatError(
        fmt::format("it has up to {} rows of {} cells; the limits are {} rows and {} cells", room,
                    layout.columns, most_rows, most_parsed_bytes / sizeof(double)));
  }
  const std::size_t width = plan.numbers.size();
  const auto values = std::make_shared<Buffer<double>>(room * width);
  std::vector<std::unique_ptr<CsvRows>> readers(stretches.size());
  for_each_block(stretches.size(), 1, [&](std::size_t i, std::size_t) {
    Stretch& stretch = stretches[i];
    readers[i] = std::make_unique<CsvRows>(stretch.text, stretch.first_line, layout, plan, request);
    stretch.rows = readers[i]->read(values->span().subspan(stretch.first_row * width));
  });

  for (std::size_t i = 0, rows = 0; i < stretches.size(); rows += stretches[i++].rows) {
    if (i > 0) readers[0]->append(*std::exchange(readers[i], nullptr));
    if (rows == stretches[i].first_row) continue;
    std::ranges::copy(
        values->span().subspan(stretches[i].first_row * width, stretches[i].rows * width),
        values->span().subspan(rows * width).begin());
  }
  if (const std::vector<bool>& worded = readers[0]->worded();
      std::ranges::count(worded, true) > 0) {
    for (const std::uint32_t column : plan.numbers) {
      if (worded[column]) layout.holds[column] = Holds::text;
    }
    return std::nullopt;
  }
  Content content = std::move(*readers[0]).finish();
  if (width > 0)
    content.numbers =
        std::make_shared<DenseMatrix>(width, values->span().first(content.rows * width), values);
  return content;
}

Content read_rows(CsvLayout layout, const Request& request) {
  std::optional<Content> content;
  while (!content) {
    try {
      content = read_body(layout, request, std::max(std::size_t{1} << 18U, 4096 * layout.columns));
    } catch (const FormatError&) {
      // A cut may have fallen within quotes. If not, this finds the file's first fault.
      content = read_body(layout, request, layout.body.size());
    }
  }
  return std::move(*content);
}

/// Whether a file of words has one too many, because the first is a name that never comes again.
bool first_is_a_name(const Labels& labels, std::size_t expected) {
  return labels.ids.size() == expected + 1 && std::ranges::count(labels.ids, labels.ids[0]) == 1 &&
         look_of(labels.classes[labels.ids[0]]) == Look::word;
}

}  // namespace

Content read_csv(std::string_view text, const Request& request) {
  const CsvLayout layout = find_layout(text, request);
  Content content = read_rows(layout, request);
  if (request.label_count && !request.header && layout.names.empty() &&
      first_is_a_name(content.class_columns[0], *request.label_count)) {
    Request with_header = request;
    with_header.header = true;
    return read_csv(text, with_header);
  }
  return content;
}

}  // namespace askbench
