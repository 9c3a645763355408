#pragma once

#include "signal/band_filter.hpp"

namespace curlew::signal {

/// amplitude × exp(rate t), with a pattern of its own over the channels.
struct Exponential {
  Complex rate;      ///< in 1/s
  double amplitude;  ///< the 2-norm over the channels, at the first sample
  double doubt;      ///< how far the rate moves when it is found from other channels and samples
};

/// Fits a sum of exponentials to a filter's output by the matrix pencil method (Hua and Sarkar, 1990). All
/// channels are fitted jointly, so different patterns separate nearly equal rates. Components weaker than
/// `noise` are left out.
std::vector<Exponential> fit_exponentials(const BandFilter& signals, double noise);

}  // namespace curlew::signal
