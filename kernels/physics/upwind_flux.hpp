// The upwind flux between two media. With Z the impedance inside, Z+ the one outside, n the outward
// normal, and jumps taken as outside minus inside:
//   flux for E = n × (Z+ [H] - n × [E]) / (Z + Z+),     flux for H = -Z n × flux for E.
// The outer medium enters through one number, `outside_share` = Z+ / (Z + Z+).
// The CPU's main kernel uses other components: see flux_along_face.hpp.
#pragma once

#include "physics/inverse_sqrt.hpp"
#include "physics/operator_view.hpp"

namespace curlew::kernels {

constexpr double outside_share(double impedance_inside, double impedance_outside) {
  return impedance_outside / (impedance_inside + impedance_outside);
}

/// A simple wall acts as an outer medium with zero fields, so `outside_share` alone defines it.
struct WallShare {
  static constexpr double pec = 0;          ///< no impedance
  static constexpr double pmc = 1;          ///< infinite impedance
  static constexpr double absorbing = 0.5;  ///< matched to the inside: the Silver-Müller condition
};

/// The flux through one face, divided by the element's height above it, as the lift expects.
template <class T>
class UpwindFlux {
 public:
  UpwindFlux() = default;

  CURLEW_HOST_DEVICE UpwindFlux(const Edges<T>& edges, int face, const Medium<T>& medium, T outside_share)
      : normal_((-1 / edges.jacobian()) * edges.scaled_gradient(face)), h_weight_(outside_share) {
    const T height_over_speed =
        inverse_sqrt(dot(normal_, normal_) * medium.inverse_permittivity * medium.inverse_permeability);
    e_weight_ = (1 - outside_share) * medium.inverse_permeability * height_over_speed;
    e_to_h_ = -medium.inverse_permittivity * height_over_speed;
  }

  CURLEW_HOST_DEVICE EH<T> operator()(const EH<T>& inside, const EH<T>& outside) const {
    const EH<T> jump = outside - inside;
    const Vec3<T> for_e = cross(normal_, h_weight_ * jump.H - e_weight_ * cross(normal_, jump.E));
    return {for_e, e_to_h_ * cross(normal_, for_e)};
  }

  /// The upwind (Riemann) state on the face. Only its tangential components are meaningful.
  CURLEW_HOST_DEVICE EH<T> state_on_face(const EH<T>& inside, const EH<T>& outside) const {
    const EH<T> flux = (*this)(inside, outside);
    const Vec3<T> inverse_normal = (1 / dot(normal_, normal_)) * normal_;
    return {inside.E + cross(inverse_normal, flux.H), inside.H - cross(inverse_normal, flux.E)};
  }

 private:
  Vec3<T> normal_;  // its length is 1 over the height
  T h_weight_, e_weight_, e_to_h_;
};

}  // namespace curlew::kernels
