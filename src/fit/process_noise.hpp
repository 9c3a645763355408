// What scattering and straggling along one step add to the covariance of a track's parameters.
#pragma once

#include "fit/transport.hpp"
#include "particles/matter/medium.hpp"

namespace curlew::fit {

/// The variances along one metre.
template <class T>
struct KickVariances {
  T angle;     ///< in each plane
  T momentum;  ///< relative

  /// `depth` is that of the logarithm in Highland's formula.
  CURLEW_HOST_DEVICE static KickVariances in(const particles::Medium<T>& medium, T depth, T momentum,
                                             T mass) {
    const T energy_over_square = std::sqrt(momentum * momentum + mass * mass) / (momentum * momentum);
    const T angle = static_cast<T>(particles::highland_energy) * energy_over_square;
    const T factor = particles::highland_factor(depth);
    KickVariances own{factor * factor * medium.per_radiation_length * angle * angle, 0};
    if (medium.straggles) {
      const auto collisions =
          particles::CloseCollisions<T>::in(medium.loss.material.strength, momentum, 1, mass);
      own.momentum = collisions.variance_below(collisions.largest) * energy_over_square * energy_over_square;
    }
    // By Bethe and Heitler, the variance of the share that an electron radiates grows by 2 - ln 3 / ln 2.
    if (particles::is_electron_or_positron(mass)) own.momentum += T{0.415} * medium.per_radiation_length;
    return own;
  }
};

/// The change of the parameters that amounts to a unit change of each local coordinate: two offsets across
/// the track, the two angles that go with them, and the relative momentum.
template <class T>
struct InverseJacobian {
  Five<T> by[fit_parameters] = {};

  CURLEW_HOST_DEVICE InverseJacobian(const Variation<T> (&variations)[fit_parameters],
                                     const Vec3<T>& momentum, const particles::Kinematics<T>& rate) {
    const T inverse_size = kernels::inverse_sqrt(dot(momentum, momentum));
    const Vec3<T> along = inverse_size * momentum;
    const Vec3<T> first = unit_across(along), second = cross(along, first);
    // Gram-Schmidt on the Jacobian's columns needs no pivots, which would take them out of the registers.
    Five<T> columns[fit_parameters], sources[fit_parameters] = {};
    for_each_parameter([&](int j) {
      const Vec3<T>& offset = variations[j].position;
      const Vec3<T> turn =
          inverse_size * (variations[j].momentum - dot(along, offset) / rate.path * rate.momentum);
      columns[j] = {
          {dot(first, offset), dot(second, offset), dot(first, turn), dot(second, turn), dot(along, turn)}};
      sources[j].at[j] = 1;
      for_each_parameter([&](int i) {
        if (i >= j) return;
        const T overlap = columns[i].dot(columns[j]);
        columns[j].add(-overlap, columns[i]);
        sources[j].add(-overlap, sources[i]);
      });
      const T scale = kernels::inverse_sqrt(columns[j].dot(columns[j]));
      columns[j] = columns[j].times(scale);
      sources[j] = sources[j].times(scale);
      for_each_parameter([&](int local) { by[local].add(columns[j].at[local], sources[j]); });
    });
  }

  /// Adds the noise of a straight stretch that ends here. `path` is negative if it was walked backwards.
  CURLEW_HOST_DEVICE void add_noise(const KickVariances<T>& kicks, T path, FitMatrix& noise) const {
    const T length = std::abs(path);
    CURLEW_UNROLL
    for (int plane = 0; plane < 2; ++plane) {
      Five<T> at_the_middle = by[2 + plane];
      at_the_middle.add(path / 2, by[plane]);
      noise.add_square(length * kicks.angle, at_the_middle);
      noise.add_square(length * kicks.angle * (path * path / 12), by[plane]);
    }
    noise.add_square(length * kicks.momentum, by[4]);
  }
};

}  // namespace curlew::fit
