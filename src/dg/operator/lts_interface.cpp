#include "dg/operator/lts_interface.hpp"

#include <utility>

#include <cmath>

#include "device/launch.hpp"

namespace curlew::dg {
namespace {

using Row = std::array<double, kernels::traces_per_step>;

/// Writes a polynomial in h L as a weighted sum of the stages' inputs. Input k has degree k.
Row in_terms_of_inputs(Row polynomial, const Integrator& integrator) {
  Row weights{};
  for (int trace = kernels::traces_per_step - 1; trace >= 0; --trace) {
    const Integrator::Polynomial& input = integrator.inputs[trace];
    weights[trace] = polynomial[trace] / input[trace];
    for (int power = 0; power <= trace; ++power) polynomial[power] -= weights[trace] * input[power];
  }
  return weights;
}

/// A stage's input for a step that is `ratio` times the neighbour's, and starts when that is `late` of the
/// way through its own. Between its ends, the neighbour follows the step's polynomial.
Row input_for(int stage, double ratio, double late, const Integrator& integrator) {
  Row polynomial{};
  for (int power = 0; power < kernels::traces_per_step; ++power) {
    double derivative = 1;  // of t to this power, without the power of t
    for (int order = 0; order <= power; derivative *= power - order++) {
      const double slope = late == 0
                               ? (order == power ? 1 : 0)
                               : integrator.inputs.back()[power] * derivative * std::pow(late, power - order);
      polynomial[power] += integrator.inputs[stage][order] * std::pow(ratio, order) * slope;
    }
  }
  return polynomial;
}

/// The faces of a level that meet neighbours of one kind on another level, with no wall between them.
std::vector<GhostFace> faces_towards(int other_level, mesh::FaceNeighbour::Kind kind, int level,
                                     const Discretisation& space) {
  std::vector<GhostFace> faces;
  for (int index = space.part.levels[level].begin; index < space.part.levels[level].end; ++index) {
    for (int face = 0; face < faces_per_element; ++face) {
      const mesh::FaceNeighbour& neighbour = space.part.elements[index].faces[face];
      if (neighbour.kind == kind && std::cmp_equal(neighbour.level, other_level) &&
          space.media.wall(neighbour) == nullptr) {
        faces.push_back({{mesh::LocalElement{index}, face}, false});
      }
    }
  }
  return faces;
}

/// Where each tile's faces lie in the list of all columns' faces. They are in the order of their elements.
template <class T>
auto by_tiles(const std::vector<GhostFace>& faces, kernels::TileRange plain_tiles,
              const Discretisation& space) {
  const kernels::TileRange tiles = space.batch().tiles(plain_tiles);
  std::vector<typename kernels::BlendByTile<T>::Faces> runs(faces.empty() ? 0 : tiles.size());
  for (int column = 0, number = 0; column < space.scheme.columns; ++column) {
    for (const GhostFace& own : faces) {
      const int slot = space.batch().slot(space.tiling.slot(own.face.element), column);
      auto& [begin, end] = runs[slot / kernels::tile_size - tiles.begin];
      if (begin == end) begin = number;
      end = ++number;
    }
  }
  return runs;
}

}  // namespace

LtsWeights::LtsWeights(const Integrator& integrator) {
  const auto weights = [&](int stage, double ratio, double late) {
    return in_terms_of_inputs(input_for(stage, ratio, late, integrator), integrator);
  };
  for (int stage = 0; stage + 1 < kernels::traces_per_step; ++stage) {
    from_finer[stage] = {stage, stage + 1, weights(stage, 2, 0)};
    in_first_half[stage] = {stage, stage + 1, weights(stage, 0.5, 0)};
    in_second_half[stage] = {stage == 0 ? kernels::traces_per_step - 1 : -1, kernels::traces_per_step,
                             weights(stage, 0.5, 0.5)};
  }
}

template <class T>
LtsInterface<T>::LtsInterface(const Discretisation& space, int level, int other_level, OperatorData<T>& op,
                              HaloExchange<T>& exchange)
    : device_(&space.device), exchange_(&exchange), op_(op.view(level)) {
  for (Faces* const faces : {&own_, &arrived_}) {
    const mesh::FaceNeighbour::Kind kind =
        faces == &own_ ? mesh::FaceNeighbour::Kind::own_element : mesh::FaceNeighbour::Kind::other_rank;
    const std::vector<GhostFace> ghosts = faces_towards(other_level, kind, level, space);
    std::vector<kernels::InterfaceFace> sources;
    for (int column = 0; column < space.scheme.columns; ++column) {
      for (const GhostFace& ghost : ghosts) {
        const mesh::FaceNeighbour& neighbour = space.part.neighbour(ghost.face);
        sources.push_back(
            faces == &own_
                ? kernels::InterfaceFace{space.batch().slot(space.tiling.slot(neighbour.index), column),
                                         neighbour.face * op_.nodes_per_face}
                : kernels::InterfaceFace{op.slots().of_shared(neighbour.index, column),
                                         faces_per_element * op_.nodes_per_face});
      }
    }
    *faces = {{*device_, sources},
              {*device_, kernels::traces_per_step * sources.size() * op_.nodes_per_face},
              exchange.add_slots(static_cast<int>(sources.size()))};
    op.link_ghosts(ghosts, faces->first_slot);
    if (faces == &own_) faces_by_tile_ = {*device_, by_tiles<T>(ghosts, op.tiles(level).all(), space)};
  }
}

template <class T>
kernels::BlendTraces<T> LtsInterface<T>::blend_of(const Faces& faces, const kernels::TraceBlend& rule,
                                                  kernels::FieldView<const T> from) const {
  const std::int64_t items = std::ssize(faces.sources) * op_.nodes_per_face;
  kernels::BlendTraces<T> blend{from,
                                faces.sources.data(),
                                op_.face_nodes,
                                op_.nodes_per_face,
                                items,
                                faces.traces.data(),
                                rule.latest,
                                rule.count,
                                {},
                                exchange_->slot(faces.first_slot)};
  std::copy(rule.weights.begin(), rule.weights.end(), blend.weights);
  return blend;
}

template <class T>
void LtsInterface<T>::launch(const kernels::BlendTraces<T>& blend) const {
  for_each(*device_, blend.items, blend);
}

template class LtsInterface<float>;
template class LtsInterface<double>;

}  // namespace curlew::dg
