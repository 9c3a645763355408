#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "dg/time/solver.hpp"
#include "em/ports/port_line.hpp"
#include "signal/waveform.hpp"

namespace curlew::em {

struct PortSignals;

/// A waveguide or lumped port, which absorbs outgoing waves and may be driven. A partition constraint must
/// keep its whole surface on one rank. A Port drives and reads one column of a batch.
class Port {
 public:
  /// Finds its mode. `branches` are as for `find_port_pattern`. All ranks must call it.
  Port(const dg::Discretisation& space, const PortSettings& settings, const dg::Surface& surface,
       const std::optional<PortBranches>& branches);
  /// Adds the terms of all the case's ports, with terminations that are matched over `band`. All ranks must
  /// call it, before they drive or read a port.
  static void connect(std::vector<Port>& ports, dg::Solver& solver, const std::optional<Band>& band);

  const PortSettings& settings() const { return settings_; }
  const PortLine& line() const { return *line_; }

  /// Into how many pieces mirror planes cut the port. The mesh has one, and so that share of its power.
  int pieces() const { return pieces_; }

  /// Empty except on the rank that owns the port.
  const std::vector<mesh::LocalFace>& faces() const { return faces_; }

  /// Adds an incident wave whose mean power is `watts` for a waveform of cos ωt at the centre of its band.
  /// The port's mirror images share in that power.
  void drive(const signal::Waveform& waveform, double watts);
  /// From now on it stands for the port in that column, where it removes any drive.
  void move_to_column(int column);

  /// The first drive's actual incident wave at a frequency, divided by the nominal one.
  std::complex<double> launched(double hertz) const {
    return first_gain_.value_or(1) * line().launched(hertz);
  }

  /// Queues a copy of the V and I last used for the ghost states, in the solver's units. They are zero except
  /// on the owning rank.
  void read(double* voltage_and_current) const;
  /// The same for all the case's ports, in one copy.
  static void read_all(const std::vector<Port>& ports, double* voltages_and_currents);

 private:
  /// Its index in the lists of PortSignals.
  std::size_t place() const;

  PortSettings settings_;
  std::optional<PortLine> line_;
  std::optional<double> first_gain_;
  std::vector<mesh::LocalFace> faces_;
  PortPattern pattern_;  // until it is connected
  std::shared_ptr<PortSignals> signals_;
  int number_ = 0, column_ = 0;
  int pieces_ = 1, model_copies_ = 1;
};

}  // namespace curlew::em
