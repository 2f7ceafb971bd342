#include "oracles/data/formats/archive.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "oracles/data/formats/scipy_sparse.hpp"
#include "oracles/data/text.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

/// What `read` returns. A fault is reported under the name of the array that it reads.
template <class Read>
auto under_name(const std::string& name, const Read& read) {
  try {
    return read();
  } catch (const FormatError& error) {
    throw FormatError(fmt::format("array {}: {}", printable(name), error.what()));
  }
}

/// The array with this name, or else with it in the other letter case.
std::optional<std::string> array_named(const std::vector<std::string>& names,
                                       const std::string& name) {
  if (std::ranges::count(names, name) > 0) return name;
  const auto found = std::ranges::find(names, folded(name), folded);
  return found == names.end() ? std::nullopt : std::optional(*found);
}

/// The array X or y, which the user need not name.
std::optional<std::string> usual_array(const Archive& archive,
                                       const std::vector<std::string>& names,
                                       const std::string& usual) {
  const std::optional<std::string> name = array_named(names, usual);
  return name && !archive.is_coordinate(*name) ? name : std::nullopt;
}

/// The array that the user names, the usual one, or the only one.
std::string main_array(const Archive& archive, const std::vector<std::string>& names,
                       const Request& request) {
  const std::string given = request.array.substr(request.array.starts_with('/') ? 1 : 0);
  const std::string usual = request.label_count ? "y" : "X";
  if (const auto name =
          given.empty() ? usual_array(archive, names, usual) : array_named(names, given))
    return *name;
  if (names.empty()) throw FormatError("it holds no array");
  if (names.size() == 1 && given.empty()) return names[0];
  throw FormatError(fmt::format("it has no array named {}; choose one with `{}` from: {}",
                                given.empty() ? usual : given,
                                request.label_count ? "label_column" : "array", listed(names)));
}

Content split_cells(Cells cells, const Request& request, std::string layout,
                    std::span<const Column> columns = {}) {
  Content content = split_columns(std::move(cells.matrix), request, columns);
  content.may_lack_numbers = cells.some_missing;
  content.layout = std::move(layout);
  return content;
}

Content read_main_array(const Archive& archive, const std::string& name, const Request& request) {
  const std::string layout = fmt::format("{}, array {}", archive.format(), printable(name));
  return under_name(name, [&] {
    const std::unique_ptr<Archive> sparse = archive.sparse_arrays(name);
    return sparse ? split_cells(read_scipy_sparse(*sparse), request, layout + ", sparse")
                  : read_array(archive.array(name), layout, request);
  });
}

}  // namespace

std::vector<std::string> HeldArrays::names() const {
  std::vector<std::string> names;
  names.reserve(arrays_.size());
  for (const auto& [name, array] : arrays_) names.push_back(name);
  return names;
}

Content read_array(Array array, std::string format, const Request& request) {
  if (!request.label_count || !request.class_columns.empty())
    return split_cells(as_cells(std::move(array)), request, std::move(format));
  Content content;
  content.class_columns = {as_labels(array)};
  content.rows = array.shape[0];
  content.layout = std::move(format);
  return content;
}

Content read_archive(const Archive& archive, const Request& request) {
  const std::vector<std::string> names = archive.names();
  if (!archive.columns().empty())
    return split_cells(as_cells(archive.array(names.at(0))), request, archive.format(),
                       archive.columns());
  Request by_index = request;
  std::erase_if(by_index.class_columns,
                [](const Value& column) { return column.is<std::string>(); });
  Content content{.layout = archive.format()};
  std::string main;
  if (!request.label_count && request.array.empty() && is_scipy_sparse(names)) {
    content =
        split_cells(read_scipy_sparse(archive), by_index, archive.format() + ", SciPy sparse");
  } else if (!request.label_count ||
             by_index.class_columns.size() == request.class_columns.size()) {
    main = main_array(archive, names, request);
    content = read_main_array(archive, main, by_index);
  }
  const auto labels_in = [&](const std::string& name) {
    Labels labels = under_name(name, [&] { return as_labels(archive.array(name)); });
    if (content.rows == 0) content.rows = labels.ids.size();
    if (labels.ids.size() != content.rows) {
      const bool transposed = content.numbers && content.numbers->columns() == labels.ids.size();
      throw FormatError(
          fmt::format("array {} has {} labels, but the features have {} rows{}", printable(name),
                      labels.ids.size(), content.rows,
                      transposed ? "; save them transposed, with a row for each label" : ""));
    }
    return labels;
  };
  for (std::size_t i = 0; i < request.class_columns.size(); ++i) {
    if (const Value& column = request.class_columns[i]; column.is<std::string>()) {
      const Value name =
          Value(column.text().substr(column.text().starts_with('/') ? 1 : 0)).from(column.origin());
      content.class_columns.insert(content.class_columns.begin() + static_cast<std::ptrdiff_t>(i),
                                   labels_in(names.at(find_column(name, names.size(), names))));
    }
  }
  if (const auto y = usual_array(archive, names, "y"); y && y != main && request.own_labels)
    content.labels = labels_in(*y);
  return content;
}

}  // namespace askbench
