#pragma once

#include "core/tetrahedron.hpp"
#include "physics/bernstein.hpp"
#include "physics/track_ends.hpp"

namespace curlew {

enum class Fate : std::uint8_t { flying, leaving, ended };

/// A particle in a mesh. Its place is in its element's own coordinates, which two elements share exactly on a
/// face. So no search finds it again, no periodic shift is rounded, and no charge is lost between them.
struct alignas(16) MeshParticle {
  Point place;  ///< r, s and t
  Vec3<double> momentum;
  double weight;
  double path, time;  ///< in metres
  std::int64_t id;
  std::int32_t element;
  float wanted;       ///< its next sub-step, as the error allows; 0 if that is not known
  SwimStatus status;  ///< once it has ended
  std::uint8_t kind;
  Fate fate;
  std::uint8_t face;  ///< that it leaves or has ended by
  bool has_crossed;   ///< since the last sort
};

struct ParticleKind {
  double charge, mass;
  bool drives;  ///< the field
};

enum class Passing : std::uint8_t { into_element, through_gate, to_other_rank, absorbed, reflected };

/// Where a particle comes out of a periodic face, or arrives from another rank.
struct Gate {
  std::int32_t element;
  std::uint8_t face;
  std::uint8_t corners[3];  ///< of that face, for each of the face that it came by
};

template <class T>
struct alignas(16) ParticleElement {
  Mat3<T> gradients;  ///< of r, s and t on the straight twin
  Passing passings[faces_per_element];
  std::int32_t beyond[faces_per_element];  ///< 4 × the element + its face, or the gate, or the shared face
  std::int32_t curved;                     ///< its place among the shapes, or -1
  std::int32_t material;
  Point origin;
  Mat3<double> edges;  ///< from corner 0, as columns
};

/// The weights of the corners of the face that a place lies in.
CURLEW_HOST_DEVICE Point weights_on(int face, const Point& place) {
  const double first = 1 - place.x - place.y - place.z;
  return {face == 0 ? place.x : first, face <= 1 ? place.y : place.x, face <= 2 ? place.z : place.y};
}

CURLEW_HOST_DEVICE Point place_on(int face, const Point& weights) {
  return face == 0   ? weights
         : face == 1 ? Point{0, weights.y, weights.z}
         : face == 2 ? Point{weights.y, 0, weights.z}
                     : Point{weights.y, weights.z, 0};
}

/// Moves a particle from the face `particle.face` to the gate's.
CURLEW_HOST_DEVICE void pass(const Gate& gate, MeshParticle& particle) {
  const Point old = weights_on(particle.face, particle.place);
  const auto weight = [&](std::uint8_t corner) {
    return gate.corners[0] == corner ? old.x : gate.corners[1] == corner ? old.y : old.z;
  };
  particle.place = place_on(gate.face, {weight(0), weight(1), weight(2)});
  particle.element = gate.element;
  particle.has_crossed = true;
}

}  // namespace curlew
