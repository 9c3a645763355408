#include "dg/operator/integrator.hpp"

#include <numeric>

namespace curlew::dg {
namespace {

using Polynomial = Integrator::Polynomial;
using Stages = std::vector<Integrator::Stage>;

/// The five-stage, fourth-order low-storage Runge-Kutta scheme of Carpenter and Kennedy (1994).
Stages runge_kutta_stages() {
  constexpr std::array a{0.0,
                         -567301805773.0 / 1357537059087,
                         -2404267990393.0 / 2016746695238,
                         -3550918686646.0 / 2091501179385,
                         -1275806237668.0 / 842570457699,
                         0.0};
  constexpr std::array b{1432997174477.0 / 9575080441755, 5161836677717.0 / 13612068292357,
                         1720146321549.0 / 2090206949498, 3134564353537.0 / 4481467310338,
                         2277821191437.0 / 14882151754819};
  Stages stages;
  stages.reserve(b.size());
  for (std::size_t i = 0; i < b.size(); ++i) {
    stages.push_back({1, b[i], a[i + 1], i > 0, i + 1 < b.size(), false});
  }
  return stages;
}

/// 1 + linear L + square L²
struct Factor {
  double linear, square;
};

/// Each factor is applied as  w = q + (square / linear) L q,  and then  q += linear L w.
Stages stages_of(std::initializer_list<Factor> factors) {
  Stages stages;
  for (const auto [linear, square] : factors) {
    if (square != 0) stages.push_back({.dt = square / linear, .b = 1});
    stages.push_back({.dt = linear, .b = 1, .adds_to_next = square != 0});
  }
  return stages;
}

std::vector<Polynomial> inputs_of(const Stages& stages) {
  const std::size_t terms = stages.size() + 1;
  std::vector<Polynomial> inputs{Polynomial(terms)};
  inputs[0][0] = 1;
  Polynomial residual(terms);
  for (const Integrator::Stage& stage : stages) {
    Polynomial next = inputs[inputs.size() - (stage.adds_to_next ? 2 : 1)];
    for (std::size_t power = 1; power < terms; ++power) {
      const double increment = residual[power] + stage.dt * inputs.back()[power - 1];
      next[power] += stage.b * increment;
      residual[power] = stage.next_a * increment;
    }
    inputs.push_back(next);
  }
  return inputs;
}

/// The derivatives at t = 0 of the Lagrange polynomial that is 1 at the sample time `time`.
Polynomial derivatives_of_sample(double time) {
  Polynomial product{1};
  for (const double other : Integrator::sample_times) {
    if (other == time) continue;
    product.push_back(0);
    for (std::size_t power = product.size(); power-- > 0;) {
      product[power] = ((power > 0 ? product[power - 1] : 0) - other * product[power]) / (time - other);
    }
  }
  double factorial = 1;
  for (std::size_t power = 1; power < product.size(); ++power) {
    factorial *= static_cast<double>(power);
    product[power] *= factorial;
  }
  return product;
}

Integrator made_of(const Stages& stages, double safe_radius) {
  Integrator integrator{stages, safe_radius, inputs_of(stages), {}};
  integrator.forcing_weights.resize(stages.size());
  for (std::size_t sample = 0; sample < Integrator::sample_times.size(); ++sample) {
    const Polynomial derivatives = derivatives_of_sample(Integrator::sample_times[sample]);
    for (std::size_t stage = 0; stage < stages.size(); ++stage) {
      integrator.forcing_weights[stage][sample] =
          std::inner_product(derivatives.begin(), derivatives.end(), integrator.inputs[stage].begin(), 0.0);
    }
  }
  return integrator;
}

}  // namespace

const Integrator& Integrator::of(IntegratorKind kind) {
  // Five stages are stable to 4.66 on the negative real axis, near which the largest eigenvalues lie, and to
  // 3.34 on the imaginary one. Fourteen are stable to 18.5 and 6.1.
  static const std::array all{
      made_of(runge_kutta_stages(), 3.9),
      // The same stability polynomial in factors, ordered to minimise round-off in local time stepping.
      made_of(stages_of({{0.036470354124056512, 0.11431039466558875},
                         {0.26301977659183692, 0},
                         {0.70050986928410657, 0.16630138862080623}}),
              3.9),
      // The polynomial of Niegemann, Diehl and Busch (2012) in factors, ordered to minimise round-off.
      made_of(stages_of({{0.44008128811052039, 0.060954966127630086},
                         {0.11225394685641052, 0.0035888153454376347},
                         {0.098050374362207542, 0.012429169847103802},
                         {0.11279105493082832, 0.0046083230811047816},
                         {0.014982725143675177, 0.035246478638832171},
                         {0.11267907921497753, 0.0032192072231976978},
                         {0.10916153138138052, 0.0066757815336083734}}),
              13.5)};
  return all[static_cast<int>(kind)];
}

}  // namespace curlew::dg
