#include "em/boundaries/metal_layer.hpp"

#include "core/constants.hpp"

namespace curlew::em {

Complex MetalLayer::of_thick_metal(double hertz) const {
  return std::sqrt(Complex(0, two_pi * hertz * si::mu0 * permeability / conductivity));
}

// Hammerstad's factor on the resistance is 1 + (2/π) atan(1.4 (roughness / skin depth)²). This is its causal
// form, after Dmitriev-Zdorov, Simonovich and Kochikov.
Complex MetalLayer::added_by_roughness(double hertz) const {
  const Complex s(0, 0.7 * two_pi * hertz * si::mu0 * permeability * conductivity * roughness * roughness);
  const Complex root = std::sqrt(s);
  return of_thick_metal(hertz) * (2 / std::numbers::pi) *
         (std::log(1.0 + root) - std::log(1.0 + s) / 2.0 + std::atan(root));
}

Complex MetalLayer::of_one_side(double hertz) const {
  const Complex thick = of_thick_metal(hertz);
  return (thickness ? thick / std::tanh(thick * conductivity * *thickness) : thick) +
         added_by_roughness(hertz);
}

double MetalLayer::diffusion_rate() const {
  return std::pow(std::numbers::pi / thickness.value(), 2) / (si::mu0 * permeability * conductivity);
}

dg::SheetImpedance MetalLayer::of_sheet(double hertz, const std::optional<dg::RimFace>& rim) const {
  const Complex thick = of_thick_metal(hertz), rough = added_by_roughness(hertz);
  const Complex depth_factor = std::tanh(thick * conductivity * thickness.value() / 2.0);
  dg::SheetImpedance own{thick / depth_factor + rough, thick * depth_factor + rough};
  if (!rim) return own;

  // Metal with square edges has the loss that ends at Lewin and Vainshtein's stopping distance.
  const double stopping = *thickness / (2 * two_pi * std::exp(std::numbers::pi));
  const double resolved = std::max(rim->resolved(), stopping);
  // At low frequencies, the sheet's resistance spreads the current over this width.
  const Complex spread = 0.3 / Complex(0, two_pi * hertz * si::mu0 * conductivity * *thickness);
  own.even *= 1.0 + std::log((resolved + spread) / (stopping + spread)) / rim->own_logarithm();
  return own;
}

}  // namespace curlew::em
