#include "particles/sources/surface_points.hpp"

#include "mesh/topology/named_sets.hpp"

namespace curlew::particles {
namespace {

std::vector<Cdf::Interval> areas_of(const std::vector<GroupName>& surfaces,
                                    const std::optional<Point>& direction, const mesh::MeshPart& part) {
  const double unit = 0x1p-48 * std::pow(part.outline.bounds.longest_side(), 2);
  std::vector<Cdf::Interval> intervals;
  for (const auto& [element, face] : faces_on(surfaces, part)) {
    const Point area = inward_area(part, element.value(), face, place_on(face, {1.0 / 3, 1.0 / 3, 1.0 / 3}));
    if (dot(area, direction.value_or(area)) >= 0) {
      intervals.push_back({element.value(), face, 0, std::llround(norm(area) / unit)});
    }
  }
  return intervals;
}

}  // namespace

Point inward_area(const mesh::MeshPart& part, int index, int face, const Point& place) {
  const mesh::PartElement& element = part.elements[index];
  const Edges<double> edges = edges_of(element.corners);
  const Tensor bending = part.shape(element).deformation(weights_of(place));
  return std::copysign(determinant(bending) / 2, edges.jacobian()) *
         (transposed(inverse(bending)) * edges.scaled_gradient(face));
}

std::vector<mesh::LocalFace> faces_on(const std::vector<GroupName>& surfaces, const mesh::MeshPart& part) {
  const std::vector<bool> is_named = mesh::sets_named(surfaces, part.outline.surfaces, "surface");
  return faces_where(part, [&](const auto& /*element*/, const mesh::FaceNeighbour& face) {
    return is_named[face.surfaces.value()];
  });
}

void spread_over(const std::vector<GroupName>& surfaces, const std::optional<Point>& direction,
                 std::int64_t count, ParticleLoader& loader, const StartOnSurface& start) {
  const Cdf cdf(loader.ranks.make_together([&] { return areas_of(surfaces, direction, loader.part); }),
                loader.space);
  loader.ranks.together([&] {
    if (cdf.total == 0) {
      throw InputError(loader.settings.origin,
                       "this direction leads into the mesh from no face of these surfaces. Turn it round.");
    }
    loader.make_in_threads(cdf.own.empty() ? 0 : count, [&](std::int64_t id, std::uint8_t kind, auto& own) {
      const std::array<double, 3> even = loader.quasi_random_point(id);
      const auto at =
          std::min(cdf.total - 1, static_cast<std::int64_t>(even[0] * static_cast<double>(cdf.total)));
      const auto interval = std::ranges::upper_bound(cdf.own, at, {}, &Cdf::Interval::end);
      if (interval == cdf.own.end() || interval->first > at) return;
      const auto [low, high] = std::minmax(even[1], even[2]);
      const Point place = place_on(interval->face, {low, high - low, 1 - high});
      const Point area = inward_area(loader.part, interval->element, interval->face, place);
      start({.place = place, .id = id, .element = interval->element, .kind = kind}, 1 / norm(area) * area,
            own);
    });
  });
}

}  // namespace curlew::particles
