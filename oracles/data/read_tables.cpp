#include "oracles/data/read_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "oracles/data/column_review.hpp"
#include "oracles/data/text.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

using Names = std::vector<std::string>;

/// One table, on its way to the common columns.
struct Part {
  const Parameters& description;
  Content content;
  std::optional<Labels> groups;
  std::vector<std::uint32_t> rows;  ///< Those that are used.

  std::size_t width() const { return content.numbers ? content.numbers->columns() : 0; }
  std::string path() const { return description["path"].path().string(); }
  bool has_header() const { return !content.plan.names.empty(); }
  bool has_names() const { return has_header() || !content.number_names.empty(); }
};

[[noreturn]] void refuse_columns(const Part& part, std::string_view problem) {
  part.description["path"].refuse(fmt::format(
      "{}; columns are matched by name, unless a table sets `by_position = true`", problem));
}

/// Where each of the first table's columns lies among the `other` columns of a part.
std::vector<std::uint32_t> matching(const Names& first, const Names& other, const Part& first_part,
                                    const Part& part) {
  std::vector<std::uint32_t> places(first.size());
  std::iota(places.begin(), places.end(), 0);
  if (std::ranges::equal(first, other)) return places;
  // Letter case counts only if it alone tells two columns apart.
  std::map<std::string, std::uint32_t> unmatched;
  for (std::uint32_t j = 0; j < other.size(); ++j) unmatched[folded(other[j])] = j;
  const auto form = unmatched.size() == other.size() ? folded : composed;
  unmatched.clear();
  for (std::uint32_t j = 0; j < other.size(); ++j) unmatched[form(other[j])] = j;
  Names absent;
  for (std::size_t j = 0; j < first.size(); ++j) {
    if (const auto found = unmatched.extract(form(first[j]))) {
      places[j] = found.mapped();
    } else {
      absent.push_back(first[j]);
    }
  }
  if (!absent.empty()) {
    refuse_columns(part, fmt::format("{} lacks these columns of {}: {}", part.path(),
                                     first_part.path(), listed(absent)));
  }
  return places;
}

/// A LIBSVM file without index 0 could count from 0 too, which matters beside one that does.
void pad_libsvm(std::span<Part> parts) {
  std::size_t widest = 0;
  for (const Part& part : parts) widest = std::max(widest, part.width());
  const bool some_from_zero = std::ranges::any_of(parts, [](const Part& part) {
    return part.content.indices && part.content.indices->first == 0;
  });
  for (Part& part : parts) {
    if (!part.content.indices) continue;
    const bool beside_wider_array = std::ranges::any_of(parts, [&](const Part& other) {
      return !other.content.indices && other.width() > part.width();
    });
    if (!part.content.indices->certain && (some_from_zero || beside_wider_array)) {
      part.description["first_index"].expected(
          "0 or 1, as this file could count from either and must match the other tables");
    }
    if (part.width() < widest)
      part.content.numbers =
          std::make_shared<SparseMatrix>(widest, *part.content.numbers->sparse());
  }
}

void check_widths(const Part& first, const Part& part) {
  const std::size_t categories = part.content.categories.size();
  const std::size_t first_categories = first.content.categories.size();
  if (part.width() == first.width() && categories == first_categories) return;
  const Value& path = part.description["path"];
  if (part.width() + categories != first.width() + first_categories) {
    path.refuse(fmt::format("it has {} feature columns, but {} has {}", part.width() + categories,
                            first.path(), first.width() + first_categories));
  }
  path.refuse(fmt::format(
      "its categorical columns are [{}], but those of {} are [{}]; list the same under "
      "`categorical` in both",
      listed(part.content.category_names), first.path(), listed(first.content.category_names)));
}

/// Puts the columns of a part in the order of the first table's.
void match_columns(const Part& first, Part& part) {
  if (!first.has_names() || !part.has_names()) {
    if (!first.has_header() && !part.has_header()) return;
    const auto [named, unnamed] = first.has_header()
                                      ? std::pair<const Part*, const Part*>(&first, &part)
                                      : std::pair<const Part*, const Part*>(&part, &first);
    refuse_columns(part, fmt::format("the columns of {} have names, but those of {} have none",
                                     named->path(), unnamed->path()));
  }
  Content& content = part.content;
  auto places = matching(first.content.number_names, content.number_names, first, part);
  if (!std::ranges::is_sorted(places))
    content.numbers = select_columns(content.numbers, std::move(places));
  std::vector<Labels> categories;
  for (const std::uint32_t place :
       matching(first.content.category_names, content.category_names, first, part))
    categories.push_back(std::move(content.categories[place]));
  content.categories = std::move(categories);
}

/// Outcomes such as m and f, beside 0 and 1, would be encoded as unrelated columns.
void check_outcomes_meet(const Part& first, const Part& part) {
  for (std::size_t j = 0; j < part.content.categories.size(); ++j) {
    const Labels& mine = part.content.categories[j];
    const Labels& theirs = first.content.categories[j];
    std::vector<std::uint8_t> users(mine.classes.size());
    for (const std::uint32_t id : mine.ids) users[id] |= 1U;
    for (const std::uint32_t id : theirs.ids) users[id] |= 2U;
    if (const auto missing = mine.match("?")) users[*missing] = 0;
    if (std::ranges::count(users, 3) > 0 || std::ranges::count(users, 1) < 2 ||
        std::ranges::count(users, 2) < 2)
      continue;
    part.description["path"].refuse(fmt::format(
        "the column \"{}\" has {}, but in {} it has {}; spell them alike, or `ignore` it",
        printable(first.content.category_names[j]), mine.describe(), first.path(),
        theirs.describe()));
  }
}

