#pragma once

#include "particles/push/mesh_particle.hpp"

namespace curlew::particles {

/// The field gather during one step of the solver. The general variant also handles curved elements,
/// anisotropic media and non-uniform applied fields.
template <class T, bool is_general>
struct ParticleFields {
  const ParticleElement<T>* elements;
  const kernels::FourVectors<T>* series;  ///< E and c B after even steps, and after odd ones
  int order, terms;
  double from, until;  ///< the step's ends, as c t
  bool ends_odd;
  EB<T> uniform;  ///< E and c B

  const kernels::FourVectors<T>* shapes;
  int shape_order, shape_terms;
  const Mat3<T>* permeabilities;  ///< of each material, over its mean; null if all are isotropic
  GeneralField<T> applied;        ///< `applied.sum` may be null
  T level = 1;                    ///< the factor on the solver's field

  CURLEW_HOST_DEVICE bool is_curved(const ParticleElement<T>& element) const {
    return is_general && element.curved >= 0;
  }

  CURLEW_HOST_DEVICE Mat3<T> gradients(const ParticleElement<T>& element, const Vec3<T>& place) const {
    return is_curved(element) ? frame(element, place).gradients : element.gradients;
  }

  /// The gradient of the barycentric coordinate that vanishes on this face.
  CURLEW_HOST_DEVICE Point inward_at(int face, const ParticleElement<T>& element, const Point& place) const {
    const Mat3<T> g = gradients(element, convert<T>(place));
    return convert<double>(face == 0 ? -(g.x + g.y + g.z) : face == 1 ? g.x : face == 2 ? g.y : g.z);
  }

  CURLEW_HOST_DEVICE Point position(const ParticleElement<T>& element, const Point& place) const {
    if (!is_curved(element)) return element.origin + element.edges * place;
    // The rounding error of the coordinates is added back, so that even a tiny move changes the position.
    const Vec3<T> rounded = convert<T>(place);
    return element.origin + convert<double>(frame(element, rounded).offset) +
           element.edges * (place - convert<double>(rounded));
  }

  /// E and c B at an offset `by` from the particle in reference coordinates, and `later` in c t. The solver's
  /// fields are interpolated linearly between the ends of the step.
  CURLEW_HOST_DEVICE EB<T> operator()(const MeshParticle& particle, const Vec3<T>& by, T later) {
    const Vec3<T> place = convert<T>(particle.place) + by;
    const EB<T> own = (*this)(particle.element, place, static_cast<T>(particle.time - from) + later);
    if (!is_general || applied.sum == nullptr) return own;
    const EB<T> more = applied(position(elements[particle.element], particle.place + convert<double>(by)),
                               particle.time + later);
    return {own.E + more.E, own.B + static_cast<T>(si::c0) * more.B};
  }

  /// E and c B at `elapsed` after the step's start, without the non-uniform applied fields.
  CURLEW_HOST_DEVICE EB<T> operator()(int index, const Vec3<T>& place, T elapsed) const {
    const kernels::FourVectors<T> both =
        kernels::sum_series(order, series + std::int64_t{index} * terms, place);
    const T share = elapsed * (1 / static_cast<T>(until - from));
    const T odd = ends_odd ? share : 1 - share;
    EB<T> own{both.at[0] + odd * (both.at[2] - both.at[0]), both.at[1] + odd * (both.at[3] - both.at[1])};
    if constexpr (is_general) own = completed({level * own.E, level * own.B}, elements[index], place);
    return {own.E + uniform.E, own.B + uniform.B};
  }

 private:
  CURLEW_HOST_DEVICE kernels::LocalFrame<T> frame(const ParticleElement<T>& element,
                                                  const Vec3<T>& place) const {
    return kernels::LocalFrame<T>::of(
        kernels::sum_series(shape_order, shapes + std::int64_t{element.curved} * shape_terms, place));
  }

  CURLEW_HOST_DEVICE EB<T> completed(EB<T> own, const ParticleElement<T>& element,
                                     const Vec3<T>& place) const {
    if (is_curved(element)) {
      const Mat3<T> from_affine = transposed(convert<T>(element.edges) * frame(element, place).gradients);
      own = {from_affine * own.E, from_affine * own.B};
    }
    if (permeabilities != nullptr) own.B = permeabilities[element.material] * own.B;
    return own;
  }
};

}  // namespace curlew::particles
