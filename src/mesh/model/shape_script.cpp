#include "mesh/model/shape_script.hpp"

#include <fmt/ranges.h>

#include <map>

#include "mesh/shapes/outline.hpp"

namespace curlew::mesh::model {
namespace {

Point as_unit(const Point& vector) { return 1 / norm(vector) * vector; }

struct BoundsOfShape {
  Bounds bounds;

  void add_circle(const Point& centre, const Point& normal, double radius) {
    Point reach{};
    for (int axis = 0; axis < 3; ++axis) {
      reach[axis] = radius * std::sqrt(std::max(0.0, 1 - normal[axis] * normal[axis]));
    }
    (*this)(Block{{centre - reach, centre + reach}});
  }

  void operator()(const Block& block) {
    bounds.include(block.bounds.min);
    bounds.include(block.bounds.max);
  }
  void operator()(const Cylinder& own) {
    for (const Point& centre : {own.base, own.base + own.axis}) {
      add_circle(centre, as_unit(own.axis), own.radius);
    }
  }
  void operator()(const Sphere& own) { add_circle(own.centre, {}, own.radius); }
  void operator()(const Disk& own) { add_circle(own.centre, own.normal, own.radius); }
  void operator()(const Outline& own) { (*this)(Extrusion{own, {}}); }
  void operator()(const Extrusion& own) {
    for (const Point& point : traced(own.outline)) (*this)(Block{{point, point + own.along}});
  }
  void operator()(const Revolution& own) {
    for (const Point& point : traced(own.outline)) {
      const Point centre = own.base + dot(point - own.base, own.axis) * own.axis;
      add_circle(centre, own.axis, norm(point - centre));
    }
  }
  void operator()(const CadFile& /*file*/) {}
};

struct Draughtsman {
  const Piece& piece;
  const std::string& list;
  GeoScript& script;

  void solid(std::string_view kind, const std::string& numbers) const {
    script.line("v = newv; {}(v) = {{{}}}; {}() = {{v}};", kind, numbers, list);
  }

  /// Leaves the surface's tag in `s`.
  void plane_surface(const Outline& outline) const {
    const std::vector<Point>& points = outline.points;
    const std::size_t count = points.size();
    script.line("p = newp; c = newl;");
    for (std::size_t i = 0; i < count; ++i) {
      script.line("Point(p + {}) = {{{}}};", i, script.point(points[i]));
    }
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t next = (i + 1) % count, middle = outline.is_on_arc[i] ? i : next;
      if (!outline.is_on_arc[middle]) {
        script.line("Line(c + {0}) = {{p + {0}, p + {1}}};", i, next);
        continue;
      }
      const Point centre =
          centre_of_arc(points[(middle + count - 1) % count], points[middle], points[(middle + 1) % count]);
      script.line(
          "m = newp; Point(m) = {{{0}}}; Circle(c + {1}) = {{p + {1}, m, p + {2}}}; Delete {{ Point{{m}}; }}",
          script.point(centre), i, next);
    }
    script.line("l = newll; Curve Loop(l) = {{c:c + {}}}; s = news; Plane Surface(s) = {{l}};", count - 1);
  }

