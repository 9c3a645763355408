#include "dg/operator/weight_data.hpp"

#include "dg/space/piola_map.hpp"

namespace curlew::dg {
namespace {

template <class T>
kernels::WeightView<T> plan_weights(const Discretisation& space, const mesh::LevelRun& run) {
  kernels::WeightView<T> view{.points = element::quadrature_points(space.scheme.order)};
  for (int index = run.begin; index < run.end; ++index) {
    const mesh::PartElement& element = space.part.elements[index];
    const bool is_isotropic = space.media.material(element.regions).is_isotropic();
    if (is_isotropic && !space.part.shape(element).is_curved()) continue;
    const int tile = space.tiling.slot(index) / kernels::tile_size;
    view.tiles = {view.tiles.size() == 0 ? tile : view.tiles.begin, tile + 1};
    view.has_two = view.has_two || !is_isotropic;
  }
  return view;
}

template <class T>
void store_symmetric(T* first, const Tensor& weight) {
  kernels::store_vector(first, kernels::tile_size, convert<T>(weight.x));
  kernels::store_vector(first + 3 * kernels::tile_size, kernels::tile_size,
                        convert<T>(Vec3<double>{weight.y.y, weight.y.z, weight.z.z}));
}

Tensor relative_inverse(const RelativeConstant& constant) {
  return constant.mean() * inverse(constant.tensor());
}

/// `chunk` has the layout of `view`. Idle lanes have no fields, so any weight will do for them.
template <class T>
void fill(const Discretisation& space, const kernels::WeightView<T>& view, T* chunk) {
#pragma omp parallel for
  for (int index = view.tiles.begin * kernels::tile_size; index < view.tiles.end * kernels::tile_size;
       ++index) {
    const mesh::PartElement* const own = space.tiling.element_in(index);
    const mesh::PartElement& element =
        own != nullptr ? *own : *space.tiling.element_in(view.tiles.begin * kernels::tile_size);
    const Material& material = space.media.material(element.regions);
    const Tensor for_e = relative_inverse(material.permittivity);
    const Tensor for_h = relative_inverse(material.permeability);
    for (int point = 0; point < view.points; ++point) {
      const PiolaMap piola{space.part.shape(element).deformation(space.element.quadrature().points[point])};
      T* const first = chunk + view.offset(index, point);
      store_symmetric(first, piola.weight(for_e));
      if (view.has_two)
        store_symmetric(first + view.matrix_entries * kernels::tile_size, piola.weight(for_h));
    }
  }
}

}  // namespace

template <class T>
WeightData<T>::WeightData(const Discretisation& space, int level)
    : view_(plan_weights<T>(space, space.part.levels[level])) {
  values_ = device::Buffer<T>(space.device, view_.offset(view_.tiles.end * kernels::tile_size, 0));
  view_.values = values_.data();

  constexpr int chunk_tiles = 1024;  // so that the host never holds them all
  std::vector<T> chunk;
  kernels::WeightView<T> part = view_;
  for (int tile = view_.tiles.begin; tile < view_.tiles.end; tile += chunk_tiles) {
    part.tiles = {tile, std::min(tile + chunk_tiles, view_.tiles.end)};
    chunk.resize(part.offset(part.tiles.end * kernels::tile_size, 0));
    fill(space, part, chunk.data());
    space.device.stream().copy(values_.data() + view_.offset(tile * kernels::tile_size, 0), chunk.data(),
                               chunk.size() * sizeof(T));
    space.device.stream().synchronize();
  }
}

template class WeightData<float>;
template class WeightData<double>;

}  // namespace curlew::dg
