#include "dg/operator/tilted_time.hpp"

#include "device/launch.hpp"
#include "dg/space/piola_map.hpp"

namespace curlew::dg {
namespace {

template <class T>
TiltCoupling<T> coupling_of(const mesh::PartElement& element, const PiolaMap& map,
                            const Discretisation& space) {
  const Point& a = space.scheme.tilt;
  const Tensor crossing{{0, -a.z, a.y}, {a.z, 0, -a.x}, {-a.y, a.x, 0}};
  const auto stored = [&](const Tensor& constant) {
    return map.to_stored() * inverse(constant) * crossing * map.from_stored();
  };
  const Tensor of_h = stored(space.media.permittivity(element)),
               of_e = stored(space.media.permeability(element));
  Tensor sum = of_h * of_e;
  sum = {sum.x + Point{1, 0, 0}, sum.y + Point{0, 1, 0}, sum.z + Point{0, 0, 1}};
  return {convert<T>(of_h), convert<T>(of_e), convert<T>(inverse(sum))};
}

}  // namespace

template <class T>
TiltedTime<T>::TiltedTime(const Discretisation& space, kernels::TileRange tiles)
    : space_(space), tiles_(tiles) {
  std::vector<TiltedElement> elements;
  std::vector<TiltCoupling<T>> couplings(1);  // for idle lanes
  const auto slot_of = [&](int tile) { return tile / space.scheme.columns * kernels::tile_size; };
  for (int slot = slot_of(tiles.begin); slot < slot_of(tiles.end); ++slot) {
    const mesh::PartElement* const element = space.tiling.element_in(slot);
    elements.emplace_back();
    if (element == nullptr) continue;
    const element::Shape shape = space.part.shape(*element);
    elements.back() = {static_cast<int>(couplings.size()), shape.is_curved() ? 1 : 0};
    for (int node = 0; node < (shape.is_curved() ? space.element.node_count() : 1); ++node) {
      couplings.push_back(coupling_of<T>(*element, {shape.deformation(space.element.nodes()[node])}, space));
    }
  }
  elements_ = {space.device, elements};
  couplings_ = {space.device, couplings};
}

template <class T>
void TiltedTime<T>::apply(const kernels::FieldView<T>& whole_batch) const {
  const kernels::NodeItems items{tiles_.size() * kernels::tile_size, space_.element.node_count()};
  for_each(space_.device, items.count(),
           TiltRates<T>{items, tiles_.begin * kernels::tile_size, space_.batch(), elements_.data(),
                        couplings_.data(), whole_batch});
}

template class TiltedTime<float>;
template class TiltedTime<double>;

}  // namespace curlew::dg
