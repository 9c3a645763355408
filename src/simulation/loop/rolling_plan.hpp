#pragma once

#include <vector>

#include "simulation/model/field_model.hpp"

namespace curlew::simulation {

/// Plans the time steps when a program steps the fields itself, with no known end. It makes a run's checks up
/// to the case's end, and repeats them for a longer time whenever the stepping passes what they covered. All
/// ranks must make each call.
class RollingPlan {
 public:
  /// Equal steps, from a time in seconds.
  struct Stretch {
    double start;
    monitors::TimeGrid grid;
  };

  /// Adapts a case for building the model. Formula sources get an integrator that can follow later changes.
  static CaseSettings prepared(CaseSettings settings);

  /// The model must outlive it.
  RollingPlan(const CaseSettings& settings, const FieldModel& model, Log& log);

  /// The time step up to the case's end. A formula may need a shorter one later.
  double step() const { return first_limit_.seconds; }

  /// Splits a duration at the formulas' jumps. Throws if a run of that length would be refused.
  std::vector<Stretch> stretches(double start, double duration);

 private:
  void plan_until(double horizon);

  CaseSettings settings_;
  const dg::Discretisation& space_;
  dg::TimeStepLimit first_limit_;
  double end_ = 0, horizon_ = 0, step_ = 0;
  std::vector<signal::WaveformSurvey::Jump> late_jumps_;  // in order
};

}  // namespace curlew::simulation
