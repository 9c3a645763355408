#include "signal/pulse_design.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace curlew::signal {
namespace {

/// The passband may lie on the spectrum's flank down to this level, which costs its results one digit.
constexpr double least_in_passband = 0.1;
/// The spectrum has that level this many standard deviations from the carrier.
constexpr double flank = 2.146;
/// With a lower carrier, in standard deviations, the negative-frequency image would cancel part of the peak.
constexpr double lowest_carrier = 1.5;

/// Spreads and carriers come from coarse ladders, so that round-off, which differs between ranks and
/// backends, does not change the choice.
constexpr double spreads_per_octave = 16;
constexpr int carriers_per_side = 64;

double weakest_in(const Band& band, const Pulse& pulse) {
  return std::min(pulse.spectrum(band.low), pulse.spectrum(band.high));
}

/// Tries pulses against a specification.
class PulseSearch {
 public:
  PulseSearch(const Pulse& given, const PulseSpecification& specification)
      : given_(given),
        passband_(specification.passband),
        own_band_{std::max(given.band.low, passband_.low), given.band.high},
        conditions_(specification.conditions) {
    for (const Stopband& stopband : specification.stopbands) {
      const double allowed = std::max(stopband.level, relative_level(given, stopband.edge));
      const auto holds = [this, allowed, edge = stopband.edge](const Pulse& pulse) {
        return relative_level(pulse, edge) <= allowed;
      };
      conditions_.push_back({holds, stopband.cause});
    }
  }

  /// Of the pulses with this spread that meet all conditions, the one that is strongest in the passband.
  std::optional<Pulse> best_with(double spread) const {
    for (const Pulse& pulse : covering(spread)) {
      if (causes_against(pulse).empty()) return pulse;
    }
    return std::nullopt;
  }

  /// Why `pulse` cannot have this spread: the causes against the nearest carrier that covers the passband.
  std::vector<std::string> causes_against(double spread, const Pulse& pulse) const {
    const std::vector<Pulse> pulses = covering(spread);
    if (pulses.empty()) return {"the band's lowest frequency"};
    return causes_against(std::ranges::min(
        pulses, {}, [&](const Pulse& each) { return std::abs(each.carrier - pulse.carrier); }));
  }

 private:
  double relative_level(const Pulse& pulse, double hertz) const {
    return pulse.spectrum(hertz) / weakest_in(own_band_, pulse);
  }

  bool covers(const Pulse& pulse, double hertz) const {
    return pulse.spectrum(hertz) >= std::min(least_in_passband, given_.spectrum(hertz));
  }

  /// The pulses with this spread that cover the passband, the strongest there first.
  std::vector<Pulse> covering(double spread) const {
    std::vector<Pulse> pulses;
    for (int i = -carriers_per_side; i <= carriers_per_side; ++i) {
      const Pulse pulse{given_.band, given_.band.centre() + flank * spread * i / carriers_per_side, spread};
      if (pulse.carrier < lowest_carrier * spread) continue;
      if (covers(pulse, passband_.low) && covers(pulse, passband_.high)) pulses.push_back(pulse);
    }
    std::ranges::stable_sort(pulses, {}, [&](const Pulse& pulse) { return -weakest_in(passband_, pulse); });
    return pulses;
  }

  std::vector<std::string> causes_against(const Pulse& pulse) const {
    std::vector<std::string> causes;
    for (const PulseCondition& condition : conditions_) {
      if (!condition.holds(pulse) && std::ranges::count(causes, condition.cause) == 0) {
        causes.push_back(condition.cause);
      }
    }
    return causes;
  }

  Pulse given_;
  Band passband_, own_band_;
  std::vector<PulseCondition> conditions_;
};

}  // namespace

PulseDesign shortest_pulse(const Pulse& given, const PulseSpecification& specification) {
  const PulseSearch search(given, specification);
  // The search ends, since an odd pulse with a very wide spectrum is weak in the passband.
  PulseDesign design{given};
  for (int rung = 1;; ++rung) {
    const double spread = given.spread * std::exp2(rung / spreads_per_octave);
    const std::optional<Pulse> shorter = search.best_with(spread);
    if (!shorter) {
      design.limits = search.causes_against(spread, design.pulse);
      return design;
    }
    design.pulse = *shorter;
  }
}

}  // namespace curlew::signal
