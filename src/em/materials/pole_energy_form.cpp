#include "em/materials/pole_energy_form.hpp"

#include <algorithm>
#include <array>

namespace curlew::em {
namespace {

/// The block of P for two coupled poles, as [[uu, uv], [vu, vv]]. It solves  Aᵀ P + P B = -2 aᵀ b,  where A
/// and B are the poles' state matrices, and a and b their heat coefficients.
std::array<std::array<double, 2>, 2> gramian_block(const signal::Pole& a, const signal::Pole& b) {
  const double uu = -2 * a.heat_of_u * b.heat_of_u, uv = -2 * a.heat_of_u * b.heat_of_v;
  const double vu = -2 * a.heat_of_v * b.heat_of_u, vv = -2 * a.heat_of_v * b.heat_of_v;
  // Eliminating the entries uu and vv leaves a 2×2 system for uv and vu.
  const double decay = a.decay + b.decay, wa = a.resonance, wb = b.resonance;
  const double gap = (wa - wb) * (wa + wb);
  const double right = wb * uv - wa * vu + (wa * wa - wb * wb) * uu / decay;
  const double by_uv = wb * (gap / decay - a.decay), by_vu = wa * (gap / decay + b.decay);
  const double determinant = by_vu * wa - by_uv * wb;
  const double p_uv = (-vv * by_vu - right * wb) / determinant;
  const double p_vu = (right * wa + vv * by_uv) / determinant;
  const double p_uu = (wa * p_vu + wb * p_uv - uu) / decay;
  return {{{p_uu, p_uv}, {p_vu, (uv + a.decay * p_uv + wb * p_uu) / wa}}};
}

}  // namespace

PoleEnergyForm::PoleEnergyForm(const std::vector<signal::Pole>& poles) {
  const auto first_coupled = std::ranges::find_if(poles, &signal::Pole::is_coupled);
  for (auto pole = poles.begin(); pole != first_coupled; ++pole) {
    weights.insert(weights.end(), pole->resonance != 0 ? 2 : 1,
                   pole->drive != 0 ? std::abs(pole->current / pole->drive) : 0);
  }
  lone = static_cast<int>(weights.size());
  coupled = 2 * static_cast<int>(poles.end() - first_coupled);
  for (int row = 0; row < coupled; ++row) {
    for (auto pole = first_coupled; pole != poles.end(); ++pole) {
      const auto pair = gramian_block(first_coupled[row / 2], *pole)[row % 2];
      weights.insert(weights.end(), pair.begin(), pair.end());
    }
  }
}

}  // namespace curlew::em
