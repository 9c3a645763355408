// Fits poles to a medium's permittivity over a band.
#pragma once

#include <array>
#include <complex>
#include <functional>
#include <vector>

#include "core/band.hpp"
#include "signal/pole.hpp"

namespace curlew::signal {

/// A relative permittivity, for exp(+jωt).
struct PermittivitySample {
  double hertz;
  std::complex<double> value;
  double weight = 1;  ///< below 1 for a value that is interpolated

  /// What the errors of ε are relative to.
  double scale() const { return std::max(std::abs(value), 1.0); }
};

/// Whether a pole's Q is high enough to prolong a run that excites it.
inline bool rings(const Pole& pole) { return pole.resonance > 3 * pole.decay; }

/// A pole with the parameters that a case's keys use. Frequencies are in Hz.
struct FittedPole {
  enum class Kind { drude, lorentz, debye, modified_lorentz };

  Kind kind;
  double strength;   ///< for a Drude pole, (plasma frequency / `frequency`)²
  double frequency;  ///< for a Debye pole, 1 / (2π τ)
  double damping;
  /// A modified Lorentz pole adds  (strength f0² + j skew f0 f) / (f0² - f² + j f damping).
  double skew = 0;
  /// The pole's α and β in the fit's spectral factor; see modified_lorentz.hpp.
  std::array<double, 2> factor{};

  /// The pole's contribution to the relative permittivity.
  std::complex<double> operator()(double hertz) const;
  double relaxation_time() const { return 1 / (two_pi * frequency); }
  Pole pole() const;
  friend void serialize(auto& archive, FittedPole& pole) {
    archive(pole.kind, pole.strength, pole.frequency, pole.damping, pole.skew, pole.factor);
  }
};

/// A fitted permittivity, which is passive by construction.
struct PoleFit {
  // A fit with larger errors than these is refused.
  static constexpr double most_loss_error = 0.1, most_typical_error = 0.05, most_error = 0.15;

  Band band;
  double permittivity;  ///< ε∞, the value far above all poles
  std::vector<FittedPole> poles;
  /// The largest and the RMS relative error: of ε at the samples of full weight, or of a loss tangent.
  double largest_error = 0, typical_error = 0;
  /// The largest relative error of Im ε; see `LossFloor`.
  double loss_error = 0;
  /// The frequencies at which `largest_error` and `loss_error` occur.
  double largest_error_hertz = 0, loss_error_hertz = 0;

  std::complex<double> operator()(double hertz) const;
  bool is_acceptable() const {
    return loss_error <= most_loss_error && typical_error <= most_typical_error &&
           largest_error <= most_error;
  }
  friend void serialize(auto& archive, PoleFit& fit) {
    archive(fit.band, fit.permittivity, fit.poles, fit.largest_error, fit.typical_error, fit.loss_error,
            fit.largest_error_hertz, fit.loss_error_hertz);
  }
};

/// A floor under the denominator of the loss's relative error. A passive medium cannot be exactly lossless
/// over only part of the spectrum, and no table resolves so small a loss.
class LossFloor {
 public:
  explicit LossFloor(const std::vector<PermittivitySample>& samples);

  double at(const PermittivitySample& sample) const { return tangent_ * sample.scale(); }

 private:
  double tangent_;
};

struct Thinning {
  std::size_t evenly, most;
  double allowed;  ///< the interpolation error below which no sample is added
};

/// Keeps evenly spread samples, and then adds those that linear interpolation misses by most.
std::vector<PermittivitySample> thinned(
    const std::vector<PermittivitySample>& samples, const Thinning& limits,
    const std::function<double(const PermittivitySample&, std::complex<double> miss)>& error_of);

/// Sets the fit's errors.
void compare(const std::vector<PermittivitySample>& samples, PoleFit& fit);

/// Fits as few poles as match the samples, and none so fast that it would shorten the time step by much.
PoleFit fit_poles(std::vector<PermittivitySample> samples, const Band& band);

/// Fits Debye poles with a constant loss tangent over the band. `permittivity` is Re ε at the band's centre.
PoleFit fit_loss_tangent(double permittivity, double tangent, const Band& band);

}  // namespace curlew::signal
