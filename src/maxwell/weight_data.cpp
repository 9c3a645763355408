#include "maxwell/weight_data.hpp"

#include "maxwell/bending.hpp"

namespace curlew {
namespace {

template <class T>
WeightView<T> plan_weights(const Discretisation& space, const LevelRun& run) {
  WeightView<T> view{.points = quadrature_points(space.scheme.order)};
  for (int index = run.begin; index < run.end; ++index) {
    const PartElement& element = space.part.elements[index];
    const bool is_isotropic = space.media.material(element.regions).is_isotropic();
    if (is_isotropic && !space.part.shape(element).is_curved()) continue;
    const int tile = space.tiling.slot(index) / tile_size;
    view.tiles = {view.tiles.size() == 0 ? tile : view.tiles.begin, tile + 1};
    view.has_two = view.has_two || !is_isotropic;
  }
  return view;
}

template <class T>
void store_symmetric(T* first, const Tensor& weight) {
  store_vector(first, tile_size, convert<T>(weight.x));
  store_vector(first + 3 * tile_size, tile_size,
               convert<T>(Vec3<double>{weight.y.y, weight.y.z, weight.z.z}));
}

Tensor relative_inverse(const RelativeConstant& constant) {
  return constant.mean() * inverse(constant.tensor());
}

/// `chunk` has the layout of `view`. Idle lanes have no fields, so any weight will do for them.
template <class T>
void fill(const Discretisation& space, const WeightView<T>& view, T* chunk) {
#pragma omp parallel for
  for (int index = view.tiles.begin * tile_size; index < view.tiles.end * tile_size; ++index) {
    const PartElement* const own = space.tiling.element_in(index);
    const PartElement& element =
        own != nullptr ? *own : *space.tiling.element_in(view.tiles.begin * tile_size);
    const Material& material = space.media.material(element.regions);
    const Tensor for_e = relative_inverse(material.permittivity);
    const Tensor for_h = relative_inverse(material.permeability);
    for (int point = 0; point < view.points; ++point) {
      const Bending bending{space.part.shape(element).bending(space.element.quadrature().points[point])};
      T* const first = chunk + view.offset(index, point);
      store_symmetric(first, bending.weight(for_e));
      if (view.has_two) store_symmetric(first + view.matrix_entries * tile_size, bending.weight(for_h));
    }
  }
}

}  // namespace

template <class T>
WeightData<T>::WeightData(const Discretisation& space, int level)
    : view_(plan_weights<T>(space, space.part.levels[level])) {
  values_ = Buffer<T>(space.device, view_.offset(view_.tiles.end * tile_size, 0));
  view_.values = values_.data();

  constexpr int chunk_tiles = 1024;  // so that the host never holds them all
  std::vector<T> chunk;
  WeightView<T> part = view_;
  for (int tile = view_.tiles.begin; tile < view_.tiles.end; tile += chunk_tiles) {
    part.tiles = {tile, std::min(tile + chunk_tiles, view_.tiles.end)};
    chunk.resize(part.offset(part.tiles.end * tile_size, 0));
    fill(space, part, chunk.data());
    space.device.stream().copy(values_.data() + view_.offset(tile * tile_size, 0), chunk.data(),
                               chunk.size() * sizeof(T));
    space.device.stream().synchronize();
  }
}

template class WeightData<float>;
template class WeightData<double>;

}  // namespace curlew
