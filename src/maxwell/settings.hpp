#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "core/formula.hpp"
#include "mesh/groups.hpp"

namespace curlew {

enum class Precision { float32, float64 };
enum class PipelineKind { fused, split };
enum class BoundaryType { pec, pmc, absorbing };

// The words for these in cases, options and results, in the order of the enumerations.
inline const std::vector<std::string> precision_names{"single", "double"};
inline const std::vector<std::string> pipeline_names{"fused", "split"};
inline const std::vector<std::string> boundary_type_names{"pec", "pmc", "absorbing"};

constexpr int real_bytes(Precision precision) { return precision == Precision::float32 ? 4 : 8; }

struct Scheme {
  int order;
  Precision precision;
  PipelineKind pipeline;
};

/// Relative to vacuum.
struct Material {
  double permittivity = 1;
  double permeability = 1;

  double impedance() const { return std::sqrt(permeability / permittivity); }
  double speed() const { return 1 / std::sqrt(permeability * permittivity); }
};

struct MaterialSettings {
  std::vector<GroupName> regions;
  Material material;
  Origin origin;
};

struct BoundarySettings {
  std::vector<GroupName> surfaces;
  BoundaryType type;
  Origin origin;
};

/// Each has three components, in SI, or none for a field that starts at zero.
struct InitialFields {
  std::vector<Formula> E, H;
};

}  // namespace curlew
