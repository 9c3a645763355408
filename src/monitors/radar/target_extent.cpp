#include "monitors/radar/target_extent.hpp"

#include <algorithm>
#include <numbers>
#include <vector>

#include "dg/space/surface.hpp"

namespace curlew::monitors {
namespace {

void add_nodes(const mesh::LocalFace& face, const dg::Discretisation& space, std::vector<Point>& points) {
  const element::Shape shape = space.part.shape(space.part[face.element]);
  for (int i = 0; i < space.element.face_node_count(); ++i) {
    points.push_back(shape.position(space.element.nodes()[space.element.face_node(face.face, i)]));
  }
}

/// This rank's nodes within the surface's box at which the background meets a wall, a port or another medium.
std::vector<Point> skin_of_the_body(const dg::Surface& surface, const dg::Discretisation& space) {
  const auto is_another_medium = [&](const dg::Material& material) {
    return material.is_physical() && material != surface.medium();
  };
  const auto is_skin = [&](const mesh::PartElement& element, const mesh::FaceNeighbour& neighbour) {
    return space.media.material(element.regions) == surface.medium() &&
           (space.media.wall(neighbour) != nullptr ||
            is_another_medium(space.media.material(neighbour.regions)));
  };
  std::vector<Point> points;
  for (const mesh::LocalFace& face : faces_where(space.part, is_skin)) add_nodes(face, space, points);
  std::erase_if(points, [&](const Point& at) { return !surface.sheet().bounds().contains(at); });
  return points;
}

Bounds bounds_of(const std::vector<Point>& own_points, const parallel::Communicator& ranks) {
  Bounds own, all;
  for (const Point& point : own_points) own.include(point);
  for (const Bounds& part : ranks.all_gather(own)) {
    if (part.min.x > part.max.x) continue;
    all.include(part.min);
    all.include(part.max);
  }
  return all;
}

/// The smaller of the box about the centre that holds the points, and the ellipsoid of that box's
/// proportions.
TargetExtent::Hull hull_of(const std::vector<Point>& own_points, const Point& centre,
                           const parallel::Communicator& ranks) {
  const Bounds bounds = bounds_of(own_points, ranks);
  Vec3<double> half{};
  for (int axis = 0; axis < 3; ++axis) {
    constexpr double thinnest = 1e-6;  // a flat plate has no proportions
    half[axis] = std::max(
        {bounds.max[axis] - centre[axis], centre[axis] - bounds.min[axis], thinnest * bounds.longest_side()});
  }
  double reach = 0;
  for (const Point& point : own_points) {
    const Point offset = point - centre;
    reach = std::max(reach, norm(Point{offset.x / half.x, offset.y / half.y, offset.z / half.z}));
  }
  reach = ranks.max(reach);
  const bool is_ellipsoid = std::numbers::pi / 6 * reach * reach * reach < 1;
  return {(is_ellipsoid ? reach : 1) * half, is_ellipsoid};
}

}  // namespace

TargetExtent find_target_extent(const dg::Surface& surface, const dg::Discretisation& space) {
  std::vector<Point> around;
  for (const dg::SurfaceFace& own : surface.own_faces()) add_nodes(own.face, space, around);
  std::vector<Point> body = skin_of_the_body(surface, space);
  if (space.ranks.max(body.empty() ? 0 : 1) == 0) body = around;
  const Bounds bounds = bounds_of(body, space.ranks);
  const Point centre = 0.5 * (bounds.min + bounds.max);
  return {centre, hull_of(body, centre, space.ranks), hull_of(around, centre, space.ranks)};
}

}  // namespace curlew::monitors
