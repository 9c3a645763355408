#pragma once

#include <memory>
#include <vector>

#include "dg/access/phasor_field.hpp"
#include "dg/space/surface.hpp"
#include "dg/time/solver.hpp"
#include "em/terminations/port_model.hpp"
#include "signal/waveform.hpp"

namespace curlew::em {

/// Where a port's numbers start in each column of the PortSignals.
struct SignalPlace {
  int drive = 0;   ///< of its listed modes
  int signal = 0;  ///< of the V and I of each signal
  int mode = 0;    ///< of the V and I of each listed mode, with its shape in the middle of the band
};

/// A port as its term sees it, on the rank that owns it.
struct PortSheet {
  const PortModel* model;
  bool is_lumped;
  std::vector<mesh::LocalFace> faces;
  SignalPlace place;
  double centre_hertz;
};

/// What all ports share with their terms, in the solver's units. The currents flow out of the mesh.
struct PortSignals {
  struct Drive {
    signal::Waveform waveform;
    double amplitude;
  };

  /// `end` lies just beyond the last port.
  PortSignals(const dg::Discretisation& space, const SignalPlace& end)
      : device(&space.device),
        volts(space.scales.metres()),
        counts(end),
        drives(static_cast<std::size_t>(space.scheme.columns) * end.drive),
        readings(device::Buffer<double>::zeros(space.device,
                                               static_cast<std::size_t>(space.scheme.columns) * end.mode)) {}

  device::Device* device;
  double volts;  ///< the unit of V
  SignalPlace counts;
  std::vector<std::vector<Drive>> drives;
  device::Buffer<double>
      readings;  ///< all signals, and then all modes. Those of other ranks' ports stay zero.
};

/// Adds the terms of this rank's ports. Ports of one time level share a term, and so their launches, if their
/// terminations have equally many poles.
void add_port_terms(dg::Solver& solver, const std::vector<PortSheet>& sheets,
                    const std::shared_ptr<PortSignals>& signals);

/// The resistance in ohms that the elements beside a lumped gap offer to a sudden current in these branches.
double gap_resistance(const dg::Surface& surface, const std::vector<FaceField>& patterns,
                      const dg::Discretisation& space);

/// Each signal's V, and its I out of the mesh, in SI, for fields of one frequency and no drive.
std::array<std::vector<Complex>, 2> signals_in(const dg::PhasorField& field, double hertz,
                                               const PortSheet& port, const dg::Discretisation& space);

}  // namespace curlew::em
