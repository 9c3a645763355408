#include "em/beam/bunch_settings.hpp"

#include <array>
#include <cmath>

namespace curlew::em {
namespace {

/// Over `top`, the wave number at which a table's spectrum is cut off.
constexpr double cutoff = 2.5;

}  // namespace

BunchProfile BunchProfile::gaussian(double rms) {
  constexpr double widths = 5.5;
  BunchProfile profile;
  profile.rms_ = rms;
  profile.top_ = 2 / rms;
  profile.head_ = -widths * rms;
  profile.tail_ = widths * rms;
  return profile;
}

BunchProfile BunchProfile::tabulated(std::vector<double> places, std::vector<double> densities) {
  // Simpson's rule is exact for these moments of a linear piece.
  std::array<double, 3> moments{};
  for (std::size_t i = 1; i < places.size(); ++i) {
    for (const double share : {0.0, 0.5, 1.0}) {
      const double s = std::lerp(places[i - 1], places[i], share) - places[0];
      const double charge = std::lerp(densities[i - 1], densities[i], share) * (places[i] - places[i - 1]) *
                            (share == 0.5 ? 4 : 1) / 6;
      moments = {moments[0] + charge, moments[1] + charge * s, moments[2] + charge * s * s};
    }
  }
  const double mean = moments[1] / moments[0], centre = places[0] + mean;
  for (double& place : places) place -= centre;
  for (double& density : densities) density /= moments[0];

  BunchProfile profile;
  profile.rms_ = std::sqrt(moments[2] / moments[0] - mean * mean);
  profile.places_ = std::move(places);
  profile.densities_ = std::move(densities);
  profile.top_ = 2 / profile.rms_;
  constexpr int samples = 500;
  for (int i = 1; i <= samples; ++i) {
    const double k = (2 + 0.1 * i) / profile.rms_;
    if (std::abs(profile.of_the_table(k)) > std::exp(-2.0)) profile.top_ = k;
  }
  const double ringing = 25 / (cutoff * profile.top_);
  profile.head_ = profile.places_.front() - ringing;
  profile.tail_ = profile.places_.back() + ringing;
  return profile;
}

Complex BunchProfile::of_the_table(double k) const {
  Complex sum = 0;
  for (std::size_t i = 1; i < places_.size(); ++i) {
    const double half = (places_[i] - places_[i - 1]) / 2, x = std::abs(k) * half;
    const Complex piece((densities_[i] + densities_[i - 1]) * std::sph_bessel(0, x),
                        -std::copysign(1.0, k) * (densities_[i] - densities_[i - 1]) * std::sph_bessel(1, x));
    sum += half * piece * std::polar(1.0, -k * (places_[i] - half));
  }
  return sum;
}

Complex BunchProfile::spectrum(double k) const {
  if (places_.empty()) return std::exp(-k * k * rms_ * rms_ / 2);
  return of_the_table(k) * std::exp(-std::pow(k / (cutoff * top_), 6));
}

}  // namespace curlew::em
