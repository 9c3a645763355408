// Band-limited interpolation of a radar echo between directions of incidence.
//
// The scattered field is linear in the incident field on the target. There, any plane wave is very nearly a
// weighted sum of a few others: about 2ka of each polarization in one plane, and a margin. By reciprocity the
// same weights w serve for receiving, so the echo is  wᵀ M w,  with M the bistatic matrix of those few.
//
// A pivoted Cholesky factorisation of the waves' Gram matrix over the target chooses them from the wanted
// waves themselves. It thus suits any arc, cone, list or grid, and never takes more than solving each would.
#pragma once

#include <span>
#include <vector>

#include "core/complex.hpp"
#include "monitors/radar/aspects.hpp"
#include "monitors/radar/target_extent.hpp"

namespace curlew::monitors {

/// The numbers of the waves that must be solved, up to this wave number. The first is wave 0. It stops once
/// it has more than `most`.
std::vector<int> choose_waves(const Aspects& aspects, const TargetExtent& target, double wave_number,
                              int most);

/// The far field  r E exp(+jkr)  that returns from a wave of 1 V/m, in metres, with phases about the target's
/// centre. The first letter is the received polarization.
struct Echo {
  Complex vv, hh, hv;
};

struct EchoSweep {
  std::vector<Echo> echoes;  ///< for each aspect
  double error;              ///< the largest RMS error of an interpolated incident field on the target
};

/// `bistatic` is [sent][received] over the `solved` waves, with phases about the mesh's origin.
EchoSweep interpolate_echoes(const Aspects& aspects, const TargetExtent& target, double wave_number,
                             const std::vector<int>& solved, std::span<const Complex> bistatic);

}  // namespace curlew::monitors
