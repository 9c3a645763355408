// The upwind flux in the reference components that CurlToCartesian takes. The flux is tangential, so two
// components suffice, which saves a third of the lift. With Z, Z+, n and jumps as in upwind_flux.hpp:
//   flux for E = (Z+ n × [H] + [E] along the face) / (Z + Z+)
//   flux for H = (-Z n × [E] + Z Z+ [H] along the face) / (Z + Z+)
#pragma once

#include "physics/inverse_sqrt.hpp"
#include "physics/operator_view.hpp"

namespace curlew::kernels {

/// The two reference axes stored for each face. The third component is 0, but on face 0 all three sum to 0.
inline constexpr std::array<std::array<int, 2>, faces_per_element> axes_along_face{
    {{2, 1}, {1, 2}, {2, 0}, {0, 1}}};

template <class T>
class FluxAlongFace {
 public:
  struct Value {
    std::array<T, 2> E, H;
  };

  FluxAlongFace() = default;

  CURLEW_HOST_DEVICE FluxAlongFace(const Edges<T>& edges, int face, const Medium<T>& medium, T outside_share)
      : u_(side(edges, face, 0)), h_to_e_(outside_share), e_to_h_(outside_share - 1) {
    // The sides are orthogonalised, or a needle-shaped face's penalty would suffer cancellation.
    const Vec3<T> v = side(edges, face, 1);
    const T uu = dot(u_, u_);
    shear_ = dot(u_, v) / uu;
    w_ = v - shear_ * u_;
    const T ww = dot(w_, w_);

    const T size = inverse_sqrt(uu * ww * medium.inverse_permittivity * medium.inverse_permeability);
    const T scale = edges.jacobian() < 0 ? -size : size;
    const T for_e = (1 - outside_share) * medium.inverse_permeability * scale;
    const T for_h = outside_share * medium.inverse_permittivity * scale;
    penalty_ = {{for_e * ww, for_e * uu}, {for_h * ww, for_h * uu}};
  }

  CURLEW_HOST_DEVICE Value operator()(const EH<T>& inside, const EH<T>& outside) const {
    const EH<T> jump = outside - inside;
    const T e_u = dot(u_, jump.E), e_w = dot(w_, jump.E), h_u = dot(u_, jump.H), h_w = dot(w_, jump.H);
    return {in_sides(penalty_.E[0] * e_u + h_to_e_ * h_w, penalty_.E[1] * e_w - h_to_e_ * h_u),
            in_sides(penalty_.H[0] * h_u + e_to_h_ * e_w, penalty_.H[1] * h_w - e_to_h_ * e_u)};
  }

 private:
  /// The cross product of a face's two sides is its scaled gradient.
  CURLEW_HOST_DEVICE static Vec3<T> side(const Edges<T>& edges, int face, int which) {
    const int axis = axes_along_face[face][which];
    const Vec3<T>& edge = axis == 0 ? edges.r : axis == 1 ? edges.s : edges.t;
    return face == 0 ? edge - edges.r : edge;
  }

  CURLEW_HOST_DEVICE std::array<T, 2> in_sides(T of_u, T of_w) const { return {of_u - shear_ * of_w, of_w}; }

  Vec3<T> u_, w_;  // the first side, and the part of the second at right angles to it
  T shear_;
  T h_to_e_, e_to_h_;
  Value penalty_;
};

}  // namespace curlew::kernels
