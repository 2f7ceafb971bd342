#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/engine/schedule.hpp"
#include "sim/protocols/adaptation.hpp"

namespace askbench {

/// What every adaptation oracle shares. A derived class draws the three samples. This one
/// offers the target as a pool or a stream, and applies any concept shift to its labels.
class Shift : public Adaptation::Oracle {
 public:
  /// An oracle's own parameters, followed by those of this class.
  static std::vector<Parameter> parameters(std::vector<Parameter> own);

  Outline outline() const final { return *outline_; }
  void draw(const Streams& streams) final;
  const Adaptation::Setup& setup() const final { return setup_; }
  const Adaptation::Truth& truth() const final { return truth_; }
  Adaptation::Feedback answer(const Item& item) final { return {(*truth_.target_labels)[item]}; }
  std::uint32_t origin(Item item) const final { return rows_ ? (*rows_)[item] : item; }
  double margin(Item item) const final;

 protected:
  using Rows = std::shared_ptr<const std::vector<std::uint32_t>>;

  struct Domain {
    Adaptation::Sample sample{};
    Rows rows{};  ///< Each point's row in its file; null if they are in order.
  };

  struct Domains {
    Domain source;
    Domain target;
    Domain test;
  };

  /// What a synthetic oracle knows of its distributions. On a dataset, the source's support and the
  /// margins are estimated from nearest neighbours instead.
  struct Law {
    double bayes = 0;
    std::function<bool(std::span<const double>)> in_source{};
    std::function<double(std::span<const double>)> margin{};
    std::function<double(std::span<const double> centre, double radius)> weight_ratio{};
  };

  static bool streams_target(const Parameters& parameters);

  /// A derived constructor ends with this. It sets the outline's `answers`, and its `items` to the
  /// target's size. Unless the oracle `varies`, one draw serves every trial.
  void define(const Parameters& parameters, Outline outline, std::optional<Law> law,
              bool varies = true);

  /// The source has `spare` further points at its end, which no learner is shown as source.
  virtual Domains draw_domains(const Streams& streams, std::size_t spare) const = 0;
  /// How many points of a stream come from the source's distribution.
  std::size_t spare() const { return spare_; }

 private:
  void plan_stream(const Value& stream, Outline& outline);
  void relabel(Domains& domains, Random random) const;
  Domain stream_of(Domains& domains) const;
  void adopt(const Domains& domains);

  std::shared_ptr<const Outline> outline_;
  std::optional<Law> law_;
  double concept_shift_ = 0;
  bool varies_ = true;
  /// For each round of a stream, whether its point is the target's; null in a pool.
  std::shared_ptr<const std::vector<bool>> shifted_;
  std::size_t spare_ = 0;

  Adaptation::Setup setup_;
  Adaptation::Truth truth_;
  Rows rows_;
  TieOrder ties_;
};

}  // namespace askbench
