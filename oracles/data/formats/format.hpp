#pragma once

// What all the readers are asked for, and what they give.

#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "oracles/data/formats/column_plan.hpp"
#include "oracles/data/formats/row_lines.hpp"
#include "oracles/data/labels.hpp"
#include "sim/inputs.hpp"
#include "sim/math/matrix.hpp"

namespace askbench {

/// Limits on any table. They are far above real use, and refuse a wild header before it is obeyed.
inline constexpr std::size_t most_rows = 1'000'000'000;
inline constexpr std::size_t most_columns = 4'000'000;
/// The most that is unpacked from a compressed file, and the most that its values take once parsed.
inline constexpr std::size_t most_unpacked_bytes = std::size_t{1} << 33U;
inline constexpr std::size_t most_parsed_bytes = std::size_t{1} << 34U;

/// A fault in the content of a file. The reader says what and where; whoever opened the file adds
/// its name.
class FormatError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What to take from a file. A column is named by a Value that holds text or an index, which counts
/// from the end if it is negative.
struct Request {
  /// The columns to read as classes. They are not features.
  std::vector<Value> class_columns;
  /// Other columns that are not features.
  std::vector<Value> ignored;
  /// The columns whose values are outcomes and not numbers.
  std::vector<Value> categorical;
  bool all_categorical = false;
  /// Whether to read the labels that the format itself sets apart.
  bool own_labels = true;
  /// Set for a file of labels to how many it should hold. They come back as its one class column.
  std::optional<std::size_t> label_count;
  /// Whether to read the columns that are not features as keys, to match the rows to another
  /// file's.
  bool wants_keys = false;

  // What the user says of the layout. Whatever is not said is worked out from the file.
  std::string array;  ///< The features, in a file of several arrays.
  std::optional<char> delimiter;
  std::optional<char> decimal;
  std::optional<bool> header;
  std::optional<bool> quotes;
  std::optional<bool> comments;
  std::optional<std::size_t> skip;
  std::optional<std::size_t> skip_last;
  std::optional<std::size_t> first_index;
};

/// A column that may say which row is which.
struct KeyColumn {
  std::string name;    ///< Empty for an index column, as pandas and R write it.
  bool named = false;  ///< Whether the name is from a header.
  Labels values;
};

/// What a file holds. Its classes are as the file spells them, and no cell has been judged yet.
struct Content {
  std::size_t rows = 0;
  /// The columns of numbers, or null if there are none.
  std::shared_ptr<const Matrix> numbers{};
  bool may_lack_numbers = false;  ///< Whether some of those may be NaN, which marks a missing cell.
  std::vector<std::string> number_names{};  ///< Empty if the file has none.
  std::vector<Labels> categories{};
  std::vector<std::string> category_names{};
  std::vector<Labels> class_columns{};
  std::vector<KeyColumn> keys{};
  ColumnPlan plan{};  ///< Where in the file each of those columns lies.
  RowLines lines{};   ///< Empty unless the file is text.
  /// The labels that the format itself sets apart.
  std::optional<Labels> labels{};
  /// How the file was read, in a few words.
  std::string layout{};

  /// A LIBSVM file states neither its width nor its first index.
  struct Indices {
    std::size_t first;
    bool certain;
  };
  std::optional<Indices> indices{};
};

/// Reads a file of any format, known by its first bytes.
Content read_content(const Bytes& file, const Request& request);

/// The content of a gzip file, or the same bytes if they are not one.
Bytes unpacked(const Bytes& bytes);

/// The bytes as text, without a byte-order mark. Throws a FormatError unless they are UTF-8.
std::string_view as_text(std::string_view bytes);

Content read_csv(std::string_view text, const Request& request);
bool looks_like_libsvm(std::string_view text);
Content read_libsvm(std::string_view text, const Request& request);

/// The place of the column that `column` names among `count`, which may have no names.
std::size_t find_column(const Value& column, std::size_t count, std::span<const std::string> names);

}  // namespace askbench
