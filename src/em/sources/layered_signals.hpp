#pragma once

#include <span>

#include "dg/space/layer_stack.hpp"
#include "em/sources/tfsf_source.hpp"

namespace curlew::em {

/// A plane wave in a layered background, within some bounds, as the sum of a few patterns that each have a
/// signal in time. The waveforms at all points lie in one band and one stretch of time, so they span few
/// dimensions. This holds for any dispersion, and beyond the critical angle.
class LayeredSignals {
 public:
  /// The waveform reaches the origin after `delay` seconds. Throws an InputError if it is a formula, or if
  /// the layers ring for too long.
  LayeredSignals(const dg::LayerStack& stack, const PlaneWaveDrive& drive, double delay,
                 const Bounds& bounds);

  int count() const { return count_; }
  /// Each one's field at a point, in the solver's units.
  std::vector<EH<double>> patterns_at(const Point& point, int layer) const;
  /// Adds `weight` times each signal.
  void add(double seconds, double weight, std::span<double> signals) const;

 private:
  struct Harmonic {
    double hertz;
    dg::LayerStack::Wave wave;
  };

  void take_harmonics(const dg::LayerStack& stack, const PlaneWave& wave, double period);
  /// Returns the share of the peak that is left at the period's end.
  double compress(const dg::LayerStack& stack, const Bounds& bounds, double period);

  signal::Waveform waveform_;
  double delay_;
  int count_ = 2;
  std::vector<Harmonic> harmonics_;
  std::vector<Complex> basis_;  // [harmonic][signal]
  double start_ = 0, spacing_ = 0;
  std::vector<double> table_;  // [sample][signal]
};

}  // namespace curlew::em
