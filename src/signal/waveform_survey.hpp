#pragma once

#include <vector>

#include "core/formula.hpp"

namespace curlew::signal {

/// The time step that a formula waveform needs, and its jumps. Times are in seconds.
struct WaveformSurvey {
  struct Jump {
    double before, after;  ///< a tight bracket around the jump's time
    double height;
  };

  /// The step that resolves the formula as ω Δt = 1 resolves a sine, with at least eight steps between jumps.
  double longest_step;
  double busiest_time;  ///< where that step is needed
  std::vector<Jump> jumps;

  bool jumps_after_the_start() const { return !jumps.empty() && jumps.back().before > 0; }
};

/// Bisects the run's time with interval arithmetic, so that no pulse is too narrow to be found. It gives up
/// once more than 1e9 steps would be needed. `step` is the mesh's time step.
WaveformSurvey survey_waveform(const Formula& formula, double end_time, double step);

}  // namespace curlew::signal
