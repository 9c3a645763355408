#pragma once

#include "signal/band_filter.hpp"

namespace curlew::signal {

struct Resonance {
  double frequency;  ///< in Hz
  double quality;    ///< Q, or a lower bound on it if the decay is too slow to see
  double amplitude;  ///< the 2-norm over the channels, at the first sample
  double fit_error;  ///< in Hz: how far the complex frequency moves when it is fitted to other samples
};

struct Resonances {
  std::vector<Resonance> found;  ///< in order of frequency
  /// Frequencies with further signal that could not be resolved into modes.
  std::vector<double> unresolved_frequencies;
  bool misses_strong_ones = false;  ///< whether one of those is about as strong as the modes that were found
};

/// Finds the damped oscillations within a band in real signals, which are streamed in.
class HarmonicInversion {
 public:
  /// A sample arrives every `step` seconds, for `duration`. `round_off` is the signals' relative precision.
  HarmonicInversion(const Band& band, int channels, double step, double duration, double round_off);

  void push(std::span<const double> row);
  Resonances result() const;

  friend void serialize(auto& archive, HarmonicInversion& own) { archive(own.record_, own.loudest_); }

 private:
  Band band_;
  double round_off_;
  BandFilter record_;
  double loudest_ = 0;
};

}  // namespace curlew::signal
