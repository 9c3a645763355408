#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "maxwell/waveform.hpp"
#include "mesh/groups.hpp"

namespace curlew {

struct ProbeSettings {
  Point position;  ///< in metres
  Origin origin;
};

struct EnergySettings {};

struct FieldsSettings {};
struct CensusSettings {};

struct BeamAxis {
  Point from, to;  ///< in metres
  Origin origin;
};

struct ResonancesSettings {
  Band band;
  std::vector<Waveform> drive;  ///< of all sources
  Origin origin;
  std::optional<double> highest_present;  ///< as for a spectrum
  std::optional<BeamAxis> axis;
  bool saves_fields = false;

  bool asks_for_shapes() const { return axis || saves_fields; }
};

struct SpectrumSettings {
  std::vector<double> frequencies;    ///< in Hz, ascending
  std::optional<Waveform> reference;  ///< that of the first source
  bool waveforms_differ;
  std::optional<double>
      highest_present;  ///< the frequency above which the fields hold nothing, if that is known
  Origin origin;
  std::optional<int> driven_port;  ///< if that is what the first source is
};

struct SurfaceSpectrumSettings : SpectrumSettings {
  GroupName surface;
};

struct PowerSettings : SurfaceSpectrumSettings {};
struct CrossSectionSettings : SurfaceSpectrumSettings {};

struct FarFieldSettings : SurfaceSpectrumSettings {
  std::optional<double> angle_step;  ///< in radians
};

struct SParameterSettings : SpectrumSettings {};

struct MonitorSettings {
  std::string name;
  std::optional<double> every;  ///< in seconds
  std::variant<ProbeSettings, EnergySettings, FieldsSettings, ResonancesSettings, SpectrumSettings,
               CensusSettings, PowerSettings, CrossSectionSettings, FarFieldSettings, SParameterSettings>
      kind;

  /// Null unless its kind has that part.
  template <class Part>
  const Part* part() const {
    return std::visit(
        []<class Kind>(const Kind& own) -> const Part* {
          if constexpr (std::is_base_of_v<Part, Kind>) return &own;
          return nullptr;
        },
        kind);
  }
};

}  // namespace curlew
