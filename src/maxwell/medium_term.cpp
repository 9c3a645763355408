#include "maxwell/medium_term.hpp"

#include <fmt/format.h>

#include "device/launch.hpp"
#include "maxwell/bending.hpp"
#include "maxwell/medium_data.hpp"
#include "maxwell/pole_energy_meter.hpp"

namespace curlew {
namespace {

/// ε⁻¹ as it acts on the stored (covariant) fields. Empty unless ε is a tensor and an element is curved.
template <class T>
std::vector<Mat3<T>> bent_inverses_of(const Discretisation& space, const Material& material,
                                      const std::vector<int>& elements, NodeItems items) {
  const auto shape = [&](int element) { return space.part.shape(space.part.elements[element]); };
  const auto is_curved = [&](int element) { return shape(element).is_curved(); };
  if (material.permittivity.is_scalar() || std::none_of(elements.begin(), elements.end(), is_curved)) {
    return {};
  }

  const Tensor unbent = inverse(material.permittivity.tensor());
  std::vector<Mat3<T>> inverses(items.count());
  for (int entry = 0; entry < items.entries; ++entry) {
    for (int node = 0; node < items.nodes; ++node) {
      const Bending bending{shape(elements[entry]).bending(space.element.nodes()[node])};
      inverses[items.number(entry, node)] = convert<T>(bending.to_stored() * unbent * bending.from_stored());
    }
  }
  return inverses;
}

template <class T>
class MediumTerm final : public Term<T> {
 public:
  MediumTerm(const Discretisation& space, const Material& material, const std::vector<int>& elements)
      : device_(space.device),
        items_{static_cast<int>(elements.size()), space.element.node_count()},
        elements_(device_, space.tiling.slots(elements)),
        owners_(as_owners(elements)),
        medium_(space, material),
        inverse_permittivity_(convert<T>(inverse(material.permittivity.tensor()))),
        bent_inverses_(device_, bent_inverses_of<T>(space, material, elements, items_)) {
    if (!material.poles.empty()) energy_.emplace(space, material, elements);
  }

  std::int64_t state_size() const override { return medium_.numbers_per_node() * items_.count(); }

  StateTable state_table() const override {
    const int numbers = medium_.numbers_per_node();
    const auto start_of = [&](int entry) { return items_.number(entry, 0); };
    return {fmt::format("poles_{}", numbers),
            RowLayout::of(owners_, start_of, {{numbers, items_.count()}, {items_.nodes, tile_size}})};
  }

  bool is_of_medium() const override { return true; }

  bool stores_energy() const override { return energy_.has_value(); }
  void energy_product(const T* a, const T* b, const Summation& summation, double* joules) const override {
    energy_->measure(a, b, summation, joules);
  }

  void add_rates(const TermInput<T>& input, const RateSink<T>& rates) const override {
    for_each(device_, items_.count(),
             MediumCurrents<T>{items_, elements_.data(), medium_.view(), inverse_permittivity_,
                               bent_inverses_.data(), input.fields, rates, input.state});
  }

 private:
  Device& device_;
  NodeItems items_;
  Buffer<int> elements_;
  std::vector<LocalFace> owners_;
  MediumData<T> medium_;
  Mat3<T> inverse_permittivity_;
  Buffer<Mat3<T>> bent_inverses_;
  std::optional<PoleEnergyMeter<T>> energy_;
};

}  // namespace

void add_medium_terms(Solver& solver) {
  const Discretisation& space = solver.space();
  for (int number = 0; const MaterialSettings& settings : space.media.materials()) {
    const int own = number++;
    if (!settings.material.carries_currents() || settings.material.is_layer) continue;
    for (const auto& [level, elements] :
         by_level(space.part, space.elements_of_material(own), std::identity{})) {
      add_term<MediumTerm>(solver, level, space, settings.material, elements);
    }
  }
}

}  // namespace curlew
