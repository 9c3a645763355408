#pragma once

#include "monitors/band_filter.hpp"

namespace curlew {

struct Resonance {
  double frequency;  ///< in Hz
  double quality;    ///< where the decay is too slow to see, the least that it can be
  double amplitude;  ///< the root of the sum over the channels of its square, at the first sample
  double fit_error;  ///< in Hz: how far the complex frequency moves when it is fitted to other samples
};

struct Resonances {
  std::vector<Resonance> found;  ///< by frequency
  /// Where there is more signal that could not be pinned down.
  std::vector<double> unresolved_frequencies;
};

/// Finds the decaying oscillations within a band in real signals, which it takes as they come.
class HarmonicInversion {
 public:
  /// There will be a sample every `step` seconds, for `duration`. `round_off` is that of the signals' type.
  HarmonicInversion(const Band& band, int channels, double step, double duration, double round_off);

  void push(std::span<const double> row);
  Resonances result() const;

  /// What it has heard.
  friend void list_state(auto& list, HarmonicInversion& own) { list(own.record_, own.loudest_); }

 private:
  Band band_;
  double round_off_;
  BandFilter record_;
  double loudest_ = 0;
};

}  // namespace curlew
