#pragma once

#include <numeric>

#include "em/ports/port.hpp"
#include "monitors/resonance/axis_meter.hpp"
#include "monitors/resonance/wall_meter.hpp"

namespace curlew::monitors {

/// The whole model's figures for a mode that stores 1 J, in SI. Powers are time averages, fields are peaks.
struct ModeFigures {
  WallFigures walls;
  double medium_power = NAN;  ///< with that of lumped parts
  double radiated_power = NAN;
  std::vector<double> port_powers;
  AxisFigures axis;
  Point group_velocity{NAN, NAN, NAN};
  bool is_balanced = false;  ///< whether its electric and magnetic energies are as alike as a resonance's
  double share_in_pml = 0;   ///< of its fields' energy

  double external_power() const {
    return std::accumulate(port_powers.begin(), port_powers.end(), radiated_power);
  }
  double total_power() const { return walls.power + medium_power + external_power(); }
};

/// Integrates modes' fields. All ranks must make each call.
class ModeMeter {
 public:
  /// `ports` has the lumped parts too, and must outlive it.
  ModeMeter(const dg::Discretisation& space, const std::optional<BeamAxis>& axis, dg::ModelSymmetry symmetry,
            const std::vector<em::Port>& ports);

  const dg::ModelSymmetry& symmetry() const { return symmetry_; }
  /// The share of the axis that lies outside the mesh and its mirror images.
  double share_outside() const { return axis_ ? axis_->share_outside() : 0; }

  /// Scales the mode to 1 J, with E at its peak at t = 0 and pointing along the axis.
  ModeFigures normalise(dg::PhasorField& field, double hertz) const;

 private:
  struct VolumeSums;
  VolumeSums sum_over_volume(const dg::PhasorField& field, double hertz) const;

  const dg::Discretisation& space_;
  dg::ModelSymmetry symmetry_;
  std::optional<AxisMeter> axis_;
  dg::SheetRims rims_;
  const std::vector<em::Port>& ports_;
};

}  // namespace curlew::monitors
