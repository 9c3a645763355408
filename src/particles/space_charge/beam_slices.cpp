#include "particles/space_charge/beam_slices.hpp"

namespace curlew::particles {
namespace {

using Samples = std::span<const BeamSample>;

double weight_of(Samples samples) {
  double sum = 0;
  for (const BeamSample& each : samples) sum += each.weight;
  return sum;
}

auto mean_in(Samples samples, const auto& value_of) {
  std::remove_cvref_t<std::invoke_result_t<decltype(value_of), const BeamSample&>> sum{};
  for (const BeamSample& each : samples) sum = sum + each.weight * std::invoke(value_of, each);
  return 1 / weight_of(samples) * sum;
}

struct SliceMoments {
  SliceMoments(Samples samples, const std::array<Point, 3>& axes, double mass)
      : weight(weight_of(samples)),
        path(mean_in(samples, &BeamSample::path)),
        momentum(mean_in(samples, [](const BeamSample& each) { return norm(each.momentum); })),
        gamma(std::hypot(momentum, mass) / mass),
        centre(mean_in(samples, &BeamSample::position)),
        element_sizes(
            mean_in(samples, [&](const BeamSample& each) { return extents_of(each.element, axes); })) {
    for (int axis = 0; axis < 3; ++axis) {
      sigmas[axis] = std::sqrt(mean_in(samples, [&](const BeamSample& each) {
        return std::pow(dot(each.position - centre, axes[axis]), 2);
      }));
    }
  }

  double weight, path, momentum, gamma;
  Point centre, element_sizes, sigmas{};
};

/// Completes a beam that runs along mirror planes, and returns the count of its copies.
int add_images(std::span<const MirrorPlane> mirrors, std::vector<BeamSample>& beam, Bounds& bounds) {
  int copies = 1;
  for (const MirrorPlane& mirror : mirrors) {
    const Point mean = mean_in(beam, &BeamSample::momentum), normal = mirror.kept.normal;
    if (mirror.is_electric || std::abs(dot(mean, normal)) > 0.7 * norm(mean)) continue;
    for (BeamSample image : std::vector(beam)) {
      image.position = mirror.kept.image_of(image.position);
      image.momentum = image.momentum - 2 * dot(image.momentum, normal) * normal;
      beam.push_back(image);
    }
    for (const Point& corner : {bounds.min, bounds.max}) bounds.include(mirror.kept.image_of(corner));
    copies *= 2;
  }
  return copies;
}

}  // namespace

std::vector<BeamSlice> slices_of(std::vector<BeamSample> beam, const Species& species, Bounds bounds,
                                 std::span<const MirrorPlane> mirrors, int order) {
  constexpr std::size_t least_count = 16, most_slices = 16;
  const std::size_t count = std::min(beam.size() / least_count, most_slices);
  if (count == 0 || !(weight_of(beam) > 0)) return {};
  const int copies = add_images(mirrors, beam, bounds);
  const Point mean = mean_in(beam, &BeamSample::momentum);
  const std::array<Point, 3> axes = axes_along(1 / norm(mean) * mean);
  const SliceMoments whole(beam, axes, species.mass);
  if (!(norm(mean) > whole.momentum / 2)) return {};

  const double coupling = volt_metres_per_charge * species.charge * species.charge;
  const Point spanning = spanning_sigmas_in(bounds, axes);
  const auto blur_of = [&](const SliceMoments& own) {
    return half_resolved / (order + 1) * own.element_sizes;
  };
  // The force of a line or a point would be infinite.
  const auto sizes_of = [&](const SliceMoments& own) {
    Point sizes{};
    for (int axis = 0; axis < 3; ++axis) sizes[axis] = std::max(own.sigmas[axis], blur_of(own)[axis] / 2);
    return sizes;
  };
  std::vector<BeamSlice> slices;
  const auto add = [&](const SliceMoments& own, int axis, double force, double cancelled) {
    if (!(own.weight > 0) || own.sigmas[axis] >= spanning[axis]) return;
    slices.push_back({axis, own.weight / copies, own.path, own.momentum, sizes_of(own)[axis],
                      own.element_sizes[axis], force, cancelled, own.centre});
  };

  const Point of_all = sizes_of(whole);
  const double reach = std::max({of_all.x, of_all.y, whole.gamma * of_all.z});
  add(whole, 2, 0.2 * coupling * whole.weight / std::pow(whole.gamma * reach, 2), 0);
  std::ranges::sort(beam, {}, [&](const BeamSample& each) { return dot(each.position, axes[2]); });
  for (std::size_t i = 0; i < count; ++i) {
    const auto first = [&](std::size_t slice) { return beam.size() / copies * slice / count * copies; };
    const SliceMoments own(Samples(beam).subspan(first(i), first(i + 1) - first(i)), axes, species.mass);
    const Point sizes = sizes_of(own), blur = blur_of(own);
    // A bunch that is flat in its rest frame acts as a longer one.
    const double per_metre = std::min(own.weight / (std::sqrt(12) * own.sigmas.z),
                                      own.gamma * whole.weight / (2 * (sizes.x + sizes.y)));
    const double left = 1 / (own.gamma * own.gamma);
    for (const int axis : {0, 1}) {
      add(own, axis, left * coupling * per_metre / (sizes.x + sizes.y),
          (std::pow(own.gamma, -0.28) - left) * coupling * per_metre /
              (std::hypot(sizes.x, blur.x) + std::hypot(sizes.y, blur.y)));
    }
  }
  return slices;
}

}  // namespace curlew::particles
