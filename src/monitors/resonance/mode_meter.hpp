#pragma once

#include <optional>
#include <vector>

#include "dg/space/model_symmetry.hpp"
#include "dg/space/sheet_rims.hpp"
#include "mesh/search/locate.hpp"
#include "monitors/resonance/mode_shapes.hpp"

namespace curlew::monitors {

struct BeamAxis {
  Point from, to;  ///< in metres
  Origin origin;
};

/// The whole model's figures for a mode that stores 1 J, in SI. Powers are time averages, fields are peaks.
struct ModeFigures {
  double wall_power = NAN, medium_power = NAN;
  double peak_e = NAN, peak_h = NAN;  ///< on metal
  double voltage = NAN;  ///< the accelerating voltage along the axis, at v = c and the best phase
};

/// Integrates modes' fields. All ranks must make each call.
class ModeMeter {
 public:
  /// Throws an InputError if the axis misses the mesh.
  ModeMeter(const dg::Discretisation& space, std::optional<BeamAxis> axis, dg::ModelSymmetry symmetry);

  const dg::ModelSymmetry& symmetry() const { return symmetry_; }

  /// The share of the axis that lies outside the mesh and its mirror images.
  double share_outside() const { return share_outside_; }

  /// Scales the mode to 1 J, with E at its peak at t = 0 and pointing along the axis. Returns nothing if the
  /// electric and magnetic energies differ too much for a resonance.
  std::optional<ModeFigures> normalise(ModeField& field, double hertz) const;

 private:
  struct VolumeSums;
  VolumeSums sum_over_volume(const ModeField& field, double hertz) const;
  void sum_over_walls(const ModeField& field, double hertz, ModeFigures& figures) const;
  /// The complex voltage, with its phase referred to the middle of the axis.
  std::complex<double> voltage_of(const ModeField& field, double hertz) const;

  const dg::Discretisation& space_;
  std::optional<BeamAxis> axis_;
  dg::ModelSymmetry symmetry_;
  dg::SheetRims rims_;
  std::vector<mesh::Locator::Found> on_axis_;  // the midpoints of its equal pieces, mirrored into the mesh
  std::vector<Point> pieces_;                  // each piece's vector dl, for E · dl
  double share_outside_ = 0;
};

}  // namespace curlew::monitors
