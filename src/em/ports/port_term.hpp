#pragma once

#include <memory>
#include <vector>

#include "dg/time/solver.hpp"
#include "em/ports/port_circuit.hpp"
#include "em/ports/port_line.hpp"
#include "signal/waveform.hpp"

namespace curlew::em {

/// A port as its term sees it, on the rank that owns it.
struct PortSheet {
  int number;  ///< counted from 0
  std::vector<mesh::LocalFace> faces;
  PortPattern pattern;
  double resistance;  ///< in ohms
  std::vector<PortLine::Pole> termination;
};

/// What all ports share with their terms, in the solver's units. Both lists are [column][port].
struct PortSignals {
  struct Drive {
    signal::Waveform waveform;
    double amplitude;
  };

  PortSignals(const dg::Discretisation& space, int ports)
      : device(&space.device),
        volts(space.scales.metres()),
        port_count(ports),
        drives(static_cast<std::size_t>(space.scheme.columns) * ports),
        readings(device::Buffer<PortReading>::zeros(space.device, drives.size())) {}

  device::Device* device;
  double volts;  ///< the unit of V
  int port_count;
  std::vector<std::vector<Drive>> drives;
  device::Buffer<PortReading> readings;  ///< those of other ranks' ports stay zero
};

/// Adds the terms of this rank's ports. Ports of one time level share a term, and so their launches, if their
/// terminations have equally many poles.
void add_port_terms(dg::Solver& solver, const std::vector<PortSheet>& sheets,
                    const std::shared_ptr<PortSignals>& signals);

}  // namespace curlew::em
