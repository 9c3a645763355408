// Cuts a beam in flight into slices, and estimates the force that each exerts on itself.
#pragma once

#include "core/mirror_plane.hpp"
#include "particles/space_charge/bunch_shape.hpp"

namespace curlew::particles {

/// One of the particles that stand for a beam.
struct BeamSample {
  Point position, momentum;
  double weight, path;
  Corners element;

  friend void serialize(auto& archive, BeamSample& own) {
    archive(own.position, own.momentum, own.weight, own.path, own.element);
  }
};

/// A slice along one of its axes. The whole beam is one more slice, along its way. Lengths are in metres,
/// momenta in eV, and forces in eV/m.
struct BeamSlice {
  int axis;
  double weight;  ///< of its particles within the mesh
  double path, momentum;
  double sigma, element_size;
  double force;      ///< that widens it
  double cancelled;  ///< the part of E's force that B cancels, as far as an error in either counts
  Point position;

  friend void serialize(auto& archive, BeamSlice& own) {
    archive(own.axis, own.weight, own.path, own.momentum, own.sigma, own.element_size, own.force,
            own.cancelled, own.position);
  }
};

/// The rms size at which a mesh misses half of the force, in its finest details.
inline constexpr double half_resolved = 0.38;

/// There are none for particles without a common direction, or along an axis on which they span the mesh.
std::vector<BeamSlice> slices_of(std::vector<BeamSample> beam, const Species& species, Bounds bounds,
                                 std::span<const MirrorPlane> mirrors, int order);

}  // namespace curlew::particles
