#include "analysis/checks/formula.hpp"

#include <fmt/core.h>
#include <muParser.h>

#include <cmath>
#include <numbers>

#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

/// The parser would take "a = b" for an assignment.
bool assigns(std::string_view text) {
  for (std::size_t at = text.find('='); at != std::string_view::npos; at = text.find('=', at + 1)) {
    const bool compares =
        (at > 0 && std::string_view("<>!=").find(text[at - 1]) != std::string_view::npos) ||
        text.substr(at).starts_with("==");
    if (!compares) return true;
  }
  return false;
}

}  // namespace

struct Formula::Parser : mu::Parser {};

Formula::Formula(const std::string& text, const Value& blamed)
    : parser_(std::make_unique<Parser>()) {
  const auto refuse = [&](std::string_view problem) {
    blamed.refuse(fmt::format("\"{}\" is not a formula: {}", printable(text), problem));
  };
  if (assigns(text)) refuse("it has a single =");
  try {
    parser_->DefineNameChars((std::string(parser_->ValidNameChars()) + '.').c_str());
    parser_->DefineConst("pi", std::numbers::pi);
    parser_->DefineFun("log", +[](double x) { return std::log(x); });
    parser_->DefineFun("ceil", +[](double x) { return std::ceil(x); });
    parser_->DefineFun("floor", +[](double x) { return std::floor(x); });
    parser_->DefineFun("pow", +[](double x, double y) { return std::pow(x, y); });
    parser_->SetExpr(text);
    for (const auto& used : parser_->GetUsedVar()) names_.push_back(used.first);
    arguments_.resize(names_.size());
    for (std::size_t i = 0; i < names_.size(); ++i) parser_->DefineVar(names_[i], &arguments_[i]);
    parser_->Eval();
  } catch (const mu::ParserError& error) {
    refuse(error.GetMsg());
  }
  if (parser_->GetNumResults() != 1)
    refuse("a comma stands outside any function; the decimal mark is a point");
}

Formula::~Formula() = default;

double Formula::operator()() const { return parser_->Eval(); }

}  // namespace askbench
