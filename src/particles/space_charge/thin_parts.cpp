#include "particles/space_charge/thin_parts.hpp"

#include <numbers>

#include "particles/space_charge/bunch_shape.hpp"

namespace curlew::particles {
namespace {

/// The narrowest window that holds enough samples for their noise not to look like a thin part.
double least_window(const BeamSample& probe, std::span<const BeamSample> beam) {
  constexpr std::size_t enough = 24;
  if (beam.size() <= enough) return Bounds::infinity;
  std::vector<double> squares;
  squares.reserve(beam.size());
  for (const BeamSample& each : beam) {
    squares.push_back(dot(each.position - probe.position, each.position - probe.position));
  }
  std::ranges::nth_element(squares, squares.begin() + enough);
  return std::sqrt(squares[enough]) / 1.5;
}

/// The moments of the charge in a Gaussian window about a particle.
class Window {
 public:
  Window(const BeamSample& probe, std::span<const BeamSample> beam, double width) : width_(width) {
    for (const BeamSample& each : beam) {
      const Point offset = 1 / width * (each.position - probe.position);
      if (constexpr double reach = 4; dot(offset, offset) > reach * reach) continue;
      const double weight = each.weight * std::exp(-dot(offset, offset) / 2);
      weight_ += weight;
      momentum_ = momentum_ + weight * each.momentum;
      momentum_sizes_ += weight * norm(each.momentum);
      offsets_ = offsets_ + weight * offset;
      for (int axis = 0; axis < 3; ++axis) {
        squares_[axis] = squares_[axis] + weight * offset[axis] * offset;
      }
    }
  }

  std::optional<ThinPart> thin_part(const Corners& element) const {
    if (!(norm(momentum_) > 0.8 * momentum_sizes_)) return {};
    const auto [x, y, z] = axes_along(1 / norm(momentum_) * momentum_);
    // At one z, a cone's wall is as thin as a tube's. The floor keeps a tilted pancake from looking like one.
    const auto across = [&, z = z](const Point& a, const Point& b) {
      return covariance(a, b) - covariance(a, z) * covariance(b, z) / (covariance(z, z) + 0.04);
    };
    const double angle = std::atan2(2 * across(x, y), across(x, x) - across(y, y)) / 2;
    const Point broad = std::cos(angle) * x + std::sin(angle) * y, thin = cross(z, broad);
    // Smooth charge has a variance of 1, and a sharp edge one of 0.36.
    const double least = std::max(across(thin, thin), 0.0), most = std::max(across(broad, broad), least);
    if (!(least < 0.2)) return {};
    // A Gaussian of rms size σ shows the variance σ² / (σ² + width²).
    const auto widening = [](double variance) { return 1 / std::sqrt(std::max(1 - variance, 0.04)); };
    return ThinPart{.thickness = width_ * std::sqrt(least) * widening(least),
                    .breadth = width_ * std::sqrt(most) * widening(most),
                    .element_size = extents_of(element, {thin, broad, z}).x,
                    .weight = weight_ * widening(least) * widening(most),
                    .length = width_ * std::sqrt(two_pi * std::max(covariance(z, z), 0.0))};
  }

 private:
  double covariance(const Point& a, const Point& b) const {
    return dot(a, Tensor{squares_[0], squares_[1], squares_[2]} * b) / weight_ -
           dot(a, offsets_) * dot(b, offsets_) / (weight_ * weight_);
  }

  double width_;
  // These are weighted sums, with the offsets in widths.
  double weight_ = 0, momentum_sizes_ = 0;
  Point momentum_{}, offsets_{};
  std::array<Point, 3> squares_{};
};

}  // namespace

std::optional<ThinPart> thin_part_at(const BeamSample& probe, std::span<const BeamSample> beam, int order) {
  const double least = least_window(probe, beam), momentum = norm(probe.momentum);
  if (!(least < Bounds::infinity && momentum > 0)) return {};
  const Point extents = extents_of(probe.element, axes_along(1 / momentum * probe.momentum));
  const double blur = half_resolved * std::max(extents.x, extents.y) / (order + 1);
  // A narrow window follows a wall's curve, and a wide one sees a thicker wall.
  const double narrow = std::max(2 * blur, least), wide = 4 * blur;
  const auto part = Window(probe, beam, narrow).thin_part(probe.element);
  return part || wide <= narrow ? part : Window(probe, beam, wide).thin_part(probe.element);
}

std::vector<BeamSample> probes_of(std::span<const BeamSample> beam, std::size_t count) {
  std::vector<const BeamSample*> ordered;
  double all = 0;
  for (const BeamSample& each : beam) {
    ordered.push_back(&each);
    all += each.weight;
  }
  std::ranges::sort(ordered, {}, [](const BeamSample* each) {
    return std::array{each->path, each->position.z, each->position.y, each->position.x};
  });
  std::vector<BeamSample> probes;
  // An irrational offset keeps equal weights from ending exactly on a probe, where rounding would decide.
  const auto next = [&] {
    return (static_cast<double>(probes.size()) + std::numbers::inv_sqrtpi) / static_cast<double>(count) * all;
  };
  for (double so_far = 0; const BeamSample* each : ordered) {
    for (so_far += each->weight; probes.size() < count && next() < so_far;) probes.push_back(*each);
  }
  return probes;
}

double thickness_of(std::span<const BeamSample> beam, int order) {
  constexpr std::size_t count = 64;
  std::vector<double> thicknesses;
  for (const BeamSample& probe : probes_of(beam, count)) {
    if (const auto part = thin_part_at(probe, beam, order)) thicknesses.push_back(part->thickness);
  }
  std::ranges::sort(thicknesses);
  return thicknesses.size() > count / 4 ? thicknesses[count / 4] : Bounds::infinity;
}

}  // namespace curlew::particles
