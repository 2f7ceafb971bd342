#include "sim/recorder.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/engine/record.hpp"
#include "sim/error.hpp"

namespace askbench {
namespace {

[[noreturn]] void refuse_write(Writer writer, std::string_view name) {
  throw IllegalMove(fmt::format("the {} recorded \"{}\", which is not a series that it declares",
                                writer_names.at(static_cast<std::size_t>(writer)), name));
}

}  // namespace

std::span<const Series> Recorder::series() const { return record_.series(); }

bool Recorder::wants(std::string_view name) const {
  return record_.index_of(name) < series().size();
}

void Recorder::set(std::string_view name, double value) {
  set_at(record_.checkpoint(), name, value);
}

void Recorder::set_at(std::size_t checkpoint, std::string_view name, double value) {
  if (declared_ && std::ranges::count(*declared_, name, &Series::name) == 0)
    refuse_write(writer_, name);
  const std::size_t index = record_.index_of(name);
  if (index == series().size()) return;
  if (series()[index].writer != writer_) refuse_write(writer_, name);
  record_.at(index, checkpoint) = value;
}

bool Recorder::keeps(std::string_view detail) const { return record_.details().contains(detail); }

void Recorder::keep(std::string_view detail, double value) {
  if (writer_ != Writer::referee) refuse_write(writer_, detail);
  if (const auto found = record_.details().find(detail); found != record_.details().end())
    found->second.push_back(value);
}

}  // namespace askbench
