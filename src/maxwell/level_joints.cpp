#include "maxwell/level_joints.hpp"

#include <cmath>

#include "device/launch.hpp"
#include "maxwell/integrator.hpp"

namespace curlew {
namespace {

using Row = std::array<double, traces_per_step>;

/// The weights that make this polynomial of the stages' inputs. Input k has degree k.
Row in_terms_of_inputs(Row polynomial, const Integrator& integrator) {
  Row weights{};
  for (int trace = traces_per_step - 1; trace >= 0; --trace) {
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
  for (int power = 0; power < traces_per_step; ++power) {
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

}  // namespace

template <class T>
LevelJoints<T>::LevelJoints(const Discretisation& space, int level, Neighbours neighbours,
                            OperatorData<T>& op, HaloExchange<T>& exchange)
    : device_(&space.device), exchange_(&exchange), op_(op.view(level)) {
  const Integrator& integrator = Integrator::of(space.scheme.integrator);
  const bool are_finer = neighbours == Neighbours::finer;
  for (int stage = 0; stage + 1 < traces_per_step; ++stage) {
    in_step_[stage] = in_terms_of_inputs(input_for(stage, are_finer ? 2 : 0.5, 0, integrator), integrator);
    in_second_half_[stage] = in_terms_of_inputs(input_for(stage, 0.5, 0.5, integrator), integrator);
  }

  for (Faces* const faces : {&own_, &arrived_}) {
    const Beyond::Kind kind = faces == &own_ ? Beyond::Kind::own_element : Beyond::Kind::other_rank;
    std::vector<GhostFace> ghosts;
    std::vector<JointFace> sources;
    for (int index = space.part.levels[level].begin; index < space.part.levels[level].end; ++index) {
      for (int face = 0; face < faces_per_element; ++face) {
        const Beyond& beyond = space.part.elements[index].faces[face];
        if (beyond.kind != kind || beyond.level != level + (are_finer ? -1 : 1) ||
            space.media.wall(beyond) != nullptr) {
          continue;
        }
        ghosts.push_back({{LocalElement{index}, face}, false});
        sources.push_back(
            faces == &own_
                ? JointFace{space.tiling.slot(beyond.index), beyond.face * op_.nodes_per_face}
                : JointFace{op.slots().of_shared(beyond.index), faces_per_element * op_.nodes_per_face});
      }
    }
    *faces = {{*device_, sources},
              {*device_, traces_per_step * sources.size() * op_.nodes_per_face},
              exchange.add_slots(static_cast<int>(sources.size()))};
    op.link_ghosts(ghosts, faces->first_slot);
  }
}

template <class T>
void LevelJoints<T>::blend_arrived(Phase phase) const {
  blend(arrived_, phase, {exchange_->halo(), FieldLayout::by_element(op_.nodes_per_face)});
}

template <class T>
void LevelJoints<T>::blend(const Faces& faces, Phase phase, FieldView<const T> from) const {
  const std::int64_t items = std::ssize(faces.sources) * op_.nodes_per_face;
  BlendTraces<T> blend{from,
                       faces.sources.data(),
                       op_.face_nodes,
                       op_.nodes_per_face,
                       items,
                       faces.traces.data(),
                       phase.stage,
                       phase.stage + 1,
                       {},
                       exchange_->slot(faces.first_slot)};
  if (!phase.is_in_step) {
    blend.latest = phase.stage == 0 ? traces_per_step - 1 : -1;
    blend.count = traces_per_step;
  }
  const Row& weights = (phase.is_in_step ? in_step_ : in_second_half_)[phase.stage];
  std::copy(weights.begin(), weights.end(), blend.weights);
  for_each(*device_, items, blend);
}

template class LevelJoints<float>;
template class LevelJoints<double>;

}  // namespace curlew
