#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "dg/space/scheme.hpp"

namespace curlew::dg {

/// A fourth-order scheme for  dq/dt = L q + f(t),  as the stages of a step of length 1.
struct Integrator {
  /// See LowStorageUpdate.
  struct Stage {
    double dt, b, next_a;
    bool reads_residual, writes_residual, adds_to_next;
  };

  /// The coefficients of 1, L, L² and so on.
  using Polynomial = std::vector<double>;

  /// The five Gauss-Lobatto times within a step at which a polynomial stage samples the forcing.
  static constexpr std::array<double, 5> sample_times{0, 0.17267316464601143, 0.5, 0.82732683535398857, 1};

  /// The largest safe Δt·ω, where ω is the highest angular frequency of any dispersive pole.
  static constexpr double safe_oscillation = 1;

  static const Integrator& of(IntegratorKind kind);

  int stage_count() const { return static_cast<int>(stages.size()); }
  bool has_residual() const { return stages.front().writes_residual; }

  /// The CFL limit. `radius` bounds the spectral radius, and `oscillation` the poles' angular frequencies.
  double longest_step(double radius, double oscillation = 0) const {
    return std::min(safe_radius / radius, safe_oscillation / oscillation);
  }

  std::vector<Stage> stages;
  /// The largest safe product of Δt and the spectral radius of an upwind operator.
  double safe_radius;
  /// Each stage's input as a polynomial in L, followed by the step's result.
  std::vector<Polynomial> inputs;
  /// For each stage, the weights of the forcing's samples that apply the same polynomial to d/dt.
  std::vector<std::array<double, sample_times.size()>> forcing_weights;
};

}  // namespace curlew::dg
