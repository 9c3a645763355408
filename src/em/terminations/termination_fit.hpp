#pragma once

#include "core/band.hpp"
#include "em/terminations/port_model.hpp"

namespace curlew::em {

/// Some modes, and the run of signals that holds them and no others.
struct ModeGroup {
  std::vector<int> modes;
  int first_signal = 0, signal_count = 0;
};

/// Fits the model's termination for one group, so that it absorbs each mode in the band, and each drive
/// launches its own. It is passive at all frequencies. Well below a cutoff it absorbs, so that trapped modes
/// die away.
void fit_termination(const ModeGroup& group, const Band& band, PortModel& model);

/// Numbers that grow by one factor.
std::vector<double> geometric(double first, double last, int count);
/// Angular frequencies on both sides of a cutoff, clustered towards it.
std::vector<double> around(double cutoff, double nearest, double farthest, int count);

}  // namespace curlew::em
