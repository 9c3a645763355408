#pragma once

#include "core/complex.hpp"
#include "dg/space/boundary.hpp"

namespace curlew::em {

/// A good conductor, which may be thin or rough. All is in SI, and each impedance is causal.
struct MetalLayer {
  double conductivity, permeability;
  std::optional<double> thickness;
  double roughness;  ///< the root mean square height

  /// With no field behind it.
  Complex of_one_side(double hertz) const;

  // These two need a thickness.
  dg::SheetImpedance of_sheet(double hertz, const std::optional<dg::RimFace>& rim) const;
  /// The slowest rate at which a current spreads through the thickness.
  double diffusion_rate() const;

 private:
  Complex of_thick_metal(double hertz) const;
  Complex added_by_roughness(double hertz) const;
};

}  // namespace curlew::em
