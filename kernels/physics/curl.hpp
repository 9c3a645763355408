// The volume part of  ε dE/dt = curl H,  μ dH/dt = -curl E.
//
// In covariant components the curl holds no geometry, and takes six matrix products instead of nine:
//   reference curl[a] = D[b] source[c] - D[c] source[b],   with a, b, c cyclic over r, s, t.
#pragma once

#include "physics/operator_view.hpp"

namespace curlew::kernels {

/// What the curl acts on, in covariant components: H for the rate of E, and -E for the rate of H.
template <class T>
CURLEW_HOST_DEVICE EH<T> curl_sources(const Edges<T>& edges, const EH<T>& q) {
  return {{dot(edges.r, q.H), dot(edges.s, q.H), dot(edges.t, q.H)},
          {-dot(edges.r, q.E), -dot(edges.s, q.E), -dot(edges.t, q.E)}};
}

/// Transforms a curl from reference to Cartesian components.
template <class T>
class CurlToCartesian {
 public:
  CURLEW_HOST_DEVICE explicit CurlToCartesian(const Edges<T>& edges) {
    const T inverse_jacobian = 1 / edges.jacobian();
    r_ = inverse_jacobian * edges.r;
    s_ = inverse_jacobian * edges.s;
    t_ = inverse_jacobian * edges.t;
  }

  CURLEW_HOST_DEVICE EH<T> operator()(const EH<T>& curl) const { return {combine(curl.E), combine(curl.H)}; }

 private:
  CURLEW_HOST_DEVICE Vec3<T> combine(const Vec3<T>& v) const { return v.x * r_ + v.y * s_ + v.z * t_; }

  Vec3<T> r_, s_, t_;
};

/// Converts dD/dt and dB/dt to dE/dt and dH/dt.
template <class T>
CURLEW_HOST_DEVICE EH<T> rate_in(const Medium<T>& medium, const EH<T>& flux_density_rate) {
  return {medium.inverse_permittivity * flux_density_rate.E,
          medium.inverse_permeability * flux_density_rate.H};
}

}  // namespace curlew::kernels
