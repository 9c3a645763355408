// Fits by modified Lorentz poles, which are passive together though not one by one.
//
// A Lorentz line's loss falls off only as a power of the distance from it. That of silicon falls by three
// decades within an octave, which takes lines whose tails cancel. To keep such a sum passive, the fit varies
// not the poles' strengths but a spectral factor of the loss,
//   W(s) = Σ √γ (α f0 + β s) / (s² + γ s + f0²),   s = j f,   and   -Im ε = f |W|².
// The loss is then never negative, and the strengths follow from it, as the Kramers-Kronig relations demand.
#pragma once

#include "signal/pole_fit.hpp"

namespace curlew::signal {

inline constexpr int most_modified_poles = 16;

/// The largest of a fit's errors, each divided by its tolerance. Errors of ε are multiplied by `strictness`.
double misfit_of(const PoleFit& fit, double strictness = 1);

/// The samples must be in order of rising frequency.
PoleFit fit_modified_lorentz(const std::vector<PermittivitySample>& samples, const Band& band,
                             double strictness = 1);

}  // namespace curlew::signal
