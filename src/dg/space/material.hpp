#pragma once

#include <complex>
#include <vector>

#include "core/constants.hpp"
#include "core/group_name.hpp"
#include "core/mat3.hpp"
#include "signal/pole.hpp"

namespace curlew::dg {

/// A relative permittivity or permeability: a symmetric, positive definite tensor.
class RelativeConstant {
 public:
  RelativeConstant(double scalar = 1)  // NOLINT(google-explicit-constructor): a number is one
      : tensor_(Tensor::diagonal(scalar, scalar, scalar)), least_(scalar), mean_(scalar), most_(scalar) {}
  explicit RelativeConstant(const Tensor& tensor);

  const Tensor& tensor() const { return tensor_; }
  bool operator==(const RelativeConstant&) const = default;
  bool is_scalar() const { return least_ == most_; }
  /// The smallest, geometric mean and largest of the principal values.
  double least() const { return least_; }
  double mean() const { return mean_; }
  double most() const { return most_; }

 private:
  Tensor tensor_;
  double least_, mean_, most_;
};

/// Bounds on what a term adds to the operator's eigenvalues, in 1/s.
struct Stiffness {
  double decay = 0;
  double oscillation = 0;
};

struct Material {
  RelativeConstant permittivity;  ///< ε∞, the value far above all poles
  RelativeConstant permeability;
  double conductivity = 0;  ///< in S/m
  std::vector<signal::Pole> poles;
  bool is_pml = false;
  /// The share of the currents of conduction and the poles that flows along x, y and z. The largest is 1.
  Point current_shares{1, 1, 1};

  bool operator==(const Material&) const = default;
  Tensor current_by_axis() const {
    return Tensor::diagonal(current_shares.x, current_shares.y, current_shares.z);
  }
  /// Takes E to the field whose square the currents and their heat follow.
  Tensor root_of_shares() const {
    return Tensor::diagonal(std::sqrt(current_shares.x), std::sqrt(current_shares.y),
                            std::sqrt(current_shares.z));
  }
  bool has_isotropic_currents() const { return current_shares == Point{1, 1, 1}; }
  bool is_isotropic() const {
    return permittivity.is_scalar() && permeability.is_scalar() && has_isotropic_currents();
  }
  bool is_dispersive() const { return !poles.empty(); }
  /// Whether its fields are physical, which those in a PML are not.
  bool is_physical() const { return !is_pml; }
  bool carries_currents() const { return conductivity > 0 || !poles.empty(); }

  /// Whether it is isotropic, lossless, non-dispersive and no PML.
  bool is_transparent() const { return is_isotropic() && !carries_currents() && !is_pml; }

  /// The wave impedance and speed in the high-frequency limit, relative to vacuum.
  double impedance() const { return std::sqrt(permeability.mean() / permittivity.mean()); }
  double speed() const { return 1 / std::sqrt(permeability.least() * permittivity.least()); }

  /// The wave number in 1/m, ignoring losses and poles.
  double wave_number(double hertz) const { return two_pi * hertz / (si::c0 * speed()); }

  /// The instantaneous part of J / (ε0 E), in 1/s.
  double conduction() const;
  Stiffness stiffness() const;
  /// Advice for the user when the medium's stiffness shortens the time step by much.
  std::string remedy_for_stiffness() const;

  /// What conduction and the poles add to the relative permittivity, for exp(+jωt).
  std::complex<double> susceptibility(double hertz) const;
  /// 2π / |k| in metres, for the complex wave number k. In a conductor it is a few skin depths.
  double shortest_wavelength(double hertz) const;
};

struct MaterialSettings {
  std::vector<GroupName> regions;
  Material material;
  Origin origin;
};

}  // namespace curlew::dg
