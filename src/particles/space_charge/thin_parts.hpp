// Finds what a beam's rms sizes hide: the wall of a hollow beam, or one thin beam among several.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "mesh/search/locate.hpp"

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

/// The rms size at which a mesh misses half of the force, in its finest details.
inline constexpr double half_resolved = 0.38;

/// The charge around one particle, seen across its flow. Lengths are in metres.
struct ThinPart {
  double thickness, breadth;  ///< its least and largest rms size
  double element_size;        ///< along the thickness
  double weight, length;      ///< of a piece along the flow
};

/// There is none where the charge is smooth on the mesh's scale, or has no common direction.
std::optional<ThinPart> thin_part_at(const BeamSample& probe, std::span<const BeamSample> beam, int order);

/// So many samples, each of which stands for an equal share of the weight, whatever their order.
std::vector<BeamSample> probes_of(std::span<const BeamSample> beam, std::size_t count);

/// The thickness that a quarter of the beam stays under, or infinity if less of it is thin.
double thickness_of(std::span<const BeamSample> beam, int order);

}  // namespace curlew::particles
