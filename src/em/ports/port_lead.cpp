#include "em/ports/port_lead.hpp"

#include <map>

#include "em/modes/floquet_modes.hpp"
#include "parallel/gather.hpp"

namespace curlew::em {
namespace {

/// The sine of an angle with the line that is more than the facets of a round wall make.
constexpr double askew = 0.25;

/// Coordinates along a line and across it.
class LineFrame {
 public:
  LineFrame(const mesh::Sheet& port, const Point& inward)
      : origin_(port.triangles().front().corners[0]),
        axis_(inward),
        across_(floquet_axes(axis_)),
        round_off_(1e-6 * port.bounds().longest_side()) {
    for (const mesh::Triangle& triangle : port.triangles()) {
      for (const Point& corner : triangle.corners) {
        for (int i = 0; i < 2; ++i) {
          low_[i] = std::min(low_[i], dot(corner - origin_, across_[i]));
          high_[i] = std::max(high_[i], dot(corner - origin_, across_[i]));
        }
      }
    }
  }

  /// Of the nearest corner. It is infinite for a shape that lies beside the line, or behind the port.
  double depth_of(std::span<const Point> corners) const {
    const auto range_along = [&](const Point& direction) {
      const auto place = [&](const Point& at) { return dot(at - origin_, direction); };
      const auto [first, last] = std::ranges::minmax(corners, {}, place);
      return std::pair{place(first), place(last)};
    };
    for (int i = 0; i < 2; ++i) {
      const auto [first, last] = range_along(across_[i]);
      if (first > high_[i] + round_off_ || last < low_[i] - round_off_) return INFINITY;
    }
    const auto [nearest, farthest] = range_along(axis_);
    return farthest < -round_off_ ? INFINITY : std::max(nearest, 0.0);
  }

  bool is_across(const mesh::Triangle& face) const { return std::abs(dot(face.normal(), axis_)) > askew; }
  bool is_across(const mesh::EdgeKey& edge) const {
    const Point along = edge.end(1) - edge.end(0);
    return norm(cross(along, axis_)) > askew * norm(along);
  }

 private:
  Point origin_, axis_;
  std::array<Point, 2> across_;
  std::array<double, 2> low_{}, high_{};
  double round_off_;
};

/// A face of a wall, or between two media.
struct Border {
  mesh::Triangle face;
  bool is_wall;
  bool is_end;  ///< beyond which the line may go on unchanged
};

std::vector<Border> borders_along(const LineFrame& line, const dg::Discretisation& space) {
  const dg::Media& media = space.media;
  std::vector<Border> own;
  for (const mesh::PartElement& element : space.part.elements) {
    for (int side = 0; side < faces_per_element; ++side) {
      const mesh::FaceNeighbour& beyond = element.faces[side];
      const bool is_outer = beyond.kind == mesh::FaceNeighbour::Kind::nothing;
      const dg::Boundary* const wall = media.wall(beyond);
      const bool is_wall = is_outer || wall != nullptr || media.is_port(beyond.surfaces);
      if (!is_wall && media.material(beyond.regions) == media.material(element.regions)) continue;
      const mesh::Triangle face = mesh::Triangle::of_face(element.corners, side);
      if (std::isinf(line.depth_of(face.corners))) continue;
      const bool is_open =
          is_outer ? media.is_port(beyond.surfaces) || wall->is_open : media.material(beyond.regions).is_pml;
      own.push_back({face, is_wall, is_open || media.material(element.regions).is_pml});
    }
  }
  return gathered(space.ranks, own);
}

}  // namespace

double lead_of(const dg::Surface& port, const dg::Discretisation& space) {
  std::vector<Point> inward;
  if (!port.own_faces().empty()) {
    inward.push_back(-space.part.triangle(port.own_faces().front().face).normal());
  }
  const LineFrame line(port.sheet(), gathered(space.ranks, inward).front());
  double lead = INFINITY;
  // An edge with a wall's face on one side only is a rim, as where a strip ends or changes its width.
  std::map<mesh::EdgeKey, std::set<mesh::EdgeKey>> walls_at;
  std::set<mesh::EdgeKey> at_ends;
  for (const auto& [face, is_wall, is_end] : borders_along(line, space)) {
    if (!is_end && line.is_across(face)) lead = std::min(lead, line.depth_of(face.corners));
    for (int i = 0; i < 3; ++i) {
      if (is_end) at_ends.insert(face.edge(i));
      if (is_wall) walls_at[face.edge(i)].emplace(face.edge(i).end(0), face.corners[(i + 2) % 3]);
    }
  }
  for (const auto& [edge, walls] : walls_at) {
    if (walls.size() > 1 || at_ends.contains(edge) || !line.is_across(edge)) continue;
    lead = std::min(lead, line.depth_of(std::array{edge.end(0), edge.end(1)}));
  }
  return lead;
}

}  // namespace curlew::em
