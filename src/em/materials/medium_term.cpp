#include "em/materials/medium_term.hpp"

#include <fmt/format.h>

#include "device/launch.hpp"
#include "dg/space/piola_map.hpp"
#include "dg/time/system.hpp"
#include "em/materials/pole_energy.hpp"
#include "em/materials/pole_energy_form.hpp"
#include "signal/modified_lorentz.hpp"

namespace curlew::em {
namespace {

static_assert(2 * signal::most_modified_poles <= PoleEnergy<float>::most_coupled);

/// Whether the stored E differs from the field that the medium feels, by the Piola map or the edge
/// correction.
bool is_mapped(const mesh::PartElement& element) {
  return element.curved_shape >= 0 || !element.factors.are_one();
}

/// ε⁻¹, times each axis's share of the currents.
Tensor rates_per_current(const dg::Material& material) {
  return inverse(material.permittivity.tensor()) * material.current_by_axis();
}

/// That as it acts on the stored fields. Empty unless it is a tensor and an element is mapped.
template <class T>
std::vector<Mat3<T>> mapped_inverses_of(const dg::Discretisation& space, const dg::Material& material,
                                        const std::vector<int>& elements, kernels::NodeItems items) {
  const auto has_a_map = [&](int index) { return is_mapped(space.part.elements[index]); };
  if ((material.permittivity.is_scalar() && material.has_isotropic_currents()) ||
      std::ranges::none_of(elements, has_a_map)) {
    return {};
  }

  const Tensor physical = rates_per_current(material);
  std::vector<Mat3<T>> inverses(items.count());
  for (int entry = 0; entry < items.entries; ++entry) {
    const mesh::PartElement& element = space.part.elements[elements[entry]];
    for (int node = 0; node < items.nodes; ++node) {
      const dg::PiolaMap piola{space.part.shape(element).deformation(space.element.nodes()[node])};
      const Tensor to_felt = element.factors.electric() * piola.from_stored();
      inverses[items.number(entry, node)] = convert<T>(inverse(to_felt) * physical * to_felt);
    }
  }
  return inverses;
}

/// Integrates the poles' energy density over some elements of one medium.
template <class T>
class PoleEnergyMeter {
 public:
  PoleEnergyMeter(const dg::Discretisation& space, const dg::Material& material,
                  const std::vector<int>& elements)
      : nodes_{static_cast<int>(elements.size()), space.element.node_count()}, form_(material.poles) {
    const element::ReferenceElement& reference = space.element;
    std::vector<typename PoleEnergy<T>::Element> entries;
    std::vector<Mat3<T>> metrics;
    for (const int index : elements) {
      const mesh::PartElement& element = space.part.elements[index];
      const element::Shape shape = space.part.shape(element);
      const bool has_metric = is_mapped(element) || !material.has_isotropic_currents();
      entries.push_back({si::eps0 * volume_of(shape.corners()) / 2, has_metric ? std::ssize(metrics) : -1});
      if (!has_metric) continue;
      for (const Barycentric& point : reference.quadrature().points) {
        const dg::PiolaMap piola{shape.deformation(point)};
        const Tensor to_felt = element.factors.electric() * piola.from_stored();
        metrics.push_back(convert<T>(determinant(piola.gradient) * transposed(to_felt) *
                                     material.current_by_axis() * to_felt));
      }
    }
    rows_ = {nodes_.entries, metrics.empty() ? nodes_.nodes : reference.to_quadrature().rows()};
    elements_ = {space.device, entries};
    metrics_ = {space.device, metrics};
    weights_ = {space.device, form_.weights};
    const Matrix weighted = dg::weighted_to_quadrature(reference);
    mass_factor_ = {space.device, interleaved<T>({&reference.mass_factor()}, 1)};
    to_quadrature_ = {space.device, interleaved<T>({&weighted}, 1)};
  }

