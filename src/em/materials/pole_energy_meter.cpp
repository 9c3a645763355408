#include "em/materials/pole_energy_meter.hpp"

#include <algorithm>
#include <array>

#include "dg/space/piola_map.hpp"
#include "signal/modified_lorentz.hpp"

namespace curlew::em {
namespace {

static_assert(2 * signal::most_modified_poles <= PoleEnergy<float>::most_coupled);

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

template <class T>
std::vector<T> by_rows(const Matrix& matrix, const auto& factor_of_row) {
  std::vector<T> values;
  for (int row = 0; row < matrix.rows(); ++row) {
    for (int column = 0; column < matrix.columns(); ++column) {
      values.push_back(static_cast<T>(factor_of_row(row) * matrix(row, column)));
    }
  }
  return values;
}

}  // namespace

PoleEnergyForm::PoleEnergyForm(const std::vector<signal::Pole>& poles) {
  const auto first_coupled = std::find_if(poles.begin(), poles.end(), std::mem_fn(&signal::Pole::is_coupled));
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

template <class T>
PoleEnergyMeter<T>::PoleEnergyMeter(const dg::Discretisation& space, const dg::Material& material,
                                    const std::vector<int>& elements) {
  const element::ReferenceElement& reference = space.element;
  std::vector<typename PoleEnergy<T>::Element> entries;
  std::vector<Mat3<T>> metrics;
  for (const int index : elements) {
    const element::Shape shape = space.part.shape(space.part.elements[index]);
    entries.push_back(
        {si::eps0 * volume_of(shape.corners()) / 2, shape.is_curved() ? std::ssize(metrics) : -1});
    if (!shape.is_curved()) continue;
    for (const Barycentric& point : reference.quadrature().points) {
      metrics.push_back(
          convert<T>(inverse(dg::PiolaMap{shape.deformation(point)}.weight(Tensor::identity()))));
    }
  }
  const PoleEnergyForm form(material.poles);
  elements_ = {space.device, entries};
  metrics_ = {space.device, metrics};
  weights_ = {space.device, form.weights};
  mass_factor_ = {space.device, by_rows<T>(reference.mass_factor(), [](int /*row*/) { return 1.0; })};
  to_quadrature_ = {space.device, by_rows<T>(reference.to_quadrature(), [&](int point) {
                      return std::sqrt(reference.quadrature().weights[point]);
                    })};
  const auto count = static_cast<int>(elements.size());
  terms_ = {{count, metrics.empty() ? reference.node_count() : reference.to_quadrature().rows()},
            {count, reference.node_count()},
            nullptr,
            nullptr,
            elements_.data(),
            mass_factor_.data(),
            to_quadrature_.data(),
            metrics_.data(),
            form.lone,
            form.coupled,
            weights_.data()};
}

template <class T>
void PoleEnergyMeter<T>::measure(const T* a, const T* b, const device::Summation& summation,
                                 double* joules) const {
  PoleEnergy<T> terms = terms_;
  terms.first = a;
  terms.second = b;
  summation(terms.items.count(), terms, joules);
}

template class PoleEnergyMeter<float>;
template class PoleEnergyMeter<double>;

}  // namespace curlew::em
