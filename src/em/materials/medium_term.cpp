#include "em/materials/medium_term.hpp"

#include <fmt/format.h>

#include "device/launch.hpp"
#include "dg/space/piola_map.hpp"
#include "em/materials/medium_data.hpp"
#include "em/materials/pole_energy_meter.hpp"

namespace curlew::em {
namespace {

/// ε⁻¹ as it acts on the stored (covariant) fields. Empty unless ε is a tensor and an element is curved.
template <class T>
std::vector<Mat3<T>> bent_inverses_of(const dg::Discretisation& space, const dg::Material& material,
                                      const std::vector<int>& elements, kernels::NodeItems items) {
  const auto shape = [&](int element) { return space.part.shape(space.part.elements[element]); };
  const auto is_curved = [&](int element) { return shape(element).is_curved(); };
  if (material.permittivity.is_scalar() || std::none_of(elements.begin(), elements.end(), is_curved)) {
    return {};
  }

  const Tensor unbent = inverse(material.permittivity.tensor());
  std::vector<Mat3<T>> inverses(items.count());
  for (int entry = 0; entry < items.entries; ++entry) {
    for (int node = 0; node < items.nodes; ++node) {
      const dg::PiolaMap piola{shape(elements[entry]).deformation(space.element.nodes()[node])};
      inverses[items.number(entry, node)] = convert<T>(piola.to_stored() * unbent * piola.from_stored());
    }
  }
  return inverses;
}

template <class T>
class MediumTerm final : public dg::Term<T> {
 public:
  MediumTerm(const dg::Discretisation& space, const dg::Material& material, const std::vector<int>& elements)
      : device_(space.device),
        items_{static_cast<int>(elements.size()), space.element.node_count()},
        elements_(device_, space.tiling.slots(elements)),
        owners_(checkpoint::as_owners(elements)),
        medium_(space, material),
        inverse_permittivity_(convert<T>(inverse(material.permittivity.tensor()))),
        bent_inverses_(device_, bent_inverses_of<T>(space, material, elements, items_)) {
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

  bool is_of_medium() const override { return true; }

  bool stores_energy() const override { return energy_.has_value(); }
  void energy_product(const T* a, const T* b, const device::Summation& summation,
                      double* joules) const override {
    energy_->measure(a, b, summation, joules);
  }

  void add_rates(const dg::TermInput<T>& input, const kernels::RateSink<T>& rates) const override {
    for_each(device_, items_.count(),
             kernels::MediumCurrents<T>{items_, elements_.data(), medium_.view(), inverse_permittivity_,
                                        bent_inverses_.data(), input.fields, rates, input.state});
  }

 private:
  device::Device& device_;
  kernels::NodeItems items_;
  device::Buffer<int> elements_;
  std::vector<mesh::LocalFace> owners_;
  MediumData<T> medium_;
  Mat3<T> inverse_permittivity_;
  device::Buffer<Mat3<T>> bent_inverses_;
  std::optional<PoleEnergyMeter<T>> energy_;
};

}  // namespace

void add_medium_terms(dg::Solver& solver) {
  const dg::Discretisation& space = solver.space();
  for (int number = 0; const dg::MaterialSettings& settings : space.media.materials()) {
    const int own = number++;
    if (!settings.material.carries_currents() || settings.material.is_pml) continue;
    for (const auto& [level, elements] :
         by_level(space.part, space.elements_of_material(own), std::identity{})) {
      add_term<MediumTerm>(solver, level, space, settings.material, elements);
    }
  }
}

}  // namespace curlew::em