/// Gives the labels of all parts one list of classes, and so their groups and each category.
void settle_classes(std::span<Part> parts, const ClassRules& rules) {
  std::vector<std::vector<Labels*>> columns(2 + parts[0].content.categories.size());
  for (Part& part : parts) {
    if (part.content.labels) columns[0].push_back(&*part.content.labels);
    if (part.groups) columns[1].push_back(&*part.groups);
    for (std::size_t j = 2; j < columns.size(); ++j)
      columns[j].push_back(&part.content.categories[j - 2]);
  }
  for (const std::vector<Labels*>& alike : columns) {
    if (!alike.empty()) rules.settle(alike);
  }
}

/// Leaves only the rows that are used. A category that was only in dropped rows gets no column.
void keep_used_rows(std::span<Part> parts) {
  for (Part& part : parts) {
    Content& content = part.content;
    if (part.rows.size() == content.rows) continue;
    if (content.numbers) content.numbers = select_rows(content.numbers, part.rows);
    for (Labels& category : content.categories) category = category.select(part.rows);
    for (std::optional<Labels>* column : {&content.labels, &part.groups}) {
      if (std::optional<Labels>& labels = *column) *labels = labels->select(part.rows);
    }
  }
  std::vector<Labels*> alike;
  for (Part& part : parts) {
    if (part.content.labels) alike.push_back(&*part.content.labels);
  }
  drop_unused_classes(alike);
  if (std::ranges::none_of(parts,
                           [](const Part& part) { return part.description["missing"].given(); }))
    return;
  alike.resize(parts.size());
  for (std::size_t j = 0; j < parts[0].content.categories.size(); ++j) {
    std::ranges::transform(parts, alike.begin(),
                           [&](Part& part) { return &part.content.categories[j]; });
    drop_unused_classes(alike);
  }
}

/// How a file was read, and how many of its rows `missing` dropped.
std::string reading_of(const StoredTable& stored, const Parameters& description, std::size_t used) {
  const std::size_t dropped =
      description["missing"].given() ? kept_rows(stored, description).size() - used : 0;
  return stored.content.layout +
         (dropped == 0 ? "" : fmt::format("; rows dropped for a missing value: {}", dropped));
}

std::shared_ptr<const Matrix> encoded(const Part& part) {
  const Content& content = part.content;
  if (content.categories.empty()) return content.numbers;
  std::size_t columns = part.width();
  for (const Labels& category : content.categories) columns += category.classes.size();
  if (columns > most_columns) {
    part.description["categorical"].refuse(
        fmt::format("this makes {} columns; the limit is {}", columns, most_columns));
  }
  SparseRows rows;
  std::vector<double> numbers(part.width());
  for (std::size_t row = 0; row < part.rows.size(); ++row) {
    if (content.numbers) content.numbers->read(row, numbers);
    rows.push_dense(numbers);
    auto offset = static_cast<std::uint32_t>(numbers.size());
    for (const Labels& category : content.categories) {
      rows.push(offset + category.ids[row], 1);
      offset += static_cast<std::uint32_t>(category.classes.size());
    }
    rows.end_row();
  }
  return std::make_shared<SparseMatrix>(columns, std::move(rows));
}

std::shared_ptr<const Names> encoded_names(const Part& part) {
  const Content& content = part.content;
  if (content.number_names.size() != part.width()) return nullptr;
  Names names = content.number_names;
  for (std::size_t j = 0; j < content.categories.size(); ++j) {
    for (const std::string& outcome : content.categories[j].classes) {
      names.push_back(fmt::format("{}={}", content.category_names[j], outcome));
    }
  }
  return std::make_shared<Names>(std::move(names));
}

}  // namespace

std::vector<Table> read_tables(std::span<const Parameters> descriptions, const Inputs& inputs) {
  const ClassRules rules(descriptions);
  std::vector<Part> parts;
  for (const Parameters& description : descriptions) {
    const StoredTable& stored = stored_table(description, inputs);
    parts.push_back(
        {description, stored.content, stored.groups, reviewed_rows(stored, description, rules)});
    parts.back().content.layout = reading_of(stored, description, parts.back().rows.size());
  }
  pad_libsvm(parts);
  for (Part& part : std::span(parts).subspan(1)) {
    check_widths(parts[0], part);
    if (!by_position(part.description) && !by_position(descriptions[0]))
      match_columns(parts[0], part);
  }
  settle_classes(parts, rules);
  for (const Part& part : std::span(parts).subspan(1)) check_outcomes_meet(parts[0], part);
  keep_used_rows(parts);
  const auto names = encoded_names(parts[0]);
  std::vector<Table> tables;
  for (Part& part : parts) {
    tables.push_back({encoded(part), std::move(part.content.labels), std::move(part.groups), names,
                      part.content.layout, part.content.rows});
    if (part.rows.size() < part.content.rows) tables.back().file_rows = std::move(part.rows);
  }
  return tables;
}

OutcomeTable read_outcome_table(const Parameters& description, const Inputs& inputs) {
  const ClassRules rules({&description, 1});
  StoredTable stored = read_stored_table(description, inputs);
  std::vector<std::uint32_t> rows = reviewed_rows(stored, description, rules);
  Content& content = stored.content;
  if (content.labels) rules.settle(*content.labels);
  for (Labels& outcomes : content.categories) rules.settle(outcomes);
  const Table whole{.features = std::make_shared<DenseMatrix>(1, std::vector<double>(content.rows)),
                    .labels = std::move(content.labels),
                    .groups = std::move(stored.groups),
                    .layout = reading_of(stored, description, rows.size()),
                    .file_size = content.rows};
  return {whole.select(std::move(rows)), std::move(content.category_names),
          std::move(content.categories)};
}

}  // namespace askbench
