#pragma once

#include <complex>
#include <optional>
#include <vector>

#include "core/band.hpp"
#include "maxwell/port_mode.hpp"

namespace curlew {

/// The endless line that a port stands for, in SI. Its V and I are the amplitudes of the pattern in E and H.
class PortLine {
 public:
  using Complex = std::complex<double>;

  /// One term of the termination:  residue · decay / (s + decay - j frequency),  of which half is taken, with
  /// half of its mirror image. The rates are in 1/s.
  struct Pole {
    double decay, frequency;
    Complex residue;
  };

  PortLine(const PortMode& mode, Material medium, std::optional<double> resistance);

  const PortMode& mode() const { return mode_; }

  /// The impedance far above cutoff.
  double resistance() const { return resistance_; }

  /// V over I in a travelling wave.
  Complex impedance(double hertz) const;

  /// What engineers call its impedance: that of the wave in a hollow guide, and else voltage over current.
  Complex line_impedance(double hertz) const { return mode_.shape_factor * impedance(hertz); }

  /// γ, for a wave that goes as exp(-γz).
  Complex propagation(double hertz) const;

  /// Where a mode of this wave number starts to travel, in Hz, with the medium as it is at `hertz`.
  double cutoff_frequency(double wave_number, double hertz) const;

  /// The power wave that a drive launches, relative to what it would into `resistance`.
  Complex launched(double hertz) const;

  /// Below this, waves linger or do not travel at all, so neither convergence nor a check means much.
  double lowest_useful_frequency(double hertz) const {
    constexpr double margin = 1.02;
    return margin * cutoff_frequency(mode_.cutoff, hertz);
  }

  /// A passive filter whose response in the band is  (Z - R) / (Z + R).  Well below cutoff it absorbs
  /// instead, so that trapped modes die away.
  std::vector<Pole> fit_termination(const std::optional<Band>& band) const;

 private:
  Complex permittivity(double hertz) const;
  Complex propagation(Complex s) const;
  Complex impedance(Complex s) const;

  PortMode mode_;
  Material medium_;
  double resistance_;
};

}  // namespace curlew
