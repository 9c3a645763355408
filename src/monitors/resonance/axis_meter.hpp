#pragma once

#include "dg/access/phasor_field.hpp"
#include "dg/space/model_symmetry.hpp"
#include "mesh/search/locate.hpp"

namespace curlew::monitors {

struct BeamAxis {
  Point from, to;  ///< in metres
  Origin origin;
  double beta = 1;
  double active_length = norm(to - from);
};

/// What a particle gains along the axis, in volts, with the phase referred to the axis's middle.
struct AxisFigures {
  Complex voltage = NAN;
  double kick = NAN;      ///< |∫ (E + v × B) exp(jωs/v) ds|, of the part across the axis
  double flatness = NAN;  ///< the lowest crest of |E| along the axis over the highest
};

/// Integrates modes' fields along a beam axis, which may run through the mirror images of the mesh. All ranks
/// must make each call.
class AxisMeter {
 public:
  /// Throws an InputError if the axis misses the mesh.
  AxisMeter(const dg::Discretisation& space, BeamAxis axis, const dg::ModelSymmetry& symmetry);

  /// The share of the axis that lies outside the mesh and its mirror images.
  double share_outside() const { return share_outside_; }
  AxisFigures operator()(const dg::PhasorField& field, double hertz) const;

 private:
  /// The middle of one of the axis's equal pieces, mirrored into this rank's part.
  struct Piece {
    int number;
    mesh::LocalElement element;
    dg::Resampler resampler;
    Folding folding;
  };

  const dg::Discretisation& space_;
  BeamAxis axis_;
  std::vector<Point> forbidden_;  // directions in which the force is only the error of the mesh
  std::vector<Piece> pieces_;
  double share_outside_ = 0;
};

}  // namespace curlew::monitors
