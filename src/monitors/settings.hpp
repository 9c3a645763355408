#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "maxwell/waveform.hpp"

namespace curlew {

struct ProbeSettings {
  Point position;  ///< in metres
  Origin origin;
};

struct EnergySettings {};

struct FieldsSettings {};
struct CensusSettings {};

struct ResonancesSettings {
  Band band;
  std::vector<Waveform> drive;  ///< of all sources
  Origin origin;
};

struct SpectrumSettings {
  std::vector<double> frequencies;    ///< in Hz, ascending
  std::optional<Waveform> reference;  ///< that of the first source
  bool waveforms_differ;
  std::optional<double>
      highest_present;  ///< the frequency above which the fields hold nothing, if that is known
  Origin origin;
};

struct MonitorSettings {
  std::string name;
  std::optional<double> every;  ///< in seconds
  std::variant<ProbeSettings, EnergySettings, FieldsSettings, ResonancesSettings, SpectrumSettings,
               CensusSettings>
      kind;
};

}  // namespace curlew
