#pragma once

#include "dg/access/field_patterns.hpp"
#include "em/statics/electrodes.hpp"
#include "monitors/monitor.hpp"

namespace curlew::monitors {

/// The electrodes' ideal supplies. After each step they restore the voltages, by multiples of the unit
/// fields. Their result has each conductor's charge and capacitances.
class Supplies final : public Monitor {
 public:
  Supplies(const em::Electrodes& electrodes, const dg::Solver& solver);

  /// Adds the electrodes' field to the initial one. It is collective.
  void start() const;
  /// The work of all supplies since then. It waits for the device.
  double joules() const;

  void advance(std::int64_t /*instant*/) override { patterns_.restore(); }
  void serialize(const checkpoint::State& state, const Pause& pause) override;
  std::string checkpoint_group(int /*number*/) const override { return "supplies"; }
  void close(std::int64_t instant, Log& log) override;
  void add_to(results::Json& summary) const override;

 private:
  /// Maxwell's matrix for all conductors, in farads, of the whole model.
  Matrix capacitances() const;
  /// What each conductor's supplies have delivered to the meshed part.
  std::vector<double> supplied_coulombs() const;

  const dg::Discretisation& space_;
  std::vector<em::Electrodes::Conductor> conductors_;
  std::vector<int> owners_;  // of the pieces
  int copies_;
  dg::FieldPatterns patterns_;
};

}  // namespace curlew::monitors
