#include "em/modes/cross_section.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "core/text.hpp"
#include "mesh/topology/edge_chains.hpp"

namespace curlew::em {
namespace {

using Cell = Triangulation::Cell;
using Wall = Triangulation::Wall;
using Vertex = std::array<double, 3>;

Vertex key_of(const Point& point) { return {point.x, point.y, point.z}; }

struct Corner {
  Point vertex;
  element::FacePoint on_face;
};

Cell cell_of(int face, std::array<Corner, 3> corners) {
  std::ranges::sort(corners, {}, [](const Corner& each) { return key_of(each.vertex); });
  const auto& [a, b, c] = corners;
  return {face, {a.vertex, b.vertex, c.vertex}, {a.on_face, b.on_face, c.on_face}};
}

struct Fan {
  double angle = 0;
  int metal_sides = 0, magnetic_sides = 0;
  std::vector<mesh::EdgeKey> walls;

  bool is_rim_of_a_sheet() const { return metal_sides == 2 && walls.front() == walls.back(); }
  bool is_singular() const {
    const int sides = metal_sides + magnetic_sides;
    // Where the kind of wall changes, half the angle is as sharp.
    const double sharp = (metal_sides > 0 && magnetic_sides > 0 ? 0.65 : 1.3) * std::numbers::pi;
    return sides > 0 && 2 * angle > sharp * sides;
  }
};

std::map<Vertex, Fan> fans_of(const Triangulation& triangles) {
  std::map<Vertex, Fan> fans;
  for (const Cell& cell : triangles.cells) {
    for (int i = 0; i < 3; ++i) {
      Fan& fan = fans[key_of(cell.vertices[i])];
      const Point a = cell.vertices[(i + 1) % 3] - cell.vertices[i],
                  b = cell.vertices[(i + 2) % 3] - cell.vertices[i];
      fan.angle += std::atan2(norm(cross(a, b)), dot(a, b));
      for (const int other : {(i + 1) % 3, (i + 2) % 3}) {
        const auto wall = triangles.walls.find(cell.edge(other));
        if (wall == triangles.walls.end() || wall->second.kind == Wall::Kind::film) continue;
        ++(wall->second.kind == Wall::Kind::metal ? fan.metal_sides : fan.magnetic_sides);
        fan.walls.push_back(wall->first);
      }
    }
  }
  return fans;
}

/// Cuts the corner off each cell around a vertex.
void cut_around(const Point& tip, bool is_rim, Triangulation& triangles) {
  const auto towards = [&](const Point& far) { return tip + Triangulation::grading * (far - tip); };
  for (std::size_t index = 0, count = triangles.cells.size(); index < count; ++index) {
    const Cell cell = triangles.cells[index];
    const std::int64_t at = std::ranges::find(cell.vertices, tip) - cell.vertices.begin();
    if (at == 3) continue;
    std::array<Corner, 2> far, near;
    for (int i = 0; i < 2; ++i) {
      far[i] = {cell.vertices[(at + 1 + i) % 3], cell.corners[(at + 1 + i) % 3]};
      near[i].vertex = towards(far[i].vertex);
      for (int j = 0; j < 3; ++j) {
        near[i].on_face[j] = std::lerp(cell.corners[at][j], far[i].on_face[j], Triangulation::grading);
      }
      const auto old = triangles.walls.extract({tip, far[i].vertex});
      if (!old) continue;
      Wall outer = old.mapped(), inner = outer;
      if (is_rim) {
        inner.layer = 1;
        outer.layer = 2;
      }
      triangles.walls[{tip, near[i].vertex}] = inner;
      triangles.walls[{near[i].vertex, far[i].vertex}] = outer;
    }
    // The shorter diagonal leaves the better triangles.
    const int first = norm(far[1].vertex - near[0].vertex) < norm(far[0].vertex - near[1].vertex) ? 0 : 1;
    triangles.cells[index] = cell_of(cell.face, {{{tip, cell.corners[at]}, near[0], near[1]}});
    triangles.cells.push_back(cell_of(cell.face, {near[0], near[1], far[1 - first]}));
    triangles.cells.push_back(cell_of(cell.face, {near[first], far[0], far[1]}));
  }
}

double extent_of(const std::vector<mesh::EdgeKey>& edges) {
  const Bounds bounds = mesh::bounds_of(edges);
  return norm(bounds.max - bounds.min);
}

bool are_alike(const std::vector<mesh::EdgeKey>& a, const std::vector<mesh::EdgeKey>& b) {
  constexpr double beyond_faceting = 0.05;
  return std::abs(extent_of(a) / extent_of(b) - 1) < beyond_faceting;
}

std::array<Point, 2> axes_across(const Point& normal) {
  std::vector<Point> axes;
  for (Point axis : preferred_axes) {
    axis = axis - dot(axis, normal) * normal;
    for (const Point& earlier : axes) axis = axis - dot(axis, earlier) * earlier;
    if (norm(axis) > suitable_share) axes.push_back(1 / norm(axis) * axis);
  }
  return {axes.at(0), axes.at(1)};
}

void check(const dg::Surface& surface, const CrossSection& section) {
  const auto refuse = [&](const std::string& problem) { throw InputError(surface.origin(), problem); };
  if (surface.sheet().piece_count() > 1) {
    refuse("this surface is in several pieces. Give each guide a port of its own.");
  }
  if (!surface.sheet().is_flat()) refuse("a waveguide port must be flat. Cut the guide square to its axis.");
  for (const dg::Surface::Contact& contact : surface.contacts()) {
    if (!contact.is_periodic()) continue;
    refuse(
        fmt::format(R"(this waveguide port meets a periodic boundary at {} m. Give it the type "floquet".)",
                    format_point(contact.edge.end(0))));
  }
  for (const dg::Material* const material : section.materials) {
    for (const Tensor& tensor : {material->permittivity.tensor(), material->permeability.tensor()}) {
      const Point turned = tensor * section.normal;
      if (constexpr double rounding = 1e-4; norm(cross(turned, section.normal)) < rounding * norm(turned)) {
        continue;
      }
      refuse(
          "a medium at this port has no principal axis along the line, so its modes differ in the two "
          "directions. "
          "Turn the crystal, or add a lead of another medium.");
    }
  }
}

std::map<mesh::EdgeKey, Wall> walls_of(const dg::Surface& surface, const CrossSection& section) {
  std::map<mesh::EdgeKey, Wall> walls;
  for (const mesh::EdgeKey& edge : surface.sheet().rim()) walls[edge] = {Wall::Kind::magnetic};
  for (const mesh::EdgeKey& edge : surface.magnetic_edges()) walls[edge] = {Wall::Kind::magnetic};
  for (int conductor = 0; const std::vector<mesh::EdgeKey>& edges : section.conductors) {
    for (const mesh::EdgeKey& edge : edges) {
      walls[edge] = {.kind = Wall::Kind::metal,
                     .conductor = conductor,
                     .ungraded_length = norm(edge.end(1) - edge.end(0))};
    }
    ++conductor;
  }
  for (const dg::Surface::Contact& contact : surface.contacts()) {
    const bool runs_along = std::abs(dot(contact.normal, section.normal)) < 0.7;
    if (contact.boundary == nullptr || !contact.boundary->is_lossy() || !runs_along) continue;
    Wall& wall = walls.try_emplace(contact.edge, Wall::Kind::film).first->second;
    if (wall.kind == Wall::Kind::metal && !contact.is_metal()) continue;
    if (wall.kind == Wall::Kind::magnetic) wall.kind = Wall::Kind::film;
    wall.along_the_line = contact.boundary;
  }
  return walls;
}

}  // namespace

element::FacePoint Triangulation::Cell::on_face(const element::FacePoint& point) const {
  element::FacePoint sum{};
  for (int i = 0; i < 9; ++i) sum[i % 3] += point[i / 3] * corners[i / 3][i % 3];
  return sum;
}

Triangulation Triangulation::graded() const {
  Triangulation fine = *this;
  // Each pass cuts around all tips, so that an edge between two is cut at both ends before either goes deep.
  constexpr int at_corners = 3, at_rims = 4;
  const std::map<Vertex, Fan> fans = fans_of(*this);
  for (int layer = 0; layer < at_rims; ++layer) {
    for (auto& [edge, wall] : fine.walls) wall.layer = wall.layer == 1 ? 1 : 0;
    for (const auto& [vertex, fan] : fans) {
      if (!fan.is_singular() || (layer >= at_corners && !fan.is_rim_of_a_sheet())) continue;
      cut_around({vertex[0], vertex[1], vertex[2]}, fan.is_rim_of_a_sheet(), fine);
    }
  }
  return fine;
}

CrossSection::CrossSection(const dg::Surface& surface, const dg::Discretisation& space)
    : origin(surface.origin()),
      centre(0.5 * (surface.sheet().bounds().min + surface.sheet().bounds().max)),
      normal(space.part.triangle(surface.own_faces().front().face).normal()),
      axes(axes_across(normal)),
      size(surface.sheet().bounds().longest_side()),
      conductors(conductors_of(surface)) {
  for (const dg::SurfaceFace& own : surface.own_faces()) {
    const mesh::PartElement& element = space.part[own.face.element];
    const dg::FaceShape shape{space.part.shape(element), own.face.face};
    triangles.cells.push_back(cell_of(
        static_cast<int>(faces.size()),
        {{{shape.corner(0), {1, 0, 0}}, {shape.corner(1), {0, 1, 0}}, {shape.corner(2), {0, 0, 1}}}}));
    faces.push_back(shape);
    materials.push_back(&space.media.material(element.regions));
    const mesh::MediumFactors thick(element.factors.thickening().across(normal));
    factors.push_back({thick.electric(), thick.magnetic(), thick.thickening()});
  }
  check(surface, *this);
  triangles.walls = walls_of(surface, *this);
}

double CrossSection::stretch(int face, double first, double second) const {
  const Point along = first * axes[0] + second * axes[1];
  return dot(along, convert<double>(factors[face].thickening.magnetic) * along);
}

bool CrossSection::has_pairs() const {
  const int count = signal_conductors();
  if (count == 0 || count % 2 == 1 || are_alike(conductors[count - 1], conductors[count])) return false;
  for (int i = 0; i < count; i += 2) {
    if (!are_alike(conductors[i], conductors[i + 1])) return false;
  }
  return true;
}

std::array<std::array<double, 2>, 2> CrossSection::tangents(const Triangulation::Cell& cell,
                                                            const element::FacePoint& point) const {
  const auto [a, b] = faces[cell.face].edges_at(cell.on_face(point));
  const auto towards = [&, a = a, b = b](int corner) {
    const element::FacePoint &to = cell.corners[corner], &from = cell.corners[0];
    return in_plane((to[1] - from[1]) / size * a + (to[2] - from[2]) / size * b);
  };
  return {towards(1), towards(2)};
}

std::optional<bool> points_along_an_axis(const Point& vector) {
  for (const Point& axis : preferred_axes) {
    if (std::abs(dot(vector, axis)) > suitable_share * norm(vector)) return dot(vector, axis) > 0;
  }
  return std::nullopt;
}

std::vector<std::vector<mesh::EdgeKey>> conductors_of(const dg::Surface& surface) {
  std::vector<std::vector<mesh::EdgeKey>> chains = mesh::chains_of(surface.metal_edges());
  // "Alike" is no strict order, so this is an insertion sort.
  for (std::size_t next = 1; next < chains.size(); ++next) {
    for (std::size_t i = next; i > 0 && are_alike(chains[i - 1], chains[i]); --i) {
      const Point step = mesh::centre_of(chains[i]) - mesh::centre_of(chains[i - 1]);
      if (norm(step) < 0.05 * extent_of(chains[i]) || points_along_an_axis(step).value_or(true)) break;
      std::swap(chains[i - 1], chains[i]);
    }
  }
  return chains;
}

}  // namespace curlew::em
