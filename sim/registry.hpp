#pragma once

#include <any>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sim/claim.hpp"
#include "sim/inputs.hpp"

namespace askbench {

/// What validation and the conformance suite need to know of a component.
enum class Capability : std::uint8_t {
  randomised,   ///< A learner that uses its random stream.
  probed,       ///< A learner that lets monitors see its beliefs, or a monitor that does.
  clairvoyant,  ///< A hindsight reference, which sees all the rounds before it plays.
};

std::string_view name_of(Capability capability);
std::string_view name_of(Trait trait);

/// All that a component says of itself, once, at the top of its file.
struct Descriptor {
  std::string name;
  std::string summary;
  std::string source{};  ///< The paper that defines it.
  std::vector<Parameter> parameters{};
  std::vector<Series> series{};
  std::vector<Capability> capabilities{};
  std::vector<Trait> needs{};  ///< What a learner's oracle must offer.
  /// Refuses a learner's parameters where they do not fit each other or the oracle.
  std::function<void(const Parameters&, const Outline&)> check{};

  std::vector<std::string> reads{};     ///< The parameters that a monitor's learner must have.
  std::vector<std::string> monitors{};  ///< Those whose series a theorem speaks of.

  bool has(Capability capability) const;
  /// What this monitor would miss in a learner; empty if it can watch it.
  std::string lacks_in(const Descriptor& learner) const;
};

enum class Role : std::uint8_t { learner, oracle, monitor, check };

std::string_view name_of(Role role);

template <class P>
using LearnerFactory = std::function<std::unique_ptr<typename P::Learner>(const Briefing<P>&)>;

template <class P>
using MonitorFactory = std::function<std::unique_ptr<Monitor<P>>(const Briefing<P>&)>;

template <class P>
struct OracleFactory {
  std::function<std::unique_ptr<typename P::Oracle>(const Parameters&, const Inputs&)> build;
  std::function<std::unique_ptr<typename P::Oracle>(const typename P::Oracle&)> copy;
};

struct Component {
  Descriptor descriptor;
  Role role;
  std::string_view family;
  std::any factory;    ///< One of the above for its family's protocol, a Reference or a Theorem.
  std::string code{};  ///< A hash of its plugin; empty if it is built in.

  template <class Factory>
  const Factory& factory_as() const {
    return std::any_cast<const Factory&>(factory);
  }
};

struct Family;

/// The families and components that a scenario can name.
class Registry {
 public:
  /// A family comes before its components. See sim/family.hpp.
  void add_family(Family family);

  /// `L` is built from a `Briefing<P>`, followed by `policies`.
  template <class P, class L, class... Policies>
  void add_learner(Descriptor descriptor, const Policies&... policies) {
    add({std::move(descriptor), Role::learner, P::name,
         LearnerFactory<P>([=](const Briefing<P>& briefing) {
           return std::make_unique<L>(briefing, policies...);
         })});
  }

  /// A reference is listed like a learner, and regret can be measured against it.
  template <class P>
  void add_reference(Descriptor descriptor, typename P::Reference reference) {
    descriptor.capabilities.push_back(Capability::clairvoyant);
    descriptor.needs.push_back(Trait::oblivious);  // Or there is no one sequence for it to see.
    add({std::move(descriptor), Role::learner, P::name, std::move(reference)});
  }

  /// `O` is built from its `Parameters` and the `Inputs`, followed by `policies`.
  template <class P, class O, class... Policies>
  void add_oracle(Descriptor descriptor, const Policies&... policies) {
    OracleFactory<P> factory{.build =
                                 [=](const Parameters& parameters, const Inputs& inputs) {
                                   return std::make_unique<O>(parameters, inputs, policies...);
                                 },
                             .copy =
                                 [](const typename P::Oracle& oracle) {
                                   return std::make_unique<O>(dynamic_cast<const O&>(oracle));
                                 }};
    add({std::move(descriptor), Role::oracle, P::name, std::move(factory)});
  }

  template <class P, class M>
  void add_monitor(Descriptor descriptor) {
    add({std::move(descriptor), Role::monitor, P::name,
         MonitorFactory<P>(
             [](const Briefing<P>& briefing) { return std::make_unique<M>(briefing); })});
  }

  template <class P>
  void add_theorem(Descriptor descriptor, Theorem theorem) {
    add({std::move(descriptor), Role::check, P::name, std::move(theorem)});
  }

  const std::vector<std::shared_ptr<const Family>>& families() const { return families_; }
  /// The family of a component.
  const Family& family_of(const Component& component) const;

  const std::deque<Component>& components() const { return components_; }

  /// The component that `name` names, in `family` or, if that is empty, in any. Refuses the name if
  /// there is none.
  const Component& find(Role role, std::string_view family, const Value& name) const;

  /// Says whose code the components from this place on are.
  void stamp(std::size_t first, const std::string& code);

  /// Adds the components of a Python file, and returns the files that it is made of. It is empty
  /// where there is no interpreter.
  std::function<std::vector<std::filesystem::path>(const std::filesystem::path&, Registry&)>
      load_script;

 private:
  void add(Component component);

  std::vector<std::shared_ptr<const Family>> families_;
  std::deque<Component> components_;
};

}  // namespace askbench
