#pragma once

#include <complex>
#include <vector>

#include "dg/dft/running_spectra.hpp"
#include "em/ports/port.hpp"

namespace curlew::em {

/// Of one mode of a port at one frequency, in SI. The current flows from the port into the mesh.
struct PortPhasors {
  std::complex<double> voltage, current;
  std::complex<double> impedance;  ///< the line's
  bool is_lumped_part = false;

  /// Power waves: the square of each is a mean power, wherever the impedance is real.
  std::complex<double> incident() const {
    return (voltage + impedance * current) / std::sqrt(8.0 * impedance);
  }
  std::complex<double> reflected() const {
    return (voltage - impedance * current) / std::sqrt(8.0 * impedance);
  }

  /// The mean power that enters the mesh.
  double power() const { return (voltage * std::conj(current)).real() / 2; }

  PortPhasors over(std::complex<double> divisor) const {
    return {voltage / divisor, current / divisor, impedance, is_lumped_part};
  }

  friend void serialize(auto& archive, PortPhasors& own) {
    archive(own.voltage, own.current, own.impedance, own.is_lumped_part);
  }
};

/// The mean power that enters the fields through all the ports and lumped parts.
double accepted_power(const std::vector<PortPhasors>& ports);
/// The power that is incident on the ports, and that which the lumped parts turn into heat.
double incident_power(const std::vector<PortPhasors>& ports);
double power_of_lumped_parts(const std::vector<PortPhasors>& ports);

/// The DFT of each port's voltage and current.
class PortSpectra final : public dg::RunningSpectra {
 public:
  /// The ports must outlive it.
  PortSpectra(const dg::Solver& solver, const std::vector<Port>& ports, const dg::Frequencies& frequencies);

  /// [frequency][line], in the order of `numbered_lines`. All ranks must call it, and all get it.
  std::vector<std::vector<PortPhasors>> phasors();

  /// Each signal's voltage and then its current, in the solver's units.
  int signal_count() const { return signal_count_of(*ports_); }
  void sample(double time, double* values) const override;
  /// From the DFTs of those signals at one frequency.
  std::vector<PortPhasors> phasors_of(std::span<const std::complex<double>> sums, double hertz) const;
  std::optional<std::vector<mesh::LocalFace>> owners() const override { return std::nullopt; }

 private:
  static int signal_count_of(const std::vector<Port>& ports);

  const std::vector<Port>* ports_;
  std::vector<NumberedLine> lines_;
};

}  // namespace curlew::em
