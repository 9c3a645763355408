#pragma once

#include <array>

namespace curlew {

/// Carpenter and Kennedy (1994): five stages, fourth order, two registers.
/// A stage is  res = A res + dt f(q, t + C dt);  q += B res.
struct Lsrk54 {
  static constexpr int stages = 5;

  static constexpr std::array<double, stages> a{
      0, -567301805773.0 / 1357537059087, -2404267990393.0 / 2016746695238, -3550918686646.0 / 2091501179385,
      -1275806237668.0 / 842570457699};
  static constexpr std::array<double, stages> b{
      1432997174477.0 / 9575080441755, 5161836677717.0 / 13612068292357, 1720146321549.0 / 2090206949498,
      3134564353537.0 / 4481467310338, 2277821191437.0 / 14882151754819};

  /// What the scheme makes of  dq/dt = 1.
  static constexpr std::array<double, stages> c = [] {
    std::array<double, stages> times{};
    double residual = 0;
    for (int stage = 0; stage + 1 < stages; ++stage) {
      residual = a[stage] * residual + 1;
      times[stage + 1] = times[stage] + b[stage] * residual;
    }
    return times;
  }();

  /// The time step times the spectral radius. The scheme is stable to 4.66 on the negative real axis,
  /// near which the upwind operator's largest eigenvalues lie, and to 3.34 on the imaginary one.
  static constexpr double safe_radius = 3.9;
  /// The time step times the highest angular frequency of any pole.
  static constexpr double safe_oscillation = 1;
};

}  // namespace curlew
