#pragma once

#include <cstdint>

#include "curlew/vector.hpp"

namespace curlew {

/// A row of a fit's table; see the manual. Unless the fit has converged, all its real numbers are NaN.
struct FittedTrack {
  double charge;
  Vector position, momentum;  ///< in m and eV/c
  double sigma_p, chi2;
  std::array<double, 5> parameters;  ///< u, v, du, dv and q/p
  std::array<std::array<double, 5>, 5> covariance;
  std::int32_t dof;
  std::uint8_t status;  ///< its place in `fit_statuses()`, where 0 is "converged"
  bool is_best;
};

}  // namespace curlew
