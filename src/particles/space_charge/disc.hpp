// The shape of a macroparticle of finite size.
#pragma once

#include "particles/space_charge/bunch_shape.hpp"

namespace curlew::particles {

/// Its density is (1 - r²)³, with r in radii. A sharpened one has the factor 1 - 3 r² too, which cancels the
/// second moment. A smooth field then acts on it as on a point, but it must be larger to suit the same mesh.
struct Disc {
  struct Satellite {
    Point offset;
    double share;
  };

  /// Four satellites in a ring keep the centre, and average a harmonic field exactly up to its third
  /// derivatives.
  static constexpr int ring_size = 4;

  /// Takes as much of the `wanted` radius as clears the walls, or throws if that is too little. It is
  /// collective.
  Disc(double wanted, const BunchShape& bunch, const ParticleSettings& set, const dg::Discretisation& space);

  /// Successive clouds continue one low-discrepancy sequence, and so are quiet together.
  std::vector<Satellite> satellites_of(std::int64_t cloud) const;

  double radius;
  bool is_sharpened = false;
  int rings = 0;
  std::array<Point, 3> axes;
};

}  // namespace curlew::particles
