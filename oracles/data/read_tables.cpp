#include "oracles/data/read_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "oracles/data/stored_table.hpp"
#include "oracles/data/text.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

using Names = std::vector<std::string>;

/// One table, on its way to the common columns.
struct Part {
  const Parameters& description;
  Content content;

  std::size_t width() const { return content.numbers ? content.numbers->columns() : 0; }
};

/// Where each of the first table's columns lies in another. Columns go by position if the tables
/// share no name, or one has none.
std::vector<std::uint32_t> matching(const Names& first, const Names& other, std::size_t count,
                                    const Value& blamed) {
  std::vector<std::uint32_t> places(count);
  std::iota(places.begin(), places.end(), 0);
  if (std::ranges::equal(first, other, {}, folded, folded)) return places;
  std::map<std::string, std::uint32_t> unmatched;
  for (std::uint32_t j = 0; j < other.size(); ++j) unmatched[folded(other[j])] = j;
  Names absent;
  for (std::size_t j = 0; j < first.size(); ++j) {
    if (const auto found = unmatched.extract(folded(first[j]))) {
      places[j] = found.mapped();
    } else {
      absent.push_back(first[j]);
    }
  }
  if (!absent.empty() && absent.size() < first.size()) {
    blamed.refuse(fmt::format("it lacks these columns of the first table: {}", listed(absent)));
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

void match_columns(const Part& first, Part& part) {
  const Content& model = first.content;
  Content& content = part.content;
  const Value& path = part.description["path"];
  if (part.width() != first.width() || content.categories.size() != model.categories.size()) {
    path.refuse(fmt::format(
        "it has {} feature columns, but {} has {}", part.width() + content.categories.size(),
        first.description["path"].path().string(), first.width() + model.categories.size()));
  }
  auto places = matching(model.number_names, content.number_names, part.width(), path);
  if (!std::ranges::is_sorted(places))
    content.numbers = select_columns(content.numbers, std::move(places));
  std::vector<Labels> categories;
  for (const std::uint32_t place :
       matching(model.category_names, content.category_names, content.categories.size(), path)) {
    categories.push_back(std::move(content.categories[place]));
  }
  content.categories = std::move(categories);
}

void share_classes(std::span<Labels* const> columns) {
  const Names classes = all_classes({columns.data(), columns.size()});
  for (Labels* labels : columns) labels->renumber(classes);
}

void share_all_classes(std::span<Part> parts) {
  std::vector<Labels*> columns;
  for (Part& part : parts) {
    if (part.content.labels) columns.push_back(&*part.content.labels);
  }
  share_classes(columns);
  // The classes are shared, so one table's choice holds for all.
  const auto chooser = std::ranges::find_if(
      parts, [](const Part& part) { return part.description["similar_classes"].given(); });
  for (Labels* labels : columns) {
    settle_similar_classes(
        *labels, (chooser == parts.end() ? parts[0] : *chooser).description["similar_classes"]);
  }
  columns.resize(parts.size());
  for (std::size_t j = 0; j < parts[0].content.categories.size(); ++j) {
    std::ranges::transform(parts, columns.begin(),
                           [&](Part& part) { return &part.content.categories[j]; });
    share_classes(columns);
  }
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
  for (std::size_t row = 0; row < content.rows; ++row) {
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
  std::vector<Part> parts;
  for (const Parameters& description : descriptions)
    parts.push_back({description, stored_table(description, inputs).content});
  pad_libsvm(parts);
  for (Part& part : std::span(parts).subspan(1)) match_columns(parts[0], part);
  share_all_classes(parts);
  std::vector<Table> tables;
  for (Part& part : parts) {
    const StoredTable& stored = stored_table(part.description, inputs);
    Table whole{encoded(part),       std::move(part.content.labels),
                stored.groups,       encoded_names(parts[0]),
                part.content.layout, part.content.rows};
    std::vector<std::uint32_t> rows = kept_rows(stored, part.description);
    tables.push_back(rows.size() == whole.rows() ? std::move(whole)
                                                 : whole.select(std::move(rows)));
  }
  std::vector<Labels*> labels;
  for (Table& table : tables) {
    if (table.labels) labels.push_back(&*table.labels);
  }
  drop_unused_classes(labels);
  return tables;
}

}  // namespace askbench
