#include "analysis/storage/part.hpp"

#include <bit>

#include "sim/error.hpp"
#include "sim/inputs.hpp"

namespace askbench {
namespace {

constexpr std::string_view signature = "askbench part 1\n";
constexpr std::size_t checksum_size = 32;

template <class T>
void put(std::string& bytes, T number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

/// Its length, and then itself.
void put_text(std::string& bytes, std::string_view text) {
  put<std::uint64_t>(bytes, text.size());
  bytes += text;
}

void put_row(std::string& bytes, std::span<const double> row) {
  put_text(bytes, {reinterpret_cast<const char*>(row.data()), row.size_bytes()});
}

std::string_view take_bytes(std::string_view& bytes, std::size_t count) {
  if (count > bytes.size()) throw std::runtime_error("a part changed while it was being read");
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

template <class T>
T take_number(std::string_view& bytes) {
  T number{};
  take_bytes(bytes, sizeof number).copy(reinterpret_cast<char*>(&number), sizeof number);
  return number;
}

std::string_view take_text(std::string_view& bytes) {
  return take_bytes(bytes, take_number<std::uint64_t>(bytes));
}

}  // namespace

void seal(std::string& bytes) { bytes += fingerprint(bytes); }

std::optional<std::string_view> unsealed(std::string_view bytes) {
  if (bytes.size() < checksum_size) return std::nullopt;
  const std::string_view content = bytes.substr(0, bytes.size() - checksum_size);
  return bytes.ends_with(fingerprint(content)) ? std::optional(content) : std::nullopt;
}

PartRecord PartRecord::take(std::string_view& bytes) {
  return {.identity = take_text(bytes),
          .trial = take_number<std::uint64_t>(bytes),
          .status = take_number<Status>(bytes),
          .seconds = take_number<double>(bytes),
          .failure = take_text(bytes),
          .rows = take_text(bytes)};
}

std::string_view PartRecord::row(std::size_t index) const {
  std::string_view rest = rows;
  for (; index > 0; --index) take_text(rest);
  return take_text(rest);
}

std::string part_header(std::span<const std::string> names) {
  std::string bytes(signature);
  put<std::uint64_t>(bytes, names.size());
  for (const std::string& name : names) put_text(bytes, name);
  return bytes;
}

std::vector<std::string> take_part_header(std::string_view& bytes) {
  if (!bytes.starts_with(signature))
    throw InputError("a part was written by a later version of askbench");
  bytes.remove_prefix(signature.size());
  std::vector<std::string> names;
  for (auto count = take_number<std::uint64_t>(bytes); count > 0; --count)
    names.emplace_back(take_text(bytes));
  return names;
}

void append_record(std::string& bytes, std::string_view identity, std::size_t trial,
                   const Outcome& outcome, std::size_t steps, double seconds) {
  put_text(bytes, identity);
  put<std::uint64_t>(bytes, trial);
  put(bytes, outcome.status);
  put(bytes, seconds);
  put_text(bytes, outcome.failure);
  std::uint64_t words = outcome.values.size() + outcome.values.size() / steps;
  for (const auto& [name, values] : outcome.details) words += 1 + values.size();
  const auto usage = std::bit_cast<Usage::Row>(outcome.usage);
  words += 1 + usage.size();
  put(bytes, words * sizeof(double));
  for (std::size_t first = 0; first < outcome.values.size(); first += steps)
    put_row(bytes, std::span(outcome.values).subspan(first, steps));
  for (const auto& [name, values] : outcome.details) put_row(bytes, values);
  put_row(bytes, usage);
}

}  // namespace askbench
