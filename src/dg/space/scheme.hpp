// How the equations are discretised.
#pragma once

#include <string>
#include <vector>

#include "core/vec3.hpp"

namespace curlew::dg {

enum class Precision { float32, float64 };
enum class PipelineKind { fused, split };
enum class IntegratorKind { lsrk54, linear54, linear144 };
enum class Stepping { global, local };

// The names used in cases, options and results, in the order of the enumerations.
inline const std::vector<std::string> precision_names{"single", "double"};
inline const std::vector<std::string> pipeline_names{"fused", "split"};
inline const std::vector<std::string> integrator_names{"lsrk54", "linear54", "linear144"};
inline const std::vector<std::string> stepping_names{"global", "local"};

constexpr int real_bytes(Precision precision) { return precision == Precision::float32 ? 4 : 8; }

/// The ladder network that models a wall's impedance. `spacing` is the step in ln(frequency) between poles.
struct WallLadder {
  int rungs = 10;
  double spacing = 1.4;
};

struct Scheme {
  int order;
  Precision precision;
  PipelineKind pipeline;
  IntegratorKind integrator = IntegratorKind::lsrk54;
  WallLadder wall_ladder{};
  int columns = 1;        ///< how many copies of the fields advance together, each with its own excitation
  Point tilt{};           ///< see TiltedTime
  bool is_bloch = false;  ///< whether each pair of columns is the real and the imaginary part of one field

  int parts() const { return is_bloch ? 2 : 1; }
};

}  // namespace curlew::dg
