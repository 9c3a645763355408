#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "dg/dft/power_sketch.hpp"
#include "dg/dft/power_spectra.hpp"

namespace curlew::dg {

/// How a PowerSweep keeps its sums.
struct SweepPlan {
  int anchors;       ///< the number of frequencies with sums of all values
  int channels = 0;  ///< of the sketch, if there is one

  /// For so many values on all ranks together. `periods` is the band's width times the time that a wave takes
  /// to cross them, which sets how many shapes the fields take over the band.
  static SweepPlan choose(int frequencies, double values, int factors, double periods);

  /// Of the sums, which a checkpoint holds too.
  double bytes_of_sums(int frequencies, double values, int factors) const;
  /// Of everything else on the device.
  double working_bytes(double values) const;
};

/// The power of some fields at any number of frequencies, from sums of all their values at only a few.
///
/// Over a band, the fields are combinations of few shapes. The sums at the anchor frequencies give a basis of
/// those, and a PowerSketch at every frequency gives the combination, by least squares. The power of that fit
/// is exact, and the sketch adds its estimate for what the fit misses. See docs/method.md.
class PowerSweep {
 public:
  struct Power {
    double watts;
    double doubt;  ///< a bound on the error that the sketch adds: three standard deviations or more
  };

  using MakeSpectra = std::function<std::unique_ptr<PowerSpectra>(const Frequencies&)>;

  /// The frequencies must rise. This does not communicate.
  PowerSweep(const MakeSpectra& make, const Frequencies& frequencies, const SweepPlan& plan);

  /// All of them must be given the same samples.
  std::vector<RunningSpectra*> spectra();

  /// Taking the sums as amplitudes. All ranks must call it, and all get it.
  std::vector<Power> powers();

 private:
  std::vector<int> anchors_;  // their numbers among the frequencies
  std::unique_ptr<PowerSpectra> at_anchors_;
  std::unique_ptr<PowerSketch> sketch_;
};

}  // namespace curlew::dg
