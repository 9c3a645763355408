#pragma once

#include <functional>
#include "config/requirements.hpp"
#include "core/log.hpp"
#include "maxwell/waveform.hpp"

namespace curlew {

struct Feeds;
class Solver;

/// A pattern in space, times a waveform.
struct SourceSettings {
  Waveform waveform;
  Origin origin;
  /// Adds the pattern's terms, with the waveform of the settings that it is given. All ranks must call it.
  std::function<void(const SourceSettings&, Feeds&, Solver&, Log&)> add;

  Requirements requirements;
  std::optional<int> port;        ///< that it drives, counted from 0
  bool is_incident_wave = false;  ///< it comes from afar, and reaches each place at another time
};

}  // namespace curlew
