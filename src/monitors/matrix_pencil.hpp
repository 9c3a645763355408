#pragma once

#include "monitors/band_filter.hpp"

namespace curlew {

/// amplitude × exp(rate t), with a pattern of its own over the channels.
struct Exponential {
  Complex rate;      ///< in 1/s
  double amplitude;  ///< the root of the sum over the channels of its square, at the first sample
  double doubt;      ///< how far the rate moves when it is found from other channels and samples
};

/// Writes a filter's output as a sum of exponentials, by the shift invariance of its Hankel matrix (Hua and
/// Sarkar, 1990). All channels count at once, so patterns that differ tell apart rates that all but agree.
/// What is weaker than `noise` is left out.
std::vector<Exponential> fit_exponentials(const BandFilter& signals, double noise);

}  // namespace curlew
