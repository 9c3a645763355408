#pragma once

#include "particles/energy_loss.hpp"
#include "particles/settings.hpp"

namespace curlew::particles {

template <class T>
EnergyLoss<T> energy_loss_of(const SwimSettings& settings);

/// The momentum, in eV/c, above which an electron's or a positron's bremsstrahlung matters in a material that
/// gives no radiation length. It is infinite for any other energy loss.
double highest_electron_momentum(const SwimSettings& settings);

/// Throws the InputError for an electron or a positron above `highest_electron_momentum`.
[[noreturn]] void refuse_a_radiating_electron(const SwimSettings& settings, double momentum);

}  // namespace curlew::particles
