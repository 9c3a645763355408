#pragma once

#include "dg/access/phasor_field.hpp"
#include "dg/space/sheet_rims.hpp"

namespace curlew::monitors {

/// A mode's figures on the mesh's own walls, in SI. Powers are time averages, and fields are peaks.
struct WallFigures {
  double power = NAN;
  double squared_current = NAN;  ///< ∫ |K|² dA over the lossy metal, or over all metal if none is lossy
  double peak_e = NAN, peak_h = NAN;  ///< on metal
};

/// All ranks must call these.
WallFigures measure_walls(const dg::PhasorField& field, double hertz, const dg::SheetRims& rims,
                          const dg::Discretisation& space);
/// The power that leaves through absorbing walls, and into the PML.
double radiated_power(const dg::PhasorField& field, const dg::Discretisation& space);

/// The current on this rank's metal, in numbers whose squares add up to ∫ |K|² dA. It does not communicate.
std::vector<Complex> wall_currents(const dg::PhasorField& field, const dg::Discretisation& space);

}  // namespace curlew::monitors
