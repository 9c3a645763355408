#include "maxwell/medium_term.hpp"

#include "device/launch.hpp"
#include "maxwell/bending.hpp"
#include "physics/medium_currents.hpp"

namespace curlew {
namespace {

template <class T>
std::vector<PoleRates<T>> rates_of(const std::vector<Pole>& poles, double time_unit) {
  const auto scaled = [&](double rate) { return static_cast<T>(rate * time_unit); };
  std::vector<PoleRates<T>> rates;
  rates.reserve(poles.size());
  for (const Pole& pole : poles) {
    rates.push_back({scaled(pole.drive), scaled(pole.decay), scaled(pole.resonance), scaled(pole.current)});
  }
  return rates;
}

/// The inverse permittivity as it acts on stored fields. Empty where the bending makes no difference to it.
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
        elements_(device_, elements),
        conductivity_(static_cast<T>(material.conduction() * space.scales.seconds())),
        inverse_permittivity_(convert<T>(inverse(material.permittivity.tensor()))),
        bent_inverses_(device_, bent_inverses_of<T>(space, material, elements, items_)) {
    const std::vector<PoleRates<T>> poles = rates_of<T>(material.poles, space.scales.seconds());
    for (const PoleRates<T>& pole : poles) state_size_ += pole.numbers() * items_.count();
    poles_ = Buffer<PoleRates<T>>(device_, poles);
  }

  std::int64_t state_size() const override { return state_size_; }

  void add_rates(const TermInput<T>& input, const RateSink<T>& rates) const override {
    for_each(device_, items_.count(),
             MediumCurrents<T>{items_, elements_.data(), conductivity_, poles_.data(),
                               static_cast<int>(poles_.size()), inverse_permittivity_, bent_inverses_.data(),
                               input.fields, rates, input.state});
  }

 private:
  Device& device_;
  NodeItems items_;
  Buffer<int> elements_;
  T conductivity_;
  Mat3<T> inverse_permittivity_;
  Buffer<Mat3<T>> bent_inverses_;
  Buffer<PoleRates<T>> poles_;
  std::int64_t state_size_ = 0;
};

}  // namespace

void add_medium_terms(Pipeline& pipeline, const Discretisation& space) {
  const std::vector<MaterialSettings>& materials = space.media.materials();
  std::vector<std::vector<int>> elements(materials.size());
  for (int index = 0; index < space.part.size(); ++index) {
    const GroupSet regions = space.part.elements[index].regions;
    if (space.media.material(regions).carries_currents()) {
      elements[space.media.material_number(regions)].push_back(index);
    }
  }
  for (std::size_t i = 0; i < materials.size(); ++i) {
    if (!elements[i].empty()) add_term<MediumTerm>(pipeline, space, materials[i].material, elements[i]);
  }
}

}  // namespace curlew
