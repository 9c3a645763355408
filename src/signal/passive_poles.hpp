// Fits by Drude, Lorentz and Debye poles, each of which is passive by itself.
//
// A checkpoint of format 1 holds such poles' state but not the poles, and gets them from here again. So what
// these functions return for a band of up to two decades must not change.
#pragma once

#include "signal/pole_fit.hpp"

namespace curlew::signal {

/// Fits up to six poles.
PoleFit fit_passive_poles(std::vector<PermittivitySample> samples, const Band& band);

/// Fits Debye poles alone, minimising the relative error of the loss as well as that of ε.
PoleFit fit_debye_poles(const std::vector<PermittivitySample>& samples, const Band& band,
                        double least_permittivity);

}  // namespace curlew::signal
