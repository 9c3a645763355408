#include "particles/space_charge/bunch_shape.hpp"

#include <utility>

#include "parallel/gather.hpp"
#include "particles/draws.hpp"
#include "particles/space_charge/thin_parts.hpp"

namespace curlew::particles {
namespace {

/// A weighted mean of vectors, over all ranks.
class MeanVector {
 public:
  void add(double weight, const Point& value) {
    for (int axis = 0; axis < 3; ++axis) sums_[axis] += weight * value[axis];
    sums_[3] += weight;
  }
  Point over(const parallel::Communicator& ranks) {
    ranks.sum(sums_);
    return sums_[3] > 0 ? 1 / sums_[3] * Point{sums_[0], sums_[1], sums_[2]} : Point{};
  }

 private:
  std::array<double, 4> sums_{};
};

/// Some of a bunch's particles, projected on its cross-section. All ranks get the same.
std::vector<BeamSample> samples_of(const BunchShape& bunch, const LoadedParticles& loaded,
                                   const dg::Discretisation& space) {
  constexpr double most = 20000;
  const auto stride = static_cast<std::int64_t>(1 + bunch.count / most);
  std::vector<BeamSample> samples;
  for (const MeshParticle& each : loaded.inside) {
    if (std::cmp_not_equal(each.kind, bunch.kind)) continue;
    if (Draws(0, 0, each.id).uniform() * static_cast<double>(stride) > 1) continue;
    const Point offset = state_of(each, space.part).position - bunch.centre;
    samples.push_back({offset - dot(offset, bunch.axes[2]) * bunch.axes[2], each.momentum, each.weight, 0,
                       space.part.elements[each.element].corners});
  }
  return gathered(space.ranks, samples);
}

}  // namespace

std::array<Point, 3> axes_along(const Point& direction) {
  const Point beside = cross(direction, std::abs(direction.x) < 0.9 ? Point{1, 0, 0} : Point{0, 1, 0});
  const Point second = 1 / norm(beside) * beside;
  return {cross(second, direction), second, direction};
}

Point extents_of(const Corners& corners, const std::array<Point, 3>& axes) {
  Point extents{};
  for (int axis = 0; axis < 3; ++axis) {
    const auto along = [&](int corner) { return dot(corners[corner], axes[axis]); };
    const auto [low, high] = std::minmax({along(0), along(1), along(2), along(3)});
    extents[axis] = high - low;
  }
  return extents;
}

Point spanning_sigmas_in(const Bounds& bounds, const std::array<Point, 3>& axes) {
  Point sigmas{};
  for (int axis = 0; axis < 3; ++axis) {
    // An even spread has 0.29 of its span.
    for (int i = 0; i < 3; ++i) sigmas[axis] += std::abs((bounds.max - bounds.min)[i] * axes[axis][i]) / 4;
  }
  return sigmas;
}

double friction_in(const mesh::PartElement& element, int order) {
  return 2.8 * volt_metres_per_charge * std::pow(order + 1, 2) /
         std::pow(6 * volume_of(element.corners), 2.0 / 3);
}

double rounded(double value) {
  const double unit = std::pow(10, std::floor(std::log10(value)) - 1);
  return value > 0 ? unit * std::round(value / unit) : value;
}

BunchShape::BunchShape(int own_kind, const LoadedParticles& loaded, const dg::Discretisation& space)
    : kind(own_kind) {
  const auto mean_of = [&](const auto& value_of) {
    MeanVector mean;
    for (const MeshParticle& each : loaded.inside) {
      if (std::cmp_equal(each.kind, kind)) mean.add(each.weight, value_of(each));
    }
    return mean.over(space.ranks);
  };
  for (const MeshParticle& each : loaded.inside) {
    count += std::cmp_equal(each.kind, kind) ? 1 : 0;
    weight += std::cmp_equal(each.kind, kind) ? each.weight : 0;
  }
  count = space.ranks.sum(count);
  weight = space.ranks.sum(weight);
  const double mass = loaded.kinds[kind].species.mass;
  const Point momentum = mean_of([](const MeshParticle& each) { return each.momentum; });
  gamma = std::hypot(norm(momentum), mass) / mass;
  beta = norm(momentum) / (gamma * mass);
  constexpr double at_rest = 1e-4;
  axes = axes_along(beta > at_rest ? 1 / norm(momentum) * momentum : Point{0, 0, 1});
  centre = mean_of([&](const MeshParticle& each) { return state_of(each, space.part).position; });
  const double time = mean_of([](const MeshParticle& each) { return Point{each.time, 0, 0}; }).x;
  is_timed = mean_of([&](const MeshParticle& each) {
               return Point{std::abs(each.time - time), 0, 0};
             }).x > 1e-9 * time;

  const Point squares = mean_of([&](const MeshParticle& each) {
    const Point offset = Tensor{axes[0], axes[1], axes[2]} * (state_of(each, space.part).position - centre) -
                         Point{0, 0, beta * (each.time - time)};
    return Point{offset.x * offset.x, offset.y * offset.y, offset.z * offset.z};
  });
  sigmas = {std::sqrt(squares.x), std::sqrt(squares.y), std::sqrt(squares.z)};
  spanning_sigmas = spanning_sigmas_in(space.part.outline.bounds, axes);
  element_sizes = mean_of(
      [&](const MeshParticle& each) { return extents_of(space.part.elements[each.element].corners, axes); });
  if (!is_relativistic()) return;
  thickness = thickness_of(samples_of(*this, loaded, space), space.scheme.order);
  MeanVector on_its_way;
  if (space.ranks.is_root()) on_its_way.add(1, element_sizes);
  for (const mesh::Locator::Found& found :
       mesh::Locator(space.part)(way_through(space.part.outline.bounds), space.ranks)) {
    if (found.own) on_its_way.add(1, extents_of(space.part[found.own->element].corners, axes));
  }
  element_sizes = on_its_way.over(space.ranks);
}

std::vector<Point> BunchShape::way_through(const Bounds& bounds) const {
  constexpr int samples = 500;
  std::vector<Point> points;
  for (int i = 0; i < samples; ++i) {
    const Point point = centre + (i + 0.5) / samples * norm(bounds.max - bounds.min) * axes[2];
    if (bounds.contains(point)) points.push_back(point);
  }
  return points;
}

}  // namespace curlew::particles
