#pragma once

#include "device/buffer.hpp"
#include "maxwell/discretisation.hpp"
#include "monitors/time_grid.hpp"
#include "physics/particle_fields.hpp"

namespace curlew {

/// The geometry and connectivity of a rank's elements in device memory, for tracking particles through them.
template <class T>
struct ParticleMesh {
  explicit ParticleMesh(const Discretisation& space);

  /// The field gather for the step that ends at this instant, without applied fields.
  template <bool is_general>
  ParticleFields<T, is_general> fields(const FourVectors<T>* series, const Discretisation& space,
                                       const TimeGrid& grid, std::int64_t instant) const {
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
            nodes_per_element(shape_order),
            permeabilities.data(),
            {}};
  }

  Buffer<ParticleElement<T>> elements;
  Buffer<PeriodicMap> periodic_maps;
  Buffer<FourVectors<T>> shapes;
  Buffer<Mat3<T>> permeabilities;  ///< empty if all media are isotropic
};

}  // namespace curlew
