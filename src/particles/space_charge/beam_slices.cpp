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

class Slicer {
 public:
  Slicer(const Species& species, int order, int copies)
      : mass_(species.mass),
        coupling_(volt_metres_per_charge * species.charge * species.charge),
        order_(order),
        copies_(copies) {}

  void add_slices(std::vector<BeamSample> beam, std::size_t count, const Bounds& bounds) {
    const Point mean = mean_in(beam, &BeamSample::momentum);
    const std::array<Point, 3> axes = axes_along(1 / norm(mean) * mean);
    const SliceMoments whole(beam, axes, mass_);
    if (!(norm(mean) > whole.momentum / 2)) return;

    const Point spanning = spanning_sigmas_in(bounds, axes);
    const auto add = [&](const SliceMoments& own, int axis, const Forces& forces) {
      if (!(own.weight > 0) || own.sigmas[axis] >= spanning[axis]) return;
      slices.push_back({axis, own.weight / copies_, own.path, own.momentum, sizes_of(own)[axis],
                        own.element_sizes[axis], forces.widening, forces.cancelled, own.centre});
    };
    const Point of_all = sizes_of(whole);
    const double reach = std::max({of_all.x, of_all.y, whole.gamma * of_all.z});
    add(whole, BeamSlice::along_its_way,
        {0.2 * coupling_ * whole.weight / std::pow(whole.gamma * reach, 2), 0});
    std::ranges::sort(beam, {}, [&](const BeamSample& each) { return dot(each.position, axes[2]); });
    const auto first = [&](std::size_t slice) { return beam.size() / copies_ * slice / count * copies_; };
    for (std::size_t i = 0; i < count; ++i) {
      const SliceMoments own(Samples(beam).subspan(first(i), first(i + 1) - first(i)), axes, mass_);
      const Point sizes = sizes_of(own);
      // A bunch that is flat in its rest frame acts as a longer one.
      const double per_metre = std::min(own.weight / (std::sqrt(12) * own.sigmas.z),
                                        own.gamma * whole.weight / (2 * (sizes.x + sizes.y)));
      for (const int axis : {0, 1}) {
        add(own, axis, forces_in(per_metre, own.gamma, sizes, blur_per_size() * own.element_sizes));
      }
    }
  }

  /// Adds the parts around some of the first samples, which are those within the mesh. The slices come first.
  void add_parts(Samples beam, std::size_t count) {
    const std::vector<BeamSlice> whole_ones = slices;
    const Samples own = beam.first(beam.size() / copies_);
    const double weight_of_each = weight_of(own) / static_cast<double>(count);
    for (const BeamSample& probe : probes_of(own, count)) {
      const double momentum = norm(probe.momentum), gamma = std::hypot(momentum, mass_) / mass_;
      // Smooth charge counts as a part without a force, so that the way does not end where a thin one widens.
      const double smooth = 2 * blur_per_size() * std::cbrt(6 * volume_of(probe.element));
      BeamSlice& slice = slices.emplace_back(BeamSlice{BeamSlice::through_a_part, weight_of_each, probe.path,
                                                       momentum, smooth, 0, 0, 0, probe.position});
      const auto part = thin_part_at(probe, beam, order_);
      if (!part || part->thickness > 0.6 * least_sigma_near(probe.position, whole_ones)) continue;
      const double blur = blur_per_size() * part->element_size;
      const Point sizes{std::max(part->thickness, blur / 2), std::max(part->breadth, blur / 2), 0};
      const Forces forces = forces_in(part->weight / std::max(part->length, 4 * sizes.x / gamma), gamma,
                                      sizes, {blur, blur, 0});
      slice.sigma = sizes.x;
      slice.element_size = part->element_size;
      slice.force = forces.widening;
      slice.cancelled = forces.cancelled;
    }
  }

  std::vector<BeamSlice> slices;

 private:
  struct Forces {
    double widening, cancelled;
  };

  double blur_per_size() const { return half_resolved / (order_ + 1); }

  /// The force of a line or a point would be infinite.
  Point sizes_of(const SliceMoments& own) const {
    Point sizes{};
    for (int axis = 0; axis < 3; ++axis) {
      sizes[axis] = std::max(own.sigmas[axis], blur_per_size() * own.element_sizes[axis] / 2);
    }
    return sizes;
  }

  /// Across a long beam of so many particles per metre.
  Forces forces_in(double per_metre, double gamma, const Point& sizes, const Point& blur) const {
    const double left = 1 / (gamma * gamma);
    return {left * coupling_ * per_metre / (sizes.x + sizes.y),
            (std::pow(gamma, -0.28) - left) * coupling_ * per_metre /
                (std::hypot(sizes.x, blur.x) + std::hypot(sizes.y, blur.y))};
  }

  /// Of the nearest slice. Where a part is not much thinner, the slice gives its force with less noise.
  static double least_sigma_near(const Point& position, std::span<const BeamSlice> slices) {
    std::pair nearest{Bounds::infinity, Bounds::infinity};
    for (const BeamSlice& each : slices) {
      if (each.axis == BeamSlice::along_its_way) continue;
      nearest = std::min(nearest, {norm(each.position - position), each.sigma});
    }
    return nearest.second;
  }

  double mass_, coupling_;
  int order_, copies_;
};

}  // namespace

std::vector<BeamSlice> slices_of(std::vector<BeamSample> beam, const Species& species, Bounds bounds,
                                 std::span<const MirrorPlane> mirrors, int order) {
  constexpr std::size_t least_count = 16, most_slices = 16;
  const std::size_t count = std::min(beam.size() / least_count, most_slices);
  if (count == 0 || !(weight_of(beam) > 0)) return {};
  Slicer slicer(species, order, add_images(mirrors, beam, bounds));
  slicer.add_slices(beam, count, bounds);
  slicer.add_parts(beam, count);
  return std::move(slicer.slices);
}

}  // namespace curlew::particles
