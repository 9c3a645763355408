// Poles that follow a medium's permittivity over a band.
#pragma once

#include <array>
#include <complex>
#include <functional>
#include <vector>

#include "core/band.hpp"
#include "maxwell/material.hpp"

namespace curlew {

/// A relative permittivity, for exp(+jωt).
struct PermittivitySample {
  double hertz;
  std::complex<double> value;
  double weight = 1;  ///< below 1 for a value that is interpolated
};

/// A pole in the terms of a case's keys. The frequencies are in Hz.
struct FittedPole {
  enum class Kind { drude, lorentz, debye, modified_lorentz };

  Kind kind;
  double strength;   ///< a Drude pole's is the square of its plasma frequency over `frequency`
  double frequency;  ///< a Debye pole's is 1 / (2π τ)
  double damping;
  /// A modified Lorentz pole adds  (strength f0² + j skew f0 f) / (f0² - f² + j f damping).
  double skew = 0;
  /// Its α and β in the fit's spectral factor; see modified_lorentz.hpp.
  std::array<double, 2> factor{};

  /// What it adds to the permittivity.
  std::complex<double> operator()(double hertz) const;
  double relaxation_time() const;
  Pole pole() const;
};

/// Passive by its form.
struct PoleFit {
  // A fit that misses by more is refused.
  static constexpr double most_loss_error = 0.1, most_typical_error = 0.05, most_error = 0.15;

  Band band;
  double permittivity;  ///< far above all poles
  std::vector<FittedPole> poles;
  /// The largest and the root mean square of the relative error: of ε at the samples of full weight, or of a
  /// loss tangent.
  double largest_error = 0, typical_error = 0;
  /// The largest error of the imaginary part, relative to that part at the same frequency; see `LossFloor`.
  double loss_error = 0;
  /// Where those two are largest.
  double largest_error_hertz = 0, loss_error_hertz = 0;

  std::complex<double> operator()(double hertz) const;
  bool is_acceptable() const {
    return loss_error <= most_loss_error && typical_error <= most_typical_error &&
           largest_error <= most_error;
  }
};

/// The loss below which an error counts against this floor, and not against the loss itself. No passive
/// medium has a loss of exactly 0 beside one that is not, and no table knows it.
class LossFloor {
 public:
  explicit LossFloor(const std::vector<PermittivitySample>& samples);

  double at(const PermittivitySample& sample) const {
    return tangent_ * std::max(std::abs(sample.value), 1.0);
  }

 private:
  double tangent_;
};

struct Thinning {
  std::size_t evenly, most;
  double allowed;  ///< the error that needs no further sample
};

/// Some samples that are evenly spread, and then those that the lines between their neighbours miss by most.
std::vector<PermittivitySample> thinned(
    const std::vector<PermittivitySample>& samples, const Thinning& limits,
    const std::function<double(const PermittivitySample&, std::complex<double> miss)>& error_of);

/// Sets the fit's errors.
void compare(const std::vector<PermittivitySample>& samples, PoleFit& fit);

/// With as few poles as follow the samples, and none so fast that it would shorten the time step by much.
PoleFit fit_poles(std::vector<PermittivitySample> samples, const Band& band);

/// Debye poles that hold a loss tangent over the band. The permittivity is the real part at its middle.
PoleFit fit_loss_tangent(double permittivity, double tangent, const Band& band);

}  // namespace curlew
