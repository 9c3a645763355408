#pragma once

#include <complex>
#include <vector>

#include "core/band.hpp"
#include "maxwell/material.hpp"

namespace curlew {

/// A relative permittivity, for exp(+jωt).
struct PermittivitySample {
  double hertz;
  std::complex<double> value;
  double weight = 1;
};

/// A pole in the terms of a case's keys. The frequencies are in Hz.
struct FittedPole {
  enum class Kind { drude, lorentz, debye };

  Kind kind;
  double strength;   ///< a Drude pole's is the square of its plasma frequency over `frequency`
  double frequency;  ///< a Debye pole's is 1 / (2π τ)
  double damping;

  double relaxation_time() const;
  Pole pole() const;
};

/// Passive by its form, since no strength is negative.
struct PoleFit {
  Band band;
  double permittivity;  ///< far above all poles
  std::vector<FittedPole> poles;
  /// The largest and the root mean square of the relative error: of ε at the samples of full weight, or of a
  /// loss tangent.
  double largest_error = 0, typical_error = 0;
  /// The largest relative error of the imaginary part, wherever that is a tenth of its peak or more.
  double loss_error = 0;

  std::complex<double> operator()(double hertz) const;
};

/// With as few poles as follow the samples, and none so fast that it would shorten the time step by much.
PoleFit fit_poles(std::vector<PermittivitySample> samples, const Band& band);

/// Debye poles that hold a loss tangent over the band. The permittivity is the real part at its middle.
PoleFit fit_loss_tangent(double permittivity, double tangent, const Band& band);

}  // namespace curlew
