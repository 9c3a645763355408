#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "maxwell/port_line.hpp"
#include "maxwell/solver.hpp"

#include "maxwell/waveform.hpp"

namespace curlew {

/// A waveguide or lumped port, which absorbs what leaves through it and may be driven. Its surface must be
/// bonded along.
class Port {
 public:
  /// Adds its term. `branches` are as for `find_port_pattern`, and the termination is matched over `band`.
  /// All ranks must call it.
  Port(Solver& solver, const PortSettings& settings, const Surface& surface,
       const std::optional<PortBranches>& branches, const std::optional<Band>& band);

  const PortSettings& settings() const { return settings_; }
  const PortLine& line() const { return *line_; }

  /// The elements that it takes current from, on the one rank that has them.
  const std::vector<int>& elements() const { return elements_; }

  /// Adds an incident wave, of this mean power for a waveform of cos ωt at the middle of its band.
  void drive(const Waveform& waveform, double watts);
  void stop_driving();

  /// The first drive's incident wave at any frequency, over the one that was asked for.
  std::complex<double> launched(double hertz) const {
    return first_gain_.value_or(1) * line().launched(hertz);
  }

  /// Queues a copy of V and I as the ghosts last had them, in the solver's units, on the rank that has them.
  void read(double* voltage_and_current) const;

  struct Circuit;

 private:
  PortSettings settings_;
  std::optional<PortLine> line_;
  std::optional<double> first_gain_;
  std::vector<int> elements_;
  std::shared_ptr<Circuit> circuit_;  // null on other ranks
};

}  // namespace curlew
