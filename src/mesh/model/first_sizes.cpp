#include "mesh/model/first_sizes.hpp"

#include "core/box_tree.hpp"
#include "core/constants.hpp"

namespace curlew::mesh::model {
namespace {

using Cell = EntityMesh::Cell;

double size_in(int volume, const Assembly& assembly, const PhysicalGroups& groups, const Purpose& purpose) {
  return std::min(assembly.surroundings.element_size,
                  groups.wavelength_in(volume).value_or(INFINITY) / purpose.elements_per_wavelength);
}

/// A piece of a sharp metal edge.
struct SharpLine {
  const Cell* line;
  Point into_field;  ///< the bisector of the field's wedge, or 0 at a sheet's rim
};

/// Finds the faces and the sharp edges near a point of the survey.
class Neighbourhood {
 public:
  Neighbourhood(const PhysicalGroups& groups, double reach) : mesh_(groups.field()), groups_(groups) {
    std::vector<Bounds> boxes;
    for (const Cell& cell : mesh_.triangles) {
      boxes.push_back(mesh_.bounds_of({cell}).widened(reach));
      for (const int node : cell.nodes) surfaces_at_[node].insert(cell.entity);
    }
    faces_ = BoxTree(boxes);
    find_sharp_lines();
    boxes.clear();
    for (const SharpLine& sharp : sharp_) boxes.push_back(mesh_.bounds_of({*sharp.line}).widened(reach));
    edges_ = BoxTree(boxes);
  }

  const std::vector<SharpLine>& sharp_lines() const { return sharp_; }

  /// The distance across the field from a piece of an edge to other metal, or to the edge opposite.
  double gap_at(const SharpLine& sharp) const {
    const Point middle = mesh_.nodes[sharp.line->nodes[2]];
    const Point along = mesh_.nodes[sharp.line->nodes[1]] - mesh_.nodes[sharp.line->nodes[0]];
    double gap = INFINITY;
    const auto note = [&](const Point& nearest) {
      const Point way = nearest - middle;
      const bool is_across = std::abs(dot(way, along)) < 0.5 * norm(way) * norm(along);
      if (is_across && dot(way, sharp.into_field) > -0.6 * norm(way)) gap = std::min(gap, norm(way));
    };
    const std::set<int>& own = surfaces_at_.at(sharp.line->nodes[2]);
    faces_.for_each_around(middle, [&](int index) {
      const Cell& cell = mesh_.triangles[index];
      if (groups_.is_wall(cell.entity) && !own.contains(cell.entity)) {
        note(nearest_on(mesh_.triangle(cell), middle));
      }
    });
    edges_.for_each_around(middle, [&](int index) {
      const Cell& other = *sharp_[index].line;
      if (other.entity != sharp.line->entity) {
        note(nearest_on_segment(mesh_.nodes[other.nodes[0]], mesh_.nodes[other.nodes[1]], middle));
      }
    });
    return gap;
  }

  /// The distance from a node of a face to the nearest other face that lies opposite it.
  double gap_at(int node, const Point& normal) const {
    const Point& at = mesh_.nodes[node];
    double gap = INFINITY;
    faces_.for_each_around(at, [&](int index) {
      const Cell& cell = mesh_.triangles[index];
      const Point way = nearest_on(mesh_.triangle(cell), at) - at;
      if (!surfaces_at_.at(node).contains(cell.entity) && std::abs(dot(way, normal)) > 0.8 * norm(way)) {
        gap = std::min(gap, norm(way));
      }
    });
    return gap;
  }

 private:
  struct Fan {
    int walls = 0;
    double angle = 0;
    Point bisector{};
  };

  void find_sharp_lines() {
    std::map<NodePair, Fan> fans;
    for (const Cell& cell : mesh_.triangles) {
      for (int i = 0; groups_.is_wall(cell.entity) && i < 3; ++i) ++fans[edge_of(cell, i)].walls;
    }
    for (const Cell& cell : mesh_.tetrahedra) {
      const Corners corners = mesh_.corners(cell);
      for (const auto& [a, b, c, d] :
           {std::array{0, 1, 2, 3}, {0, 2, 1, 3}, {0, 3, 1, 2}, {1, 2, 0, 3}, {1, 3, 0, 2}, {2, 3, 0, 1}}) {
        const auto fan = fans.find(std::minmax(cell.nodes[a], cell.nodes[b]));
        if (fan == fans.end()) continue;
        const Point first = outward_normal(corners, c), second = outward_normal(corners, d);
        fan->second.angle += std::acos(std::clamp(-dot(first, second), -1.0, 1.0));
        fan->second.bisector = fan->second.bisector - first - second;
      }
    }
    for (const Cell& line : mesh_.lines) {
      const auto fan = fans.find(std::minmax(line.nodes[0], line.nodes[1]));
      if (fan == fans.end()) continue;
      const auto& [walls, angle, bisector] = fan->second;
      const bool is_surrounded = angle > 0.999 * two_pi;
      // The facets of a coarse cylinder turn by less than this.
      constexpr double least_angle = 250 * two_pi / 360;
      if (is_surrounded ? walls == 1 : angle > least_angle) {
        sharp_.push_back({&line, is_surrounded ? Point{} : 1 / norm(bisector) * bisector});
      }
    }
  }

