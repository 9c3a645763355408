#pragma once

#include <complex>
#include <functional>
#include <vector>

#include "core/band.hpp"

namespace curlew::signal {

/// Fits  Z(s) = r0 + Σ r s / (s + pole)  to an impedance, over a range of angular frequencies. Returns r0 and
/// then each r. None is negative, so the fit is passive. The resistance counts most, since the loss follows
/// it.
std::vector<double> fit_foster(const std::function<std::complex<double>(double)>& impedance_at,
                               const Band& range, const std::vector<double>& poles);

}  // namespace curlew::signal
