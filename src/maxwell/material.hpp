#pragma once

#include <complex>
#include <vector>

#include "core/constants.hpp"
#include "core/mat3.hpp"

#include "core/group_name.hpp"

namespace curlew {

/// A permittivity or a permeability, relative to vacuum: symmetric and positive.
class RelativeConstant {
 public:
  RelativeConstant(double scalar = 1)  // NOLINT(google-explicit-constructor): a number is one
      : tensor_(Tensor::diagonal(scalar, scalar, scalar)), least_(scalar), mean_(scalar), most_(scalar) {}
  explicit RelativeConstant(const Tensor& tensor);

  const Tensor& tensor() const { return tensor_; }
  bool operator==(const RelativeConstant&) const = default;
  bool is_scalar() const { return least_ == most_; }
  /// Over the principal axes. The mean is geometric.
  double least() const { return least_; }
  double mean() const { return mean_; }
  double most() const { return most_; }

 private:
  Tensor tensor_;
  double least_, mean_, most_;
};

/// One term of a permittivity's change with frequency, as the response to E of
///   du/dt = drive E - decay u - resonance v,   dv/dt = resonance u,
///   J / ε0 = current u + current_of_v v + conduction E.
/// All these are in 1/s. Each named kind is passive unless one of its arguments is negative.
struct Pole {
  double drive, decay, resonance, current, conduction;
  double current_of_v = 0;
  /// Only for poles that are passive together, and not one by one. While E is zero, they turn ε0 y² into
  /// heat, where y is the sum over them of  heat_of_u u + heat_of_v v.
  double heat_of_u = 0, heat_of_v = 0;

  /// -plasma² / (f² - j f damping), with all in Hz.
  static Pole drude(double plasma, double damping);
  /// strength centre² / (centre² - f² + j f damping), with all but the first in Hz.
  static Pole lorentz(double strength, double centre, double damping);
  /// strength / (1 + j ω seconds).
  static Pole debye(double strength, double seconds);

  bool operator==(const Pole&) const = default;
  bool is_coupled() const { return heat_of_u != 0 || heat_of_v != 0; }
};

/// Bounds on what a term adds to the operator's eigenvalues, in 1/s.
struct Stiffness {
  double decay = 0;
  double oscillation = 0;
};

struct Material {
  RelativeConstant permittivity;  ///< far above all poles
  RelativeConstant permeability;
  double conductivity = 0;  ///< in S/m
  std::vector<Pole> poles;
  bool is_layer = false;  ///< perfectly matched, to absorb what reaches it

  bool operator==(const Material&) const = default;
  bool is_isotropic() const { return permittivity.is_scalar() && permeability.is_scalar(); }
  bool is_dispersive() const { return !poles.empty(); }
  /// Whether the fields in it are those of the model, as they are not in a PML.
  bool is_physical() const { return !is_layer; }
  bool carries_currents() const { return conductivity > 0 || !poles.empty(); }

  /// Whether waves of all frequencies and directions cross it alike, and lose nothing.
  bool is_transparent() const { return is_isotropic() && !carries_currents() && !is_layer; }

  /// Those of the shortest waves, relative to vacuum.
  double impedance() const { return std::sqrt(permeability.mean() / permittivity.mean()); }
  double speed() const { return 1 / std::sqrt(permeability.least() * permittivity.least()); }

  /// Without the losses and poles, in 1/m.
  double wave_number(double hertz) const { return two_pi * hertz / (si::c0 * speed()); }

  /// The part of J / ε0 that follows E at once, per E, in 1/s.
  double conduction() const;
  Stiffness stiffness() const;
  /// What to tell the user if that shortens the time step by much.
  std::string remedy_for_stiffness() const;

  /// What conduction and the poles add to the relative permittivity, for exp(+jωt).
  std::complex<double> susceptibility(double hertz) const;
  /// 2π over the size of the wave number, in metres. In a conductor it is a few skin depths.
  double shortest_wavelength(double hertz) const;
};

struct MaterialSettings {
  std::vector<GroupName> regions;
  Material material;
  Origin origin;
};

}  // namespace curlew
