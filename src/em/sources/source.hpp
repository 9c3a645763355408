#pragma once

#include <functional>

#include "config/requirements.hpp"
#include "core/log.hpp"
#include "em/ports/port_settings.hpp"
#include "signal/waveform.hpp"

namespace curlew::dg {
class Solver;
}

namespace curlew::em {

struct Excitations;

/// A pattern in space, times a waveform.
struct SourceSettings {
  signal::Waveform waveform;
  Origin origin;
  /// Adds the source's terms, using the waveform of the settings passed in. All ranks must call it.
  std::function<void(const SourceSettings&, Excitations&, dg::Solver&, Log&)> add;

  config::Requirements requirements;
  std::optional<PortMode> port;   ///< that it drives
  bool is_incident_wave = false;  ///< whether it arrives from afar, with a delay that depends on position
};

}  // namespace curlew::em
