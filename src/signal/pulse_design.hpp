// Finds the shortest pulse that covers a band and keeps clear of given frequencies.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "signal/waveform.hpp"

namespace curlew::signal {

/// A frequency at which a pulse should be weak, and stay so on the side away from the band.
struct Stopband {
  double edge;        ///< in Hz
  double level;       ///< of the spectrum there, relative to its weakest in the pulse's band
  std::string cause;  ///< for the log, such as "the cutoff of port 1"
};

/// A further condition on a pulse.
struct PulseCondition {
  std::function<bool(const Pulse&)> holds;
  std::string cause;
};

struct PulseSpecification {
  Band passband;  ///< all frequencies of the results
  std::vector<Stopband> stopbands;
  std::vector<PulseCondition> conditions;
};

struct PulseDesign {
  Pulse pulse;
  std::vector<std::string> limits;  ///< the causes that rule out a shorter pulse
};

/// Varies the carrier and the spread of `given`, and returns it unchanged if no shorter pulse meets the
/// specification. Where `given` itself misses a level, as in a band close to a cutoff, it sets that level.
PulseDesign shortest_pulse(const Pulse& given, const PulseSpecification& specification);

}  // namespace curlew::signal
