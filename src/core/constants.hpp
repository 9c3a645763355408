#pragma once

#include <numbers>

namespace curlew {

inline constexpr double two_pi = 2 * std::numbers::pi;

}  // namespace curlew

/// Physical constants in SI, from CODATA 2018.
namespace curlew::si {

inline constexpr double c0 = 299792458.0;
inline constexpr double eps0 = 8.8541878128e-12;
inline constexpr double elementary_charge = 1.602176634e-19;
inline constexpr double mu0 = 1 / (eps0 * c0 * c0);
inline constexpr double z0 = mu0 * c0;

}  // namespace curlew::si
