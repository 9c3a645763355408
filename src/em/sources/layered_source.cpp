#include "em/sources/layered_source.hpp"

#include "device/launch.hpp"
#include "dg/space/piola_map.hpp"
#include "dg/time/system.hpp"
#include "em/sources/layered_signals.hpp"
#include "em/sources/layered_wave.hpp"

namespace curlew::em {
namespace {

using Waves = std::shared_ptr<const std::vector<LayeredSignals>>;

template <class T>
class LayeredTerm final : public dg::Term<T> {
 public:
  LayeredTerm(const dg::Discretisation& space, const dg::LayerStack& stack,
              const std::vector<dg::SurfaceFace>& faces, Waves waves)
      : device_(space.device), waves_(std::move(waves)) {
    for (const dg::SurfaceFace& outside : faces) {
      faces_.insert(faces_.end(), {{outside.face, false}, {space.part.other_side(outside.face), false}});
    }
    std::int64_t count = 0;
    for (const LayeredSignals& wave : *waves_) count += wave.count();
    const std::int64_t per_face = space.element.face_node_count(), items = per_face * std::ssize(faces_);
    std::vector<NeighbourNode> neighbours(items);
    std::vector<EH<T>> patterns(count * items);
#pragma omp parallel for schedule(dynamic, 64)
    for (std::int64_t i = 0; i < items / 2; ++i) {
      const auto node = static_cast<int>(i % per_face);
      std::vector<EH<double>> physical;
      for (const int side : {0, 1}) {
        const std::int64_t face = i / per_face * 2 + side, item = face * per_face + node;
        const mesh::LocalFace &own = faces_[face].face, beyond = space.part.other_side(own);
        const mesh::PartElement& element = space.part[own.element];
        const element::Shape shape = space.part.shape(element);
        const Barycentric& at = space.element.nodes()[space.element.face_node(own.face, node)];
        neighbours[item] = {space.tiling.slot(beyond.element), space.element.face_node(beyond.face, node)};
        if (side == 0) {
          physical = patterns_at(shape.position(at), stack.layer_at(space.part.triangle(own).centre()));
        }
        const Tensor to_stored = (side == 0 ? -1.0 : 1.0) *
                                 dg::PiolaMap{shape.deformation(at)}.thickened(element.factors).to_stored();
        for (std::int64_t signal = 0; signal < count; ++signal) {
          patterns[signal * items + item] = convert<T>(to_stored * physical[signal]);
        }
      }
    }
    neighbours_ = {device_, neighbours};
    patterns_ = {device_, patterns};
    signals_ = device::Buffer<double>(device_, count);
  }

  std::vector<dg::GhostFace> ghost_faces() const override { return faces_; }

  void set_ghosts(const dg::TermInput<T>& input, const kernels::Ghosts<T>& ghosts) const override {
    const double* const signals =
        input.varying(device_, signals_, [this](const kernels::StageTime& time, std::span<double> values) {
          for (const LayeredSignals& wave : *waves_) {
            for (int i = 0; i < time.samples; ++i) wave.add(time.times[i], time.weights[i], values);
            values = values.subspan(wave.count());
          }
        });
    input.launch(device_, ghosts.column_size,
                 LayeredWave<T>{neighbours_.data(), patterns_.data(), signals, std::ssize(signals_),
                                input.fields, ghosts});
  }

 private:
  std::vector<EH<double>> patterns_at(const Point& point, int layer) const {
    std::vector<EH<double>> all;
    for (const LayeredSignals& wave : *waves_) {
      std::ranges::copy(wave.patterns_at(point, layer), std::back_inserter(all));
    }
    return all;
  }

  device::Device& device_;
  Waves waves_;
  std::vector<dg::GhostFace> faces_;  // alternately outside and inside
  device::Buffer<NeighbourNode> neighbours_;
  device::Buffer<EH<T>> patterns_;
  device::Buffer<double> signals_;  // scratch space
};

/// How long before it would reach the origin a wave can first touch the bounds, by way of any layer.
double lead_of(const Point& direction, const dg::LayerStack& stack, const Bounds& bounds) {
  Point nearest = bounds.min;
  for (int axis = 0; axis < 3; ++axis) {
    nearest[axis] = direction[axis] > 0 ? bounds.min[axis] : bounds.max[axis];
  }
  double first = dot(direction, nearest);
  for (const double place : stack.interfaces()) {
    first =
        std::min(first, dot(direction, nearest + (place - dot(nearest, stack.normal())) * stack.normal()));
  }
  return -first / (si::c0 * stack.medium_before(direction)->speed());
}

}  // namespace

double add_layered_waves(dg::Solver& solver, const dg::Surface& surface, const dg::LayerStack& stack,
                         const std::vector<PlaneWaveDrive>& sources) {
  const dg::Discretisation& space = solver.space();
  const Bounds& bounds = surface.sheet().bounds();
  double delay = -Bounds::infinity;
  for (const PlaneWaveDrive& source : sources) {
    delay = std::max(delay, lead_of(source.wave.direction, stack, bounds));
  }
  space.ranks.together([&] {
    const auto waves = std::make_shared<std::vector<LayeredSignals>>();
    for (const PlaneWaveDrive& source : sources) waves->emplace_back(stack, source, delay, bounds);
    const auto element_of = [](const dg::SurfaceFace& own) { return own.face.element.value(); };
    for (const auto& [level, faces] : by_level(space.part, surface.own_faces(), element_of)) {
      add_term<LayeredTerm>(solver, level, space, stack, faces, waves);
    }
  });
  return delay;
}

}  // namespace curlew::em
