#pragma once

#include <optional>
#include <vector>

#include "core/log.hpp"
#include "mesh/locate.hpp"
#include "monitors/mode_shapes.hpp"
#include "monitors/model_symmetry.hpp"

namespace curlew {

struct BeamAxis {
  Point from, to;  ///< in metres
  Origin origin;
};

/// Of the whole model, in a mode that holds 1 J. Powers are means, and fields are peaks in time. All is in
/// SI.
struct ModeFigures {
  double wall_power = NAN, medium_power = NAN;
  double peak_e = NAN, peak_h = NAN;  ///< on metal
  double voltage = NAN;  ///< that a particle at the speed of light gains along the axis, at the best phase
};

/// Integrates modes' fields. All ranks must make each call.
class ModeMeter {
 public:
  /// Throws an InputError if the axis misses the mesh.
  ModeMeter(const Discretisation& space, std::optional<BeamAxis> axis, ModelSymmetry symmetry);

  const ModelSymmetry& symmetry() const { return symmetry_; }

  /// The share of the axis that lies outside the mesh and its mirror images.
  double share_outside() const { return share_outside_; }

  /// Scales the mode to 1 J, with its E at its peak at the time 0, and pointing along the axis. Nothing, if
  /// its electric and magnetic energies differ as no resonance's do.
  std::optional<ModeFigures> normalise(ModeField& field, double hertz) const;

 private:
  struct VolumeSums;
  VolumeSums sum_over_volume(const ModeField& field, double hertz) const;
  void sum_over_walls(const ModeField& field, double hertz, ModeFigures& figures) const;
  /// With its phase at the middle of the axis.
  std::complex<double> voltage_of(const ModeField& field, double hertz) const;

  const Discretisation& space_;
  std::optional<BeamAxis> axis_;
  ModelSymmetry symmetry_;
  std::vector<Locator::Found> on_axis_;  // the middles of its equal pieces, mirrored into the mesh
  std::vector<Point> pieces_;            // by which E there is multiplied
  double share_outside_ = 0;
};

}  // namespace curlew
