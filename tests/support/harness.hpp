#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "scenarios/judge/checking.hpp"

namespace askbench::test {

using ::testing::AllOf;
using ::testing::DoubleNear;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::Pointwise;

const Registry& builtins();

/// A scenario from its text, as if that were the file test.toml.
Scenario scenario_from(const std::string& toml, const Registry& registry = builtins());

Results run(const std::string& toml, const Registry& registry = builtins());

CheckReport checked(Scenario& scenario);
CheckReport checked(const std::string& toml);

/// The message of the InputError that `work` throws, or "accepted".
std::string refusal(const std::function<void()>& work);
std::string refusal(const std::string& toml, const Registry& registry = builtins());

std::vector<double> curve(const Results& results, std::string_view metric, Cell cell = {});
std::vector<double> all_values(const Results& results);
/// The last value of a metric in each trial.
std::vector<double> finals(const Results& results, std::string_view metric, std::size_t learner = 0,
                           std::size_t point = 0);

/// Whether the mean of these independent values is within four standard errors of `expected`.
::testing::AssertionResult averages(std::span<const double> values, double expected);

/// The events of the first learner's trial, which must not fail.
std::vector<Value> trace(const Scenario& scenario, std::size_t trial = 0);
/// One whole-number field of each event of one kind.
std::vector<std::int64_t> field(const std::vector<Value>& events, std::string_view kind,
                                std::string_view name);
/// The items that the first learner asks for.
std::vector<std::int64_t> picks(const std::string& toml, const Registry& registry = builtins());

/// Whether two arrays have the same bits, NaNs included.
bool identical(std::span<const double> a, std::span<const double> b);

/// Calls `work` once with each vector instruction set that this CPU can run.
void for_each_vector_target(const std::function<void()>& work);

}  // namespace askbench::test
