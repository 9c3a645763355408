#include "dg/edges/wedge.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace curlew::dg {
namespace {

/// An element on the way round an edge, by its corners. The edge joins `a` and `b`. The way enters by the
/// face that also has `c`, and leaves by the one that has `d`.
struct Turn {
  mesh::GlobalElement element;
  int a, b, c, d;

  mesh::GlobalFace entry() const { return {element, d}; }
  mesh::GlobalFace exit() const { return {element, c}; }
};

Turn next_turn(const Turn& turn, const mesh::Mesh& mesh) {
  const mesh::GlobalFace beyond = mesh[turn.element].neighbours[turn.c];
  const auto periodic = mesh.periodic_faces.find(turn.exit());
  const mesh::CornerOrder& order =
      periodic == mesh.periodic_faces.end() ? mesh::same_corner_order : periodic->second;
  const auto matched = [&](int corner) {
    return corner_of_face(beyond.face(), order[corner < turn.c ? corner : corner - 1]);
  };
  return {beyond.element(), matched(turn.a), matched(turn.b), matched(turn.d), beyond.face()};
}

/// The linearised element's corners, from the middle of the edge. These offsets are the same for all
/// periodic copies of an element.
struct Offsets {
  Point b, c, d;
};

Offsets offsets_of(const Turn& turn, const mesh::Mesh& mesh) {
  const element::Shape shape = mesh.shape(mesh[turn.element]);
  Barycentric middle{};
  middle[turn.a] = middle[turn.b] = 0.5;
  const Tensor deformation = shape.deformation(middle);
  const auto offset = [&](int corner) {
    return deformation * (shape.corners()[corner] - position_in(shape.corners(), middle));
  };
  return {offset(turn.b), offset(turn.c), offset(turn.d)};
}

Tensor axes_of(const Offsets& first) {
  const Point z = 1 / norm(first.b) * first.b;
  const auto unit_across = [](const Point& vector, const Point& axis) {
    const Point across = vector - dot(vector, axis) * axis;
    return 1 / norm(across) * across;
  };
  const Point x = unit_across(first.c, z);
  return {x, unit_across(unit_across(first.d, z), x), z};
}

/// Empty if the ring ends on another kind of wall, or if it belongs to the face at its other end.
std::optional<Wedge> wedge_from(const Turn& start, const mesh::Mesh& mesh, const Media& media) {
  std::vector<Turn> turns{start};
  while (is_passable(turns.back().exit(), mesh, media)) turns.push_back(next_turn(turns.back(), mesh));
  const std::optional<bool> ends_electric = is_electric_wall(turns.back().exit(), mesh, media);
  if (!ends_electric || turns.back().exit() < start.entry()) return std::nullopt;

  const Corners corners = mesh.corners(mesh[start.element]);
  const Offsets first = offsets_of(start, mesh);
  Wedge wedge{.ends = {corners[start.a], corners[start.b]},
              .vertices = {mesh[start.element].vertices[start.a], mesh[start.element].vertices[start.b]},
              .axes = axes_of(first),
              .length = 2 * norm(first.b),
              .is_electric = {is_electric_wall(start.entry(), mesh, media).value(), *ends_electric}};
  for (const Turn& turn : turns) {
    const Offsets own = offsets_of(turn, mesh);
    const Wedge::Sector sector{turn.element, wedge.axes * own.c, wedge.axes * own.d};
    wedge.angle += std::arg(in_cross_section(sector.second) / in_cross_section(sector.first));
    wedge.sectors.push_back(sector);
  }
  return wedge;
}

}  // namespace

bool is_passable(mesh::GlobalFace face, const mesh::Mesh& mesh, const Media& media) {
  const mesh::Tetrahedron& element = mesh[face.element()];
  const std::optional<Boundary>& named = media.boundary(element.surfaces[face.face()]);
  return element.neighbours[face.face()].exists() && (!named || named->is_periodic() || named->is_penetrable);
}

std::optional<bool> is_electric_wall(mesh::GlobalFace face, const mesh::Mesh& mesh, const Media& media) {
  const mesh::GroupSet surfaces = mesh[face.element()].surfaces[face.face()];
  if (is_passable(face, mesh, media) || media.is_port(surfaces)) return std::nullopt;
  const std::optional<Boundary>& named = media.boundary(surfaces);
  const Boundary& wall = named ? *named : Media::default_boundary();
  if (!wall.is_conductor && !wall.is_magnetic) return std::nullopt;
  return wall.is_conductor;
}

std::vector<Wedge> find_wedges(const mesh::Mesh& mesh, const Media& media) {
  std::vector<Wedge> wedges;
  for (int index = 0; index < faces_per_element * mesh.size(); ++index) {
    const mesh::GlobalFace face(mesh::GlobalElement{index / faces_per_element}, index % faces_per_element);
    if (!is_electric_wall(face, mesh, media).has_value()) continue;
    for (int edge = 0; edge < 3; ++edge) {
      const auto corner = [&](int i) { return corner_of_face(face.face(), (edge + i) % 3); };
      std::optional<Wedge> wedge =
          wedge_from({face.element(), corner(0), corner(1), corner(2), face.face()}, mesh, media);
      if (wedge && (wedge->is_sharp() || wedge->is_concave() || wedge->is_mixed())) {
        wedges.push_back(std::move(*wedge));
      }
    }
  }
  return wedges;
}

}  // namespace curlew::dg
