#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "dg/time/solver.hpp"
#include "em/ports/port_line.hpp"
#include "signal/waveform.hpp"

namespace curlew::em {

/// A waveguide or lumped port, which absorbs outgoing waves and may be driven. A partition constraint must
/// keep its whole surface on one rank.
class Port {
 public:
  /// Adds its term. `branches` are as for `find_port_pattern`, and the termination is matched over `band`.
  /// All ranks must call it.
  Port(dg::Solver& solver, const PortSettings& settings, const dg::Surface& surface,
       const std::optional<PortBranches>& branches, const std::optional<Band>& band);

  const PortSettings& settings() const { return settings_; }
  const PortLine& line() const { return *line_; }

  /// The elements in which the port's current flows. Empty except on the rank that owns the port.
  const std::vector<int>& elements() const { return elements_; }

  /// Adds an incident wave whose mean power is `watts` for a waveform of cos ωt at the centre of its band.
  void drive(const signal::Waveform& waveform, double watts);
  void stop_driving();

  /// The first drive's actual incident wave at a frequency, divided by the nominal one.
  std::complex<double> launched(double hertz) const {
    return first_gain_.value_or(1) * line().launched(hertz);
  }

  /// Queues a copy of the V and I last used for the ghost states, in the solver's units, on the owning rank.
  void read(double* voltage_and_current) const;

  struct Circuit;

 private:
  PortSettings settings_;
  std::optional<PortLine> line_;
  std::optional<double> first_gain_;
  std::vector<int> elements_;
  std::shared_ptr<Circuit> circuit_;  // null on other ranks
};

}  // namespace curlew::em
