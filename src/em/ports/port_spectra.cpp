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
  for (const PortPhasors& port : ports) watts += std::norm(port.incident());
  return watts;
}

PortSpectra::PortSpectra(const dg::Solver& solver, const std::vector<Port>& ports,
                         const dg::Frequencies& frequencies)
    : dg::RunningSpectra(solver, 2 * std::ssize(ports), frequencies), ports_(&ports) {}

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
  all.reserve(ports_->size());
  for (const Port& port : *ports_) {
    all.push_back({volts * sums[0], -volts * dg::Scales::h_unit * sums[1], port.line().impedance(hertz)});
    sums = sums.subspan(2);
  }
  return all;
}

}  // namespace curlew::em
