// The coefficients of the stopping power, from what a case says of a material.
#pragma once

#include "particles/energy_loss.hpp"
#include "particles/settings.hpp"

namespace curlew::particles {

/// `radiation_length` gives electrons their radiative loss where the loss is a constant.
template <class T>
EnergyLoss<T> energy_loss_of(const LossSettings& settings, std::optional<double> radiation_length = {});

/// Refuses electrons and positrons whose bremsstrahlung matters, if a material gives no radiation length.
class RadiationGuard {
 public:
  /// The settings must outlive it.
  explicit RadiationGuard(const SwimSettings& settings);

  bool is_needed() const { return material_ != nullptr; }
  /// Throws an InputError if this momentum, in eV/c, is too high.
  void check(double momentum) const;

 private:
  const BetheSettings* material_ = nullptr;
  double highest_ = Bounds::infinity;
};

}  // namespace curlew::particles
