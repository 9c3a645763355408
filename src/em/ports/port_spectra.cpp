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
  std::vector<double> sums(frequencies().size() * ports_->size() * 4);
  device::Stream& stream = space().device.stream();
  stream.copy(sums.data(), estimates(0), sums.size() * sizeof(double));
  stream.synchronize();
  space().ranks.sum(sums);

  const double volts = space().scales.metres();
  const double* next = sums.data();
  for (std::size_t i = 0; i < all.size(); ++i) {
    for (const Port& port : *ports_) {
      all[i].push_back({volts * std::complex(next[0], next[1]),
                        -volts * dg::Scales::h_unit * std::complex(next[2], next[3]),
                        port.line().impedance(frequencies()[i])});
      next += 4;
    }
  }
  return all;
}

}  // namespace curlew::em
