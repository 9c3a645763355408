#pragma once

#include <vector>

#include "device/launch.hpp"
#include "dg/space/discretisation.hpp"
#include "em/materials/pole_energy.hpp"

namespace curlew::em {

/// The energy density stored in a medium's poles is  ε0 xᵀ P x / 2,  where x lists each pole's u, and its v
/// if it has one. It equals the heat that the poles would still dissipate if E were zero from now on.
struct PoleEnergyForm {
  int lone = 0, coupled = 0;
  std::vector<double> weights;  ///< P, as PoleEnergy takes it

  /// Poles that are coupled must come last.
  explicit PoleEnergyForm(const std::vector<signal::Pole>& poles);
};

/// Integrates the poles' energy density over some elements of one medium.
template <class T>
class PoleEnergyMeter {
 public:
  PoleEnergyMeter(const dg::Discretisation& space, const dg::Material& material,
                  const std::vector<int>& elements);

  /// Queues the inner product of two states, which is the energy if they are the same.
  void measure(const T* a, const T* b, const device::Summation& summation, double* joules) const;

 private:
  device::Buffer<typename PoleEnergy<T>::Element> elements_;
  device::Buffer<T> mass_factor_, to_quadrature_;
  device::Buffer<Mat3<T>> metrics_;
  device::Buffer<double> weights_;
  PoleEnergy<T> terms_{};
};

}  // namespace curlew::em
