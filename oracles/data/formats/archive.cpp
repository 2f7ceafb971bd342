#include "oracles/data/formats/archive.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "oracles/data/formats/columns.hpp"
#include "oracles/data/formats/scipy_sparse.hpp"
#include "oracles/data/text.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

/// What `use` makes of an array. A fault in it is reported under its name.
template <class Use>
auto with_array(const Archive& archive, const std::string& name, const Use& use) {
  try {
    return use(archive.array(name));
  } catch (const FormatError& error) {
    throw FormatError(fmt::format("array {}: {}", printable(name), error.what()));
  }
}

/// The array with this name, or else with it in the other letter case.
std::optional<std::string> usual_array(const std::vector<std::string>& names,
                                       const std::string& usual) {
  if (std::ranges::count(names, usual) > 0) return usual;
  const auto found = std::ranges::find(names, folded(usual), folded);
  return found == names.end() ? std::nullopt : std::optional(*found);
}

/// The array that the user names, the usual one, or the only one.
std::string main_array(const std::vector<std::string>& names, const Request& request) {
  const std::string given = request.array.substr(request.array.starts_with('/') ? 1 : 0);
  const std::string usual = request.label_count ? "y" : "X";
  if (const auto name = usual_array(names, given.empty() ? usual : given)) return *name;
  if (names.size() == 1 && given.empty()) return names[0];
  throw FormatError(fmt::format("it has no array named {}; choose one with `{}` from: {}",
                                given.empty() ? usual : given,
                                request.label_count ? "label_column" : "array", listed(names)));
}

}  // namespace

Content read_array(Array array, std::string format, const Request& request) {
  Content content;
  if (request.label_count && request.class_columns.empty()) {
    content.class_columns = {as_labels(array)};
    content.rows = array.shape[0];
  } else {
    content = split_columns(as_matrix(std::move(array)), request);
  }
  content.layout = std::move(format);
  return content;
}

Content read_archive(const Archive& archive, const Request& request) {
  const std::vector<std::string> names = archive.names();
  Request by_index = request;
  std::erase_if(by_index.class_columns,
                [](const Value& column) { return column.is<std::string>(); });
  Content content{.layout = archive.format()};
  std::string main;
  if (!request.label_count && request.array.empty() && is_scipy_sparse(names)) {
    content = split_columns(read_scipy_sparse(archive), by_index);
    content.layout = archive.format() + ", SciPy sparse";
  } else if (!request.label_count ||
             by_index.class_columns.size() == request.class_columns.size()) {
    main = main_array(names, request);
    content = with_array(archive, main, [&](Array array) {
      return read_array(std::move(array),
                        fmt::format("{}, array {}", archive.format(), printable(main)), by_index);
    });
  }
  const auto labels_in = [&](const std::string& name) {
    Labels labels = with_array(archive, name, as_labels);
    if (content.rows == 0) content.rows = labels.ids.size();
    if (labels.ids.size() != content.rows) {
      throw FormatError(fmt::format("array {} has {} labels, but the features have {} rows",
                                    printable(name), labels.ids.size(), content.rows));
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
  if (const auto y = usual_array(names, "y"); y && y != main && request.own_labels)
    content.labels = labels_in(*y);
  return content;
}

}  // namespace askbench
