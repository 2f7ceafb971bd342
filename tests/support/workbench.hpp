#pragma once

#include <deque>

#include "scenarios/parse/document.hpp"
#include "tests/support/harness.hpp"

namespace askbench::test {

/// Builds components outside any trial. `keys` are lines of TOML; defaults are filled in.
class Workbench {
 public:
  template <class P>
  std::unique_ptr<typename P::Learner> learner(const char* type, const std::string& keys,
                                               const typename P::Setup& setup,
                                               std::size_t horizon = 100, TieOrder ties = {}) {
    const Component& component = builtins().find(Role::learner, P::name, type);
    return std::any_cast<LearnerFactory<P>>(component.factory)(
        {.parameters = resolved(component, keys, "."),
         .setup = setup,
         .horizon = horizon,
         .random = Random(),
         .ties = ties});
  }

  template <class P>
  std::unique_ptr<typename P::Oracle> oracle(const char* type, const std::string& keys,
                                             std::uint64_t trial = 0,
                                             const std::string& folder = ".") {
    const Component& component = builtins().find(Role::oracle, P::name, type);
    auto oracle = std::any_cast<OracleFactory<P>>(component.factory)
                      .build(resolved(component, keys, folder), inputs_.emplace_back());
    oracle->draw({1, trial});
    return oracle;
  }

 private:
  const Parameters& resolved(const Component& component, const std::string& keys,
                             const std::string& folder) {
    return parameters_.emplace_back(
        resolve(parse_toml(keys, {"test.toml", folder}), component.descriptor.parameters));
  }

  std::deque<Parameters> parameters_;
  std::deque<Inputs> inputs_;
};

}  // namespace askbench::test
