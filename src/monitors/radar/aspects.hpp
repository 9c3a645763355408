#pragma once

#include <cmath>
#include <vector>

#include "core/constants.hpp"
#include "core/vec3.hpp"

namespace curlew::monitors {

/// The plane wave that a distant radar sends, and by reciprocity the one that it receives.
struct RadarWave {
  Point outward;       ///< towards the radar
  Point polarization;  ///< of E
};

/// The radar's directions: each θ with each φ, which runs fastest. Each has two waves: v, with E along θ, and
/// then h, with E along φ.
struct Aspects {
  std::vector<double> theta, phi;  ///< in radians

  int size() const { return static_cast<int>(theta.size() * phi.size()); }
  double theta_of(int aspect) const { return theta[aspect / phi.size()]; }
  double phi_of(int aspect) const { return phi[aspect % phi.size()]; }

  RadarWave wave(int number) const {
    const double down = theta_of(number / 2), around = phi_of(number / 2);
    const Point outward{std::sin(down) * std::cos(around), std::sin(down) * std::sin(around), std::cos(down)};
    const Point along_phi{-std::sin(around), std::cos(around), 0};
    return {outward, number % 2 == 0 ? cross(along_phi, outward) : along_phi};
  }
};

/// Rounded, so that an angle that was given in degrees comes back as it was typed.
inline double in_degrees(double radians) { return std::round(radians * 360e10 / two_pi) / 1e10; }

}  // namespace curlew::monitors