  const EntityMesh& mesh_;
  const PhysicalGroups& groups_;
  std::map<int, std::set<int>> surfaces_at_;
  std::vector<SharpLine> sharp_;
  BoxTree faces_, edges_;
};

void write_media_sizes(const std::map<double, std::vector<int>>& volumes_by_size, GeoScript& script) {
  for (const auto& [size, volumes] : volumes_by_size) {
    script.line("f = newf; Field[f] = MathEval; Field[f].F = \"{}\";", script.length(size));
    script.line(
        "faces() = Abs(Boundary {{ Volume{}; }}); curves() = Abs(Boundary {{ Surface{{faces()}}; }});",
        geo_list(volumes));
    script.line("Field[f + 1] = Restrict; Field[f + 1].InField = f; Field[f + 1].VolumesList = {};",
                geo_list(volumes));
    script.line(
        "Field[f + 1].SurfacesList = {{faces()}}; Field[f + 1].CurvesList = {{curves()}}; curlew_sizes() += "
        "f + 1;");
  }
}

/// With the edge correction, elements may be about twice as large as the gap beside an edge.
void write_edge_sizes(const Neighbourhood& near, const EntityMesh& mesh, double largest, double accuracy,
                      GeoScript& script) {
  const double per_gap = 2 * std::min(1.0, std::pow(accuracy / 0.02, 0.25));
  struct Curve {
    double length = 0, elements = 0;
  };
  std::map<int, Curve> curves;
  for (const SharpLine& sharp : near.sharp_lines()) {
    const double length = norm(mesh.nodes[sharp.line->nodes[1]] - mesh.nodes[sharp.line->nodes[0]]);
    Curve& curve = curves[sharp.line->entity];
    curve = {curve.length + length, curve.elements + length / std::clamp(per_gap * near.gap_at(sharp),
                                                                         largest / 100, 0.45 * largest)};
  }
  constexpr double classes_per_octave = 2;
  std::map<int, std::vector<int>> classes;
  for (const auto& [tag, curve] : curves) {
    classes[static_cast<int>(
                std::lround(classes_per_octave * std::log2(largest * curve.elements / curve.length)))]
        .push_back(tag);
  }
  for (const auto& [number, tags] : classes) {
    const double size = largest * std::exp2(-number / classes_per_octave);
    double longest = 0;
    for (const int tag : tags) longest = std::max(longest, curves[tag].length);
    script.line(
        "f = newf; Field[f] = Distance; Field[f].CurvesList = {}; Field[f].NumPointsPerCurve = {:.0f};",
        geo_list(tags), 5 + 6 * longest / size);
    script.line(
        "Field[f + 1] = MathEval; Field[f + 1].F = Sprintf(\"{} + {} * F%.0f\", f); curlew_sizes() += f + 1;",
        script.length(size), size_slope);
  }
}

/// The least radius of curvature of a quadratic triangle's edges.
double radius_of(const Cell& triangle, const EntityMesh& mesh) {
  double radius = INFINITY;
  for (int i = 0; i < 3; ++i) {
    const Point &from = mesh.nodes[triangle.nodes[i]], &to = mesh.nodes[triangle.nodes[(i + 1) % 3]];
    const Point& middle = mesh.nodes[triangle.nodes[3 + i]];
    const double sagitta = norm(nearest_on_segment(from, to, middle) - middle);
    if (sagitta > 1e-6 * norm(to - from)) {
      radius = std::min(radius, dot(to - from, to - from) / (8 * sagitta) + sagitta / 2);
    }
  }
  return radius;
}

void write_size_at(const Point& point, double size, double slope, GeoScript& script) {
  script.line(
      "f = newf; Field[f] = MathEval; Field[f].F = \"{} + {} * Sqrt((x - ({}))^2 + (y - ({}))^2 + (z - "
      "({}))^2)\";",
      script.length(size), slope, script.length(point.x), script.length(point.y), script.length(point.z));
  script.line("curlew_sizes() += f;");
}

/// An element at a sharp edge or a bend has the right energy, but rough values at points. So none may reach
/// from there to the line.
void write_sizes_along(const std::array<Point, 2>& line, const Neighbourhood& near, const EntityMesh& mesh,
                       double largest, GeoScript& script) {
  constexpr double per_distance = 0.4;
  std::vector<Triangle> bends;
  for (const Cell& cell : mesh.triangles) {
    if (std::isfinite(radius_of(cell, mesh))) bends.push_back(mesh.triangle(cell));
  }
  const Bounds bounds = mesh.bounds_of(mesh.triangles);
  const double length = norm(line[1] - line[0]);
  for (double gone = 0; gone < length;) {
    const Point at = line[0] + gone / length * (line[1] - line[0]);
    double distance = INFINITY;
    for (const Triangle& bend : bends) distance = std::min(distance, norm(nearest_on(bend, at) - at));
    for (const SharpLine& sharp : near.sharp_lines()) {
      const auto& nodes = sharp.line->nodes;
      distance =
          std::min(distance, norm(nearest_on_segment(mesh.nodes[nodes[0]], mesh.nodes[nodes[1]], at) - at));
    }
    const double size = std::max(per_distance * distance, std::min(largest, bounds.longest_side()) / 40);
    if (size < largest) write_size_at(at, size, size_slope, script);
    gone += size;
  }
}

void follow_curved_faces(const Neighbourhood& near, const EntityMesh& mesh, double largest,
                         SizeField& field) {
  for (const Cell& cell : mesh.triangles) {
    const double radius = radius_of(cell, mesh);
    if (std::isinf(radius)) continue;
    // The shape of a thin wire or a small fillet matters less than that of a body.
    const double elements_per_circle = std::clamp(8 * std::cbrt(4 * radius / largest), 6.0, 8.0);
    const Triangle flat = mesh.triangle(cell);
    // The survey has a floor at pointed tips, which the mesh keeps.
    const double floor = std::sqrt(flat.area());
    for (const int node : std::span(cell.nodes).first(3)) {
      // In a narrow gap, the field changes over the width at which the gap has doubled.
      const double by_gap = 1.5 * std::sqrt(radius * near.gap_at(node, flat.normal()));
      field.sizes[node] = std::min(
          field.sizes[node], std::max(std::min(two_pi * radius / elements_per_circle, by_gap), 0.7 * floor));
    }
  }
}

}  // namespace

SizeField write_first_sizes(const Assembly& assembly, const PhysicalGroups& groups, const Purpose& purpose,
                            GeoScript& script) {
  const EntityMesh& mesh = groups.field();
  const double largest = assembly.surroundings.element_size;
  script.line(
      "\n// The sizes for the wavelengths, the sharp edges, the point sources and the beam "
      "axes\nMesh.MeshSizeMax = {};",
      script.length(largest));
  script.line("Mesh.MeshSizeExtendFromBoundary = 0;\nMesh.MeshSizeFromPoints = 0;");
  std::set<int> volumes;
  for (const Cell& cell : mesh.tetrahedra) volumes.insert(cell.entity);
  std::map<double, std::vector<int>> volumes_by_size;
  for (const int volume : volumes) {
    if (const double size = size_in(volume, assembly, groups, purpose); size < largest) {
      volumes_by_size[size].push_back(volume);
    }
  }
  write_media_sizes(volumes_by_size, script);
  const Neighbourhood near(groups, largest / 2);
  write_edge_sizes(near, mesh, largest, purpose.accuracy, script);
  for (const Point& source : purpose.surfaces.has(huygens_name) ? purpose.sources : std::vector<Point>{}) {
    write_size_at(source, largest / 6, size_slope / 2, script);
  }
  for (const auto& line : purpose.lines) write_sizes_along(line, near, mesh, largest, script);

  SizeField field{
      mesh.nodes, {}, std::vector(mesh.nodes.size(), 2 * mesh.bounds_of(mesh.triangles).longest_side())};
  for (const Cell& cell : assembly.survey.tetrahedra) {
    SizeField::Cell& own = field.cells.emplace_back(
        SizeField::Cell{{cell.nodes[0], cell.nodes[1], cell.nodes[2], cell.nodes[3]}});
    for (const int node : assembly.surroundings.air ? std::span<const int>() : cell.nodes) {
      own.swell = std::max(
          own.swell, std::min(1 + 5 * overshoot(weights_in(mesh.corners(cell), mesh.nodes[node])), 2.0));
    }
  }
  follow_curved_faces(near, mesh, largest, field);
  field.grade();
  std::erase_if(field.cells, [&](const SizeField::Cell& cell) {
    return std::ranges::all_of(cell.vertices, [&](int vertex) { return field.sizes[vertex] >= largest; });
  });
  return field;
}

double elements_for_the_waves(const Assembly& assembly, const PhysicalGroups& groups,
                              const Purpose& purpose) {
  constexpr double elements_per_cube = 5;
  double count = 0;
  for (const Cell& cell : groups.field().tetrahedra) {
    count += elements_per_cube * volume_of(groups.field().corners(cell)) /
             std::pow(size_in(cell.entity, assembly, groups, purpose), 3);
  }
  return count;
}

}  // namespace curlew::mesh::model
