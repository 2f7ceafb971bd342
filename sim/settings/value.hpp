#pragma once

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace askbench {

/// A text that values were read from: a scenario file, or the command line.
struct Document {
  std::string name;
  std::filesystem::path directory;  ///< Where its relative paths start.
  bool stored = false;              ///< Whether it is the scenario that a results file holds.
};

/// Where the user wrote a value.
struct Origin {
  std::shared_ptr<const Document> document;
  std::uint32_t line = 0;
  std::string key;
};

/// A setting or a tree of settings. It remembers its origin, so that whoever finds fault with it
/// can point at the line.
class Value {
 public:
  using Path = std::filesystem::path;
  using List = std::vector<Value>;
  using Table = std::vector<std::pair<std::string, Value>>;

  // None of these is inline, as they would be a large part of every file's compile time.
  Value();
  Value(bool flag);
  Value(std::int64_t number);
  Value(std::integral auto number) : Value(static_cast<std::int64_t>(number)) {}
  Value(double number);
  Value(const char* text);
  Value(std::string text);
  Value(Path path);
  Value(List list);
  Value(Table table);
  Value(const Value& other);
  Value(Value&& other) noexcept;
  Value& operator=(const Value& other);
  Value& operator=(Value&& other) noexcept;
  ~Value();

  template <class T>
  bool is() const {
    return std::holds_alternative<T>(content_);
  }
  bool given() const { return !is<std::monostate>(); }

  bool flag() const { return std::get<bool>(content_); }
  std::int64_t integer() const { return std::get<std::int64_t>(content_); }
  std::size_t count() const { return static_cast<std::size_t>(integer()); }
  double real() const { return std::get<double>(content_); }
  const std::string& text() const { return std::get<std::string>(content_); }
  const Path& path() const { return std::get<Path>(content_); }
  const List& list() const { return std::get<List>(content_); }
  List& list() { return std::get<List>(content_); }
  const Table& table() const { return std::get<Table>(content_); }
  Table& table() { return std::get<Table>(content_); }

  /// A list of real numbers.
  std::vector<double> reals() const;

  /// A table's entry, or null.
  const Value* find(std::string_view key) const;
  /// A table's entry, which must exist. A resolved table has one for every declared parameter.
  const Value& operator[](std::string_view key) const;
  /// A table's entry, added if absent.
  Value& entry(std::string_view key);

  const Origin& origin() const { return origin_; }
  Value& from(Origin origin) {
    origin_ = std::move(origin);
    return *this;
  }

  /// Throws an InputError that points at this value.
  [[noreturn]] void refuse(std::string_view problem) const;
  /// The same, worded "found ..., expected `allowed`".
  [[noreturn]] void expected(std::string_view allowed) const;

 private:
  std::variant<std::monostate, bool, std::int64_t, double, std::string, Path, List, Table> content_;
  Origin origin_;
};

}  // namespace askbench
