// Cuts a beam in flight into slices, and estimates the force that each exerts on itself.
#pragma once

#include "core/mirror_plane.hpp"
#include "particles/space_charge/bunch_shape.hpp"
#include "particles/space_charge/thin_parts.hpp"

namespace curlew::particles {

/// A slice along one of its axes. The whole beam is one more slice, along its way. Lengths are in metres,
/// momenta in eV, and forces in eV/m.
struct BeamSlice {
  /// After the three axes comes the thickness of the charge around single particles.
  static constexpr int along_its_way = 2, through_a_part = 3;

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

/// Particles without a common direction have only parts, and an axis on which they span the mesh has none.
std::vector<BeamSlice> slices_of(std::vector<BeamSample> beam, const Species& species, Bounds bounds,
                                 std::span<const MirrorPlane> mirrors, int order);

}  // namespace curlew::particles
