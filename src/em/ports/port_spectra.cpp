#include "em/ports/port_spectra.hpp"

#include "dg/time/system.hpp"

namespace curlew::em {

double accepted_power(const std::vector<PortPhasors>& ports) {
  double watts = 0;
  for (const PortPhasors& port : ports) watts += port.power();
  return watts;
}

double incident_power(const std::vector<PortPhasors>& ports) {
  double watts = 0;
  for (const PortPhasors& port : ports) watts += port.is_lumped_part ? 0 : std::norm(port.incident());
  return watts;
}

double power_of_lumped_parts(const std::vector<PortPhasors>& ports) {
  double watts = 0;
  for (const PortPhasors& port : ports) watts -= port.is_lumped_part ? port.power() : 0;
  return watts;
}

int PortSpectra::signal_count_of(const std::vector<Port>& ports) {
  int count = 0;
  for (const Port& port : ports) count += 2 * port.model().termination.signal_count();
  return count;
}

PortSpectra::PortSpectra(const dg::Solver& solver, const std::vector<Port>& ports,
                         const dg::Frequencies& frequencies)
    : dg::RunningSpectra(solver, signal_count_of(ports), frequencies),
      ports_(&ports),
      lines_(numbered_lines(ports)) {}

void PortSpectra::sample(double time, double* values) const {
  solver().refresh_ghosts(time);
  Port::read_all(*ports_, values);
}

std::vector<std::vector<PortPhasors>> PortSpectra::phasors() {
  std::vector<std::vector<PortPhasors>> all(frequencies().size());
  if (ports_->empty()) return all;
  std::vector<std::complex<double>> sums(all.size() * signal_count());
  device::Stream& stream = space().device.stream();
  stream.copy(sums.data(), estimates(0), sums.size() * sizeof(dg::DeviceComplex));
  stream.synchronize();
  space().ranks.sum(std::span(reinterpret_cast<double*>(sums.data()), 2 * sums.size()));
  for (std::size_t i = 0; i < all.size(); ++i) {
    all[i] = phasors_of(std::span(sums).subspan(i * signal_count()), frequencies()[i]);
  }
  return all;
}

std::vector<PortPhasors> PortSpectra::phasors_of(std::span<const std::complex<double>> sums,
                                                 double hertz) const {
  const double volts = space().scales.metres();
  std::vector<PortPhasors> all;
  all.reserve(lines_.size());
  for (const auto& [port, line, first_signal] : lines_) {
    PortPhasors& own =
        all.emplace_back(PortPhasors{0, 0, line->impedance(hertz), port->settings().circuit.has_value()});
    const auto [of_voltages, of_currents] = line->weights(hertz);
    for (std::size_t i = 0; i < of_voltages.size(); ++i) {
      own.voltage += volts * of_voltages[i] * sums[2 * (first_signal + i)];
      own.current -= volts * dg::Scales::h_unit * of_currents[i] * sums[2 * (first_signal + i) + 1];
    }
  }
  return all;
}

}  // namespace curlew::em
