#pragma once

#include <vector>

#include "core/bounds.hpp"
#include "core/complex.hpp"
#include "core/constants.hpp"
#include "core/error.hpp"

namespace curlew::em {

/// A bunch's line density λ(s), which integrates to 1. The distance s lies behind its centre, in metres.
class BunchProfile {
 public:
  static BunchProfile gaussian(double rms);
  /// Linear between the ascending places, in any normalisation, and zero beyond them. It is smoothed over
  /// about an eighth of the shortest wavelength that matters.
  static BunchProfile tabulated(std::vector<double> places, std::vector<double> densities);

  double rms() const { return rms_; }
  /// The wave number beyond which the spectrum stays under e⁻², and which the mesh has to resolve.
  double top() const { return top_; }
  /// Beyond these the density is negligible. The first is negative.
  double head() const { return head_; }
  double tail() const { return tail_; }

  /// ∫ λ exp(-jks) ds. It is negligible beyond 4 `top`.
  Complex spectrum(double k) const;

  bool operator==(const BunchProfile&) const = default;

 private:
  Complex of_the_table(double k) const;

  double rms_ = 0, top_ = 0, head_ = 0, tail_ = 0;
  std::vector<double> places_, densities_;
};

/// A rigid line charge that moves along +z.
struct BunchSettings {
  BunchProfile profile;
  double charge;  ///< in coulombs
  double beta;
  Point offset;  ///< with z = 0
  double reach;  ///< the furthest s at which its wake is wanted
  bool may_take_a_window;
  Origin origin;

  double speed() const { return beta * si::c0; }
  double hertz_of(double k) const { return k * speed() / two_pi; }
  bool takes_a_window(const Bounds& mesh) const {
    return may_take_a_window && beta == 1 && mesh.max.z - mesh.min.z > 2 * (reach - profile.head());
  }
};

}  // namespace curlew::em
