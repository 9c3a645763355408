#pragma once

#include <optional>
#include <string>
#include <variant>

#include "core/error.hpp"
#include "core/vec3.hpp"

namespace curlew {

struct ProbeSettings {
  Point position;  ///< in metres
  Origin origin;
};

struct EnergySettings {};

struct FieldsSettings {};

struct MonitorSettings {
  std::string name;
  std::optional<double> every;  ///< in seconds
  std::variant<ProbeSettings, EnergySettings, FieldsSettings> kind;
};

}  // namespace curlew
