#pragma once

#include <complex>
#include <vector>

#include "dg/dft/running_spectra.hpp"
#include "em/ports/port.hpp"

namespace curlew::em {

/// At one port and frequency, in SI. The current flows from the port into the mesh.
struct PortPhasors {
  std::complex<double> voltage, current;
  std::complex<double> impedance;  ///< the line's

  /// Power waves: the square of each is a mean power, wherever the impedance is real.
  std::complex<double> incident() const {
    return (voltage + impedance * current) / std::sqrt(8.0 * impedance);
  }
  std::complex<double> reflected() const {
    return (voltage - impedance * current) / std::sqrt(8.0 * impedance);
  }

  /// The mean power that enters the mesh.
  double power() const { return (voltage * std::conj(current)).real() / 2; }

  friend void serialize(auto& archive, PortPhasors& own) { archive(own.voltage, own.current, own.impedance); }
};

/// The mean power that enters through all the ports, and the power incident on them.
double accepted_power(const std::vector<PortPhasors>& ports);
double incident_power(const std::vector<PortPhasors>& ports);

/// The DFT of each port's voltage and current.
class PortSpectra final : public dg::RunningSpectra {
 public:
  /// The ports must outlive it.
  PortSpectra(const dg::Solver& solver, const std::vector<Port>& ports, const dg::Frequencies& frequencies);

  /// [frequency][port]. All ranks must call it, and all get it.
  std::vector<std::vector<PortPhasors>> phasors();

  /// Each port's voltage and then its current, in the solver's units.
  int signal_count() const { return 2 * static_cast<int>(ports_->size()); }
  void sample(double time, double* values) const override;
  /// From the DFTs of those signals at one frequency.
  std::vector<PortPhasors> phasors_of(std::span<const std::complex<double>> sums, double hertz) const;
  std::optional<std::vector<mesh::LocalFace>> owners() const override { return std::nullopt; }

 private:
  const std::vector<Port>* ports_;
};

}  // namespace curlew::em
