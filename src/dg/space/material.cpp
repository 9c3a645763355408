#include "dg/space/material.hpp"

#include <algorithm>

namespace curlew::dg {

RelativeConstant::RelativeConstant(const Tensor& tensor) : RelativeConstant(tensor.x.x) {
  if (tensor == tensor_) return;
  const Vec3<double> principal = eigenvalues(tensor);
  tensor_ = tensor;
  least_ = principal.x;
  mean_ = std::cbrt(determinant(tensor));
  most_ = principal.z;
}

double Material::conduction() const {
  double sum = conductivity / si::eps0;
  for (const signal::Pole& pole : poles) sum += pole.conduction;
  return sum;
}

Stiffness Material::stiffness() const {
  double decay = 0;
  double resonance = 0;
  double plasma_squared = 0;
  for (const signal::Pole& pole : poles) {
    decay = std::max(decay, pole.decay);
    resonance = std::max(resonance, pole.resonance);
    plasma_squared += pole.drive * (std::max(0.0, pole.current) + std::abs(pole.current_of_v));
  }
  return {decay + conduction() / permittivity.least(),
          std::sqrt(resonance * resonance + plasma_squared / permittivity.least())};
}

std::complex<double> Material::susceptibility(double hertz) const {
  const std::complex<double> s(0, two_pi * hertz);
  std::complex<double> current = conduction();
  for (const signal::Pole& pole : poles) {
    const std::complex<double> u = pole.drive / (s + pole.decay + pole.resonance * pole.resonance / s);
    current += (pole.current + pole.current_of_v * pole.resonance / s) * u;
  }
  return current / s;
}

double Material::shortest_wavelength(double hertz) const {
  const std::complex<double> added = susceptibility(hertz);
  const double largest =
      std::max(std::abs(permittivity.least() + added), std::abs(permittivity.most() + added));
  return si::c0 / (hertz * std::sqrt(largest * permeability.most()));
}

std::string Material::remedy_for_stiffness() const {
  const Stiffness rates = stiffness();
  const bool is_conductor =
      conductivity / si::eps0 > permittivity.least() * std::max(rates.decay / 2, rates.oscillation);
  return is_conductor
             ? R"(Leave the conductor out of the mesh, and give its surface a wall: type = "impedance" with this conductivity, or "pec".)"
             : R"(Add the strength of a pole far above the band to the permittivity instead, and give a metal an "impedance" wall.)";
}

}  // namespace curlew::dg
