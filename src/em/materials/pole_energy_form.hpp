#pragma once

#include <vector>

#include "signal/pole.hpp"

namespace curlew::em {

/// The energy density stored in a medium's poles is  ε0 xᵀ P x / 2,  where x lists each pole's u, and its v
/// if it has one. It equals the heat that the poles would still dissipate if E were zero from now on.
struct PoleEnergyForm {
  int lone = 0, coupled = 0;
  std::vector<double> weights;  ///< P, as PoleEnergy takes it

  /// Poles that are coupled must come last.
  explicit PoleEnergyForm(const std::vector<signal::Pole>& poles);
};

}  // namespace curlew::em
