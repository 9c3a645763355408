// Planes of symmetry, by which a part of a model stands for the whole.
#pragma once

#include <span>

#include "core/mat3.hpp"

namespace curlew {

/// The points with  normal · x ≥ level.
struct HalfSpace {
  Point normal;  ///< of length 1
  double level;

  CURLEW_HOST_DEVICE double height_of(const Point& point) const { return dot(normal, point) - level; }
  CURLEW_HOST_DEVICE Point image_of(const Point& point) const {
    return point - 2 * height_of(point) * normal;
  }
};

struct MirrorPlane {
  HalfSpace kept;    ///< the side that the mesh is on
  bool is_electric;  ///< E is normal to it, as at a `pec` wall; otherwise E is tangential
};

/// A point of the whole model, reflected into the mesh.
struct Folding {
  Point point;
  bool is_image = false;
  Mat3<double> for_e = Mat3<double>::identity();  ///< maps the mesh's E to the E at the original point
  double handedness = 1;

  CURLEW_HOST_DEVICE Mat3<double> for_h() const { return handedness * for_e; }
};

/// The most copies that mirrors may make of a mesh. A 1° wedge with a mirror across its axis needs 720.
inline constexpr int most_mirror_images = 720;

CURLEW_HOST_DEVICE Folding fold(const Point& point, std::span<const MirrorPlane> mirrors) {
  Folding folding{point};
  bool has_moved = !mirrors.empty();
  for (int round = 0; has_moved && round < most_mirror_images; ++round) {
    has_moved = false;
    for (const MirrorPlane& mirror : mirrors) {
      if (!(mirror.kept.height_of(folding.point) < 0)) continue;
      const HalfSpace directions{mirror.kept.normal, 0};
      const Mat3<double>& old = folding.for_e;
      const Mat3<double> turned{directions.image_of(old.x), directions.image_of(old.y),
                                directions.image_of(old.z)};
      folding = {mirror.kept.image_of(folding.point), true, (mirror.is_electric ? -1.0 : 1.0) * turned,
                 -folding.handedness};
      has_moved = true;
    }
  }
  return folding;
}

}  // namespace curlew
