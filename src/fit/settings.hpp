#pragma once

#include <optional>

#include "io/files/files.hpp"
#include "io/tables/table_format.hpp"
#include "particles/species.hpp"

namespace curlew::fit {

struct SensorFiles {
  io::InputFile sensors, hits;
};

struct FitSettings {
  std::string name;
  std::optional<SensorFiles> wires, planes;
  io::InputFile guesses;
  io::TableFormat format;                      ///< of the results
  std::optional<bool> outliers;                ///< whether to drop them; by default, only in material
  std::vector<particles::Species> hypotheses;  ///< under the names that the case gives them
};

inline std::string wire_residuals(const std::string& fit) { return fit + "_residuals"; }
inline std::string plane_residuals(const std::string& fit) { return fit + "_plane_residuals"; }

}  // namespace curlew::fit
