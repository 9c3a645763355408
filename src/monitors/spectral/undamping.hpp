#pragma once

#include <vector>

#include "monitors/ring_down_record.hpp"
#include "monitors/spectral/port_history.hpp"

namespace curlew::monitors {

/// Takes the scheme's own damping out of a response to the ports.
///
/// The upwind flux damps what the mesh does not resolve, above all at metal edges. The power that the ports
/// supply and nothing physical takes is that loss. It acts like a further decay rate γ of the stored energy,
/// so the true response at ω is the computed one at the complex frequency  jω - γ.  That is exact for one
/// mode, and for a uniform line. The γ of each frequency is the one at which the power balances.
class Undamping {
 public:
  /// The response at one frequency to a drive of cos ωt. Powers are in W.
  struct Balance {
    double hertz, drive_density;
    std::vector<em::PortPhasors> ports;
    double physical;  ///< what becomes heat or escapes, by the record's forecast
    double doubt;     ///< of that
  };

  struct Correction {
    std::vector<em::PortPhasors> ports;
    double gain = 1;  ///< of the stored energy, and so of all physical losses
  };

  /// The record's last block must have ended. Both must outlive it.
  Undamping(const RingDownRecord& record, const PortHistory& history);

  /// `delivered` is the drive's true amplitude over its nominal one.
  Correction operator()(const Balance& balance, Complex delivered) const;

 private:
  /// The response at a complex frequency, to a nominal drive of cos ωt.
  struct Shifted {
    std::vector<em::PortPhasors> ports;
    double joules;  ///< roughly the mean stored energy, but with exact ratios for one mode
  };

  Shifted at(const TailFit& fit, double hertz, double rate) const;
  const TailFit& fit_for(const Balance& balance, double rate) const;
  double doubt_of(const Balance& balance) const;

  const RingDownRecord& record_;
  const PortHistory& history_;
  std::vector<TailFit> fits_;  // ever earlier ones
};

}  // namespace curlew::monitors
