#pragma once

#include <optional>
#include <vector>

#include "core/band.hpp"
#include "core/complex.hpp"
#include "em/ports/port_mode.hpp"

namespace curlew::em {

/// The semi-infinite line that terminates a port, in SI. V and I are the modal amplitudes of E and H.
class PortLine {
 public:
  /// One term of the termination filter:  residue · decay / (s + decay - j frequency),  averaged with its
  /// conjugate pole so that the response is real. The rates are in 1/s.
  struct Pole {
    double decay, frequency;
    Complex residue;
  };

  PortLine(const PortMode& mode, dg::Material medium, std::optional<double> resistance);

  const PortMode& mode() const { return mode_; }

  /// The impedance far above cutoff.
  double resistance() const { return resistance_; }

  /// V over I in a travelling wave.
  Complex impedance(double hertz) const { return impedance(Complex(0, two_pi * hertz)); }

  /// The reported impedance: the wave impedance of a hollow guide, or else voltage over current.
  Complex line_impedance(double hertz) const { return mode_.shape_factor * impedance(hertz); }

  /// The propagation constant γ, for a wave that goes as exp(-γz).
  Complex propagation(double hertz) const { return propagation(Complex(0, two_pi * hertz)); }

  /// The cutoff frequency in Hz for a transverse wave number, with the medium evaluated at `hertz`.
  double cutoff_frequency(double wave_number, double hertz) const;

  /// The power wave that a drive launches, relative to the one that it would launch into `resistance`.
  Complex launched(double hertz) const;

  /// Below this frequency waves are very slow or evanescent, so convergence tests and checks mean little.
  double lowest_useful_frequency(double hertz) const {
    constexpr double margin = 1.02;
    return margin * cutoff_frequency(mode_.cutoff, hertz);
  }

  /// Whether its own mode travels at this frequency, and no other can carry power away unmeasured.
  bool carries_one_mode(double hertz) const {
    return hertz > lowest_useful_frequency(hertz) && hertz < cutoff_frequency(mode_.next_cutoff, hertz);
  }

  /// Fits a passive filter to the reflection  (Z - R) / (Z + R)  in the band. Well below cutoff the filter
  /// absorbs instead, so that trapped modes die away.
  std::vector<Pole> fit_termination(const std::optional<Band>& band) const;

 private:
  Complex permittivity(double hertz) const;
  Complex propagation(Complex s) const;
  Complex impedance(Complex s) const;

  PortMode mode_;
  dg::Material medium_;
  double resistance_;
};

}  // namespace curlew::em
