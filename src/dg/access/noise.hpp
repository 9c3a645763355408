// Noise that does not depend on the ranks or the backend.
#pragma once

#include <functional>

#include "dg/time/solver.hpp"

namespace curlew::dg {

/// Gives the largest value of E in V/m. H gets as much energy.
using NoiseAmplitude = std::function<double(const mesh::PartElement&)>;

void set_noise(Solver& solver, const NoiseAmplitude& amplitude);
/// Each seed has a noise of its own.
void add_noise(Solver& solver, const NoiseAmplitude& amplitude, int seed);

/// The same for the terms' own variables, with `factor` times the amplitudes that they ask for.
void add_noise_to_terms(Solver& solver, double factor, int seed);

}  // namespace curlew::dg
