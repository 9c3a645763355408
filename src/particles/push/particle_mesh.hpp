#pragma once

#include "device/buffer.hpp"
#include "dg/space/discretisation.hpp"
#include "monitors/time_grid.hpp"
#include "particles/push/particle_fields.hpp"

namespace curlew::particles {

/// The geometry and connectivity of a rank's elements in device memory, for tracking particles through them.
template <class T>
struct ParticleMesh {
  explicit ParticleMesh(const dg::Discretisation& space);

  /// The field gather for the step that ends at this instant, without applied fields.
  template <bool is_general>
  ParticleFields<T, is_general> fields(const kernels::FourVectors<T>* series, const dg::Discretisation& space,
                                       const monitors::TimeGrid& grid, std::int64_t instant) const {
    const int shape_order = space.part.outline.geometry_order;
    const double until = si::c0 * grid.time(instant);
    return {elements.data(),
            series,
            space.scheme.order,
            space.element.node_count(),
            instant > 0 ? si::c0 * grid.time(instant - 1) : -si::c0 * grid.step,
            until,
            instant % 2 == 1,
            {},
            shapes.data(),
            shape_order,
            element::nodes_per_element(shape_order),
            permeabilities.data(),
            {}};
  }

  device::Buffer<ParticleElement<T>> elements;
  device::Buffer<PeriodicMap> periodic_maps;
  device::Buffer<kernels::FourVectors<T>> shapes;
  device::Buffer<Mat3<T>> permeabilities;  ///< empty if all media are isotropic
};

}  // namespace curlew::particles