  void operator()(const Block& block) const {
    const auto& [min, max] = block.bounds;
    if (piece.part.is_solid) return solid("Box", script.point(min) + ", " + script.point(max - min));
    Point second = min, fourth = max;
    const int along = min.x == max.x ? 1 : 0;
    std::swap(second[along], fourth[along]);
    (*this)(Outline{{min, second, max, fourth}, std::vector<bool>(4)});
  }
  void operator()(const Cylinder& own) const {
    solid("Cylinder", fmt::format("{}, {}, {}", script.point(own.base), script.point(own.axis),
                                  script.length(own.radius)));
  }
  void operator()(const Sphere& own) const {
    solid("Sphere", script.point(own.centre) + ", " + script.length(own.radius));
  }
  void operator()(const Disk& own) const {
    script.line("s = news; Disk(s) = {{{}, {}}}; {}() = {{s}};", script.point(own.centre),
                script.length(own.radius), list);
    if (const Point hinge = cross({0, 0, 1}, own.normal); norm(hinge) > 0) {
      script.line("Rotate {{{{{}, {}, 0}}, {{{}}}, {}}} {{ Surface{{s}}; }}", hinge.x, hinge.y,
                  script.point(own.centre), std::atan2(norm(hinge), own.normal.z));
    }
  }
  void operator()(const Outline& own) const {
    plane_surface(own);
    script.line("{}() = {{s}};", list);
  }
  void operator()(const Extrusion& own) const {
    plane_surface(own.outline);
    script.line("Extrude {{{}}} {{ Surface{{s}}; }}", script.point(own.along));
    take_last_volume();
  }
  void operator()(const Revolution& own) const {
    plane_surface(own.outline);
    script.line("Extrude {{{{{}, {}, {}}}, {{{}}}, 2 * Pi}} {{ Surface{{s}}; }}", own.axis.x, own.axis.y,
                own.axis.z, script.point(own.base));
    script.line("Recursive Delete {{ Surface{{s}}; }}");
    take_last_volume();
  }
  void take_last_volume() const { script.line("all() = Volume{{:}}; {}() = {{all(#all() - 1)}};", list); }

  void operator()(const CadFile& own) const {
    if (piece.survey.facets) return polyhedron(*piece.survey.facets);
    script.append(import_options(piece.part, piece.survey.sewing, script.unit()));
    script.line("{}() = ShapeFromFile({});\nGeometry.Tolerance = 1e-8;", list,
                geo_path(own.file.path, own.file.origin));
    if (own.offset == Point{}) return;
    script.line("Translate {{{}}} {{ {}{{{}()}}; }}", script.point(own.offset),
                piece.part.is_solid ? "Volume" : "Surface", list);
  }

  void polyhedron(const Polyhedron& own) const {
    script.line("p = newp; c = newl;");
    std::map<int, int> points;
    std::map<NodePair, int> lines;
    const auto point_at = [&](int node) {
      const auto [place, is_new] = points.emplace(node, points.size());
      if (is_new) script.line("Point(p + {}) = {{{}}};", place->second, script.point(own.points[node]));
      return place->second;
    };
    std::string faces;
    for (const Polyhedron::Face& face : own.faces) {
      faces += "loops() = {};";
      for (const Polyhedron::Loop& loop : face) {
        std::vector<std::string> sides;
        for (std::size_t i = 0; i < loop.size(); ++i) {
          const int from = point_at(loop[i]), to = point_at(loop[(i + 1) % loop.size()]);
          const auto [place, is_new] = lines.emplace(std::minmax(from, to), lines.size());
          if (is_new) script.line("Line(c + {}) = {{p + {}, p + {}}};", place->second, from, to);
          sides.push_back(fmt::format("c + {}", place->second));
        }
        faces += fmt::format(" l = newll; Curve Loop(l) = {{{}}}; loops() += l;", fmt::join(sides, ", "));
      }
      faces += " s = news; Plane Surface(s) = {loops()}; faces() += s;\n";
    }
    script.append("faces() = {};\n" + faces);
    script.line("{}() = {};", list, piece.part.is_solid ? "{}" : "faces()");
    for (const std::vector<int>& shells :
         piece.part.is_solid ? own.solids() : std::vector<std::vector<int>>{}) {
      script.line("shells() = {{}};");
      for (const int shell : shells) {
        script.line("l = newsl; Surface Loop(l) = {{faces({})}}; shells() += l;",
                    geo_list(own.shells[shell]));
      }
      script.line("v = newv; Volume(v) = {{shells()}}; {}() += v;", list);
    }
  }
};

}  // namespace

Piece::Piece(Part given) : part(std::move(given)) {
  if (std::holds_alternative<CadFile>(part.shape)) {
    survey = survey_file(part);
    return;
  }
  BoundsOfShape visitor;
  std::visit(visitor, part.shape);
  survey.bounds = visitor.bounds;
}

void draw(const Piece& piece, const std::string& list, GeoScript& script) {
  script.line("\n// The {} {}", piece.part.is_solid ? "solid" : "sheet", geo_label(piece.part.name));
  std::visit(Draughtsman{piece, list, script}, piece.part.shape);
}

}  // namespace curlew::mesh::model
