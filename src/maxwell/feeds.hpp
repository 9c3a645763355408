#pragma once

#include <optional>
#include <vector>

#include "maxwell/illumination.hpp"
#include "maxwell/port.hpp"

#include "maxwell/port_settings.hpp"
#include "maxwell/source.hpp"

namespace curlew {

/// All that puts energy into the fields: currents, plane waves and ports.
struct Feeds {
  /// Adds their terms. `band` holds all frequencies of interest, if they are known. A run keeps the ports of
  /// the format of checkpoints in which it started. All ranks must call it.
  Feeds(Solver& solver, const std::vector<SourceSettings>& sources,
        const std::vector<PortSettings>& port_settings, const std::optional<Band>& band, Log& log,
        int started_in_format);

  std::vector<Port> ports;
  std::vector<PlaneWaveDrive> plane_waves;  ///< which share the one TF/SF surface
  std::optional<Illumination> illumination;
  int current_count = 0;

  /// What the first source, which drives that port or none, really delivers for a waveform of cos ωt, over
  /// what it should.
  std::complex<double> delivered(std::optional<int> port, double hertz) const;

  bool drives_ports_alone() const { return current_count == 0 && !illumination; }

  /// This rank's elements in which they leave charge.
  std::vector<int> driven_elements;
};

}  // namespace curlew