  /// The form's diagonal, with an entry for each axis of each variable.
  std::vector<double> diagonal() const {
    std::vector<double> all;
    for (int i = 0; i < form_.lone; ++i) all.insert(all.end(), 3, form_.weights[i]);
    for (int i = 0; i < form_.coupled; ++i) {
      all.insert(all.end(), 3, std::abs(form_.weights[form_.lone + i * (form_.coupled + 1)]));
    }
    return all;
  }

  /// Queues the inner product of two states, which is the energy if they are the same.
  void measure(const T* a, const T* b, const device::Summation& summation, double* joules) const {
    summation(rows_.count(),
              PoleEnergy<T>{rows_, nodes_, a, b, elements_.data(), mass_factor_.data(), to_quadrature_.data(),
                            metrics_.data(), form_.lone, form_.coupled, weights_.data()},
              joules);
  }

 private:
  kernels::NodeItems nodes_, rows_{};
  PoleEnergyForm form_;
  device::Buffer<typename PoleEnergy<T>::Element> elements_;
  device::Buffer<T> mass_factor_, to_quadrature_;
  device::Buffer<Mat3<T>> metrics_;
  device::Buffer<double> weights_;
};

template <class T>
class MediumTerm final : public dg::Term<T> {
 public:
  MediumTerm(const dg::Discretisation& space, const dg::Material& material, const std::vector<int>& elements)
      : device_(space.device),
        items_{static_cast<int>(elements.size()), space.element.node_count()},
        slots_(space.tiling.slots(elements)),
        elements_(device_, slots_),
        owners_(checkpoint::as_owners(elements)),
        medium_(space, material),
        inverse_permittivity_(convert<T>(rates_per_current(material))),
        mapped_inverses_(device_, mapped_inverses_of<T>(space, material, elements, items_)) {
    if (!material.poles.empty()) energy_.emplace(space, material, elements);
  }

  std::int64_t state_size() const override { return medium_.numbers_per_node() * items_.count(); }

  dg::StateTable state_table() const override {
    const int numbers = medium_.numbers_per_node();
    const auto start_of = [&](int entry) { return items_.number(entry, 0); };
    return {fmt::format("poles_{}", numbers),
            checkpoint::RowLayout::of(owners_, start_of,
                                      {{numbers, items_.count()}, {items_.nodes, kernels::tile_size}})};
  }

  std::optional<dg::Bulk<T>> bulk() const override {
    return dg::Bulk<T>{{.currents = ades(), .column_size = state_size()}, slots_};
  }

  bool stores_energy() const override { return energy_.has_value(); }
  void energy_product(const T* a, const T* b, const device::Summation& summation,
                      double* joules) const override {
    energy_->measure(a, b, summation, joules);
  }
  std::vector<double> energy_weights() const override { return energy_->diagonal(); }

  void add_rates(const dg::TermInput<T>& input, const kernels::RateSink<T>& rates) const override {
    input.launch(device_, items_.count(),
                 kernels::MediumCurrents<T>{ades(), elements_.data(), input.fields, rates, input.state});
  }

 private:
  kernels::MediumAdes<T> ades() const {
    return {items_, medium_.view(), inverse_permittivity_, mapped_inverses_.data()};
  }

  device::Device& device_;
  kernels::NodeItems items_;
  std::vector<int> slots_;
  device::Buffer<int> elements_;
  std::vector<mesh::LocalFace> owners_;
  MediumData<T> medium_;
  Mat3<T> inverse_permittivity_;
  device::Buffer<Mat3<T>> mapped_inverses_;
  std::optional<PoleEnergyMeter<T>> energy_;
};

}  // namespace

void add_medium_terms(dg::Solver& solver) {
  const dg::Discretisation& space = solver.space();
  for (int number = 0; number < std::ssize(space.media.materials()); ++number) {
    const dg::Material& material = space.media.materials()[number].material;
    if (!material.carries_currents() || material.is_pml) continue;
    for (const auto& [level, elements] :
         by_level(space.part, space.elements_of_material(number), std::identity{})) {
      add_term<MediumTerm>(solver, level, space, material, elements);
    }
  }
}

}  // namespace curlew::em
