#pragma once

#include "oracles/adaptation/shift.hpp"
#include "oracles/data/table.hpp"

namespace askbench {

/// A shift between tables of real data.
class TableShift : public Shift {
 public:
  /// An oracle's own parameters, followed by those that all of these take.
  static std::vector<Parameter> parameters(std::vector<Parameter> own);

 protected:
  struct Tables {
    Table source;
    Table target;
    Table test;
    /// Added to the source's row numbers, so that in a stream none is also a target point's.
    std::size_t source_offset = 0;
  };

  explicit TableShift(const Parameters& parameters)
      : parameters_(std::make_shared<Parameters>(parameters)) {}

  const Parameters& settings() const { return *parameters_; }
  /// Holds out the test rows from the target, as the parameters say. `blamed` describes the target.
  void hold_out(Tables& tables, const Value& blamed, const Streams& streams) const;
  /// The outline of one draw.
  Outline outline_of(const Tables& example, bool holds_out) const;
  /// A derived constructor ends with this.
  void define_by(const Tables& example, Outline outline, bool varies);

  virtual Tables draw_tables(const Streams& streams) const = 0;

 private:
  Domains draw_domains(const Streams& streams, std::size_t spare) const final;
  Domain domain_of(const Table& table, std::size_t offset = 0) const;

  std::shared_ptr<const Parameters> parameters_;
  std::vector<double> values_;  ///< The label that each class stands for.
  const Tables* constant_ = nullptr;
};

}  // namespace askbench
