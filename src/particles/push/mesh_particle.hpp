#pragma once

#include "core/tetrahedron.hpp"
#include "particles/tracking/track_ends.hpp"

namespace curlew::particles {

enum class Fate : std::uint8_t { flying, leaving, ended };

/// A macroparticle. Its position is in its element's reference coordinates, which neighbours share exactly on
/// a face. So it needs no point location, no periodic shift is rounded, and no charge is lost at a face.
struct alignas(16) MeshParticle {
  Point place;  ///< r, s and t
  Vec3<double> momentum;
  double weight;
  double path, time;  ///< the path length and c t, in metres
  std::int64_t id;
  std::int32_t element;
  float wanted;       ///< the next sub-step that the error control allows, or 0 if unknown
  SwimStatus status;  ///< valid once it has ended
  std::uint8_t kind;
  Fate fate;
  std::uint8_t face;  ///< the face through which it leaves, or on which it ended
  bool has_crossed;   ///< whether it has changed element since the last sort
};

/// The slots of a container, as the device counts them when it migrates the particles itself.
struct SlotCounts {
  int used;    ///< the slots from here on hold nothing
  int vacant;  ///< those before it that leavers have freed
};

/// A macroparticle of finite size is a rigid cloud. Its satellites carry the charge, and the results show its
/// centre. A remnant carries on the charge of a particle that [swim] has ended.
enum class Role : std::uint8_t { point, centre, satellite, remnant };

/// The others only carry charge. No result has them, and only a wall ends them.
CURLEW_HOST_DEVICE bool is_shown(Role role) { return role == Role::point || role == Role::centre; }

struct ParticleKind {
  double charge, mass;
  bool drives;  ///< whether its current drives the field
  Role role;
  float level;  ///< the factor on the RF field that it feels
};

enum class Passing : std::uint8_t { into_element, periodic, to_other_rank, absorbed, reflected };

/// Maps a face onto its periodic partner. It also places a particle that arrives from another rank.
struct PeriodicMap {
  std::int32_t element;
  std::uint8_t face;
  std::uint8_t corners[3];  ///< this face's corner for each corner of the face that was left
};

template <class T>
struct alignas(16) ParticleElement {
  Mat3<T> gradients;  ///< of r, s and t on the affine element
  Passing passings[faces_per_element];
  std::int32_t neighbours[faces_per_element];  ///< 4 × element + face, a periodic map, or a shared face
  std::int32_t curved;                         ///< its index among the curved shapes, or -1
  std::int32_t material;
  Point origin;
  Mat3<double> edges;  ///< from corner 0, as columns
};

/// The barycentric coordinates of a point with the reference coordinates r, s and t.
inline Barycentric weights_of(const Point& place) {
  return {1 - place.x - place.y - place.z, place.x, place.y, place.z};
}

/// The barycentric coordinates, within a face, of a point on that face.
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

/// Moves a particle from `particle.face` to the face that the map leads to.
CURLEW_HOST_DEVICE void pass(const PeriodicMap& map, MeshParticle& particle) {
  const Point old = weights_on(particle.face, particle.place);
  const auto weight = [&](std::uint8_t corner) {
    return map.corners[0] == corner ? old.x : map.corners[1] == corner ? old.y : old.z;
  };
  particle.place = place_on(map.face, {weight(0), weight(1), weight(2)});
  particle.element = map.element;
  particle.has_crossed = true;
}

}  // namespace curlew::particles
