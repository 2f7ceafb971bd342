#pragma once

#include "oracles/adaptation/shift.hpp"
#include "oracles/data/resampling.hpp"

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

  /// The part of a table that this stage uses, given its `stage_rows`. Reported trials keep the
  /// rows that went to tuning unless the target is a stream, as nothing else scores on them.
  Table usable_part(const Table& table, const FileRowFlags& stage_rows) const;
  /// Moves the test rows out of the target, choosing among `stage_rows`. A target that is too small
  /// is refused at `blamed`.
  void hold_out(Tables& tables, const FileRowFlags& stage_rows, const Value& blamed,
                const Streams& streams) const;
  /// The outline, given the tables of one trial.
  Outline outline_of(const Tables& example, bool holds_out) const;
  /// A derived constructor ends with this. Unless the tables vary, `example` serves every trial and
  /// must outlive the oracle.
  void define_by(const Tables& example, Outline outline, bool varies);

  virtual Tables draw_tables(const Streams& streams) const = 0;

 private:
  double test_share() const;
  Domains draw_domains(const Streams& streams, std::size_t spare) const final;
  Domain domain_of(const Table& table, std::size_t offset = 0) const;

  std::shared_ptr<const Parameters> parameters_;
  std::vector<double> values_;  ///< The label that each class stands for.
  const Tables* constant_ = nullptr;
};

}  // namespace askbench
