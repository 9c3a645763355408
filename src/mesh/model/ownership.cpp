#include "mesh/model/ownership.hpp"

#include "core/text.hpp"
#include "mesh/read/gmsh_program.hpp"

namespace curlew::mesh::model {
namespace {

using Probes = std::map<int, Point>;

/// The centre of each volume's thickest element.
Probes probes_in_volumes(const EntityMesh& mesh) {
  Probes probes;
  std::map<int, double> thickest;
  for (const EntityMesh::Cell& cell : mesh.tetrahedra) {
    const double radius = inradius_of(mesh.corners(cell));
    if (!(radius > thickest[cell.entity])) continue;
    thickest[cell.entity] = radius;
    Point& centre = probes[cell.entity] = {};
    for (std::size_t i = 0; i < cell.nodes.size(); ++i) {
      centre = centre + (i < 4 ? -0.125 : 0.25) * mesh.nodes[cell.nodes[i]];
    }
  }
  return probes;
}

/// The middle of an inner edge lies exactly on a curved surface.
Probes probes_on_surfaces(const EntityMesh& mesh) {
  Probes probes;
  std::map<std::pair<int, int>, int> uses;
  for (const EntityMesh::Cell& cell : mesh.triangles) {
    probes.try_emplace(cell.entity, mesh.triangle(cell).centre());
    for (const int node : std::span(cell.nodes).subspan(3)) {
      if (++uses[{cell.entity, node}] == 2) probes[cell.entity] = mesh.nodes[node];
    }
  }
  return probes;
}

/// The surface on which a named face's point lies.
int surface_under(const NamedFace& face, const EntityMesh& mesh) {
  std::map<int, double> distances;  // over the slack that the triangles' chords need
  double nearest = INFINITY;
  for (const EntityMesh::Cell& cell : mesh.triangles) {
    const auto node = [&](int i) { return mesh.nodes[cell.nodes[i]]; };
    double slack = 1e-3 * norm(node(1) - node(0));
    for (int i = 0; i < 3; ++i) {
      slack = std::max(slack, norm(node(3 + i) - 0.5 * (node(i) + node((i + 1) % 3))));
    }
    for (const auto& [a, b, c] : {std::array{0, 3, 5}, {1, 4, 3}, {2, 5, 4}, {3, 4, 5}}) {
      const double distance = norm(nearest_on({{node(a), node(b), node(c)}}, face.at) - face.at);
      nearest = std::min(nearest, distance);
      if (distance > slack) continue;
      double& own = distances.try_emplace(cell.entity, distance).first->second;
      own = std::min(own, distance);
    }
  }
  if (distances.empty()) {
    throw InputError(face.origin, fmt::format("the point of \"{}\" is on no face: the nearest is {} away.",
                                              excerpt(face.name), format_quantity(nearest, "m")));
  }
  return std::ranges::min_element(distances, {}, [](const auto& each) { return each.second; })->first;
}

/// Builds a script that prints which probes lie in which shapes, and reads the answers.
class Inquiry {
 public:
  Inquiry(double unit, const Probes& in_volumes, const Probes& on_surfaces) : script(unit) {
    script.line("SetFactory(\"OpenCASCADE\");");
    for (const Probes* probes : {&in_volumes, &on_surfaces}) {
      for (const auto& [entity, at] : *probes) {
        points_.push_back({entity, at, probes == &in_volumes});
        script.line("Point({}) = {{{}}};", points_.size(), script.point(at));
      }
    }
  }

  /// The tags of the probes of one kind that may lie within these bounds.
  std::vector<int> tags_near(const Bounds& bounds, bool of_volumes) const {
    const Bounds room = bounds.widened(0.02 * bounds.longest_side());
    std::vector<int> tags;
    for (int tag = 1; const Probe& probe : points_) {
      if (probe.is_of_volume == of_volumes && room.contains(probe.at)) tags.push_back(tag);
      ++tag;
    }
    return tags;
  }

  /// Each line that it prints has the two keys, which are expressions, and then the probe's position.
  void ask(const char* word, const std::vector<int>& tags, const std::string& shape,
           const std::string& keys) {
    if (tags.empty()) return;
    script.line("found() = BooleanIntersection {{ Point{}; }} {{ {}; }};", geo_list(tags), shape);
    script.line("For k In {{0:#found() - 1}}\n  at() = Point{{found(k)}};");
    script.line("  Printf(\"{}: %g %g %.17g %.17g %.17g\", {}, at(0), at(1), at(2));\nEndFor", word, keys);
  }

  /// Calls `take(entity, first key, second key)` for each answer, in the order of the questions.
  void read(const char* word, bool of_volumes, const std::string& report, const auto& take) const {
    for (const std::string& line : printed(word, report)) {
      const std::vector<double> numbers = numbers_in(line);
      const Point at = script.unit() * Point{numbers.at(2), numbers.at(3), numbers.at(4)};
      const auto probe = std::ranges::min_element(points_, {}, [&](const Probe& each) {
        return each.is_of_volume == of_volumes ? norm(each.at - at) : INFINITY;
      });
      take(probe->entity, static_cast<int>(numbers[0]), static_cast<int>(numbers[1]));
    }
  }

  GeoScript script;

 private:
  struct Probe {
    int entity;
    Point at;
    bool is_of_volume;
  };
  std::vector<Probe> points_;
};

/// Joining may have cut a solid's face into several surfaces, and a name is for them all.
void ask_for_face(int number, const Point& probe, const std::vector<Piece>& pieces, Inquiry& inquiry) {
  GeoScript& script = inquiry.script;
  for (int i = 0; i < std::ssize(pieces); ++i) {
    const Bounds& bounds = pieces[i].survey.bounds;
    if (!pieces[i].part.is_solid || !bounds.widened(0.02 * bounds.longest_side()).contains(probe)) continue;
    script.line(
        "faces() = Abs(Boundary {{ Volume{{part_{}()}}; }}); p = newp; Point(p) = {{{}}}; probe() = "
        "Point{{p}};",
        i, script.point(probe));
    script.line("For j In {{0:#faces() - 1}}\n b() = BoundingBox Surface{{faces(j)}}; near = 1;");
    script.line(
        " For k In {{0:2}}\n  near = near && b(k) - 1e-5 <= probe(k) && probe(k) <= b(k + 3) + 1e-5;\n "
        "EndFor\n If (near)");
    script.line(
        "  hit() = BooleanIntersection {{ Point{{p}}; }} {{ Surface{{faces(j)}}; }};\n  If (#hit() > 0)");
    inquiry.ask("face", inquiry.tags_near(bounds, false), "Surface{faces(j)}",
                fmt::format("{}, {}", number, i));
    script.line("  EndIf\n EndIf\nEndFor");
  }
}

}  // namespace

Ownership::Ownership(const EntityMesh& mesh, const std::vector<Piece>& pieces, const ModelSettings& model,
                     double unit)
    : within_volumes(probes_in_volumes(mesh)) {
  const Probes on_surfaces = probes_on_surfaces(mesh);
  Inquiry inquiry(unit, within_volumes, on_surfaces);
  for (int i = 0; i < std::ssize(pieces); ++i) {
    const bool is_solid = pieces[i].part.is_solid;
    const std::vector<int> tags = inquiry.tags_near(pieces[i].survey.bounds, is_solid);
    draw(pieces[i], fmt::format("part_{}", i), inquiry.script);
    if (!is_solid) {
      inquiry.ask("sheet", tags, fmt::format("Surface{{part_{}()}}", i), fmt::format("{}, 0", i));
      continue;
    }
    inquiry.script.line("For j In {{0:#part_{}() - 1}}", i);
    inquiry.ask("solid", tags, fmt::format("Volume{{part_{}(j)}}", i), fmt::format("{}, j", i));
    inquiry.script.line("EndFor");
  }
  for (int number = 0; const NamedFace& face : model.faces) {
    ask_for_face(number++, on_surfaces.at(surface_under(face, mesh)), pieces, inquiry);
  }

  const double patience = 60 + 0.1 * static_cast<double>(on_surfaces.size());
  const GmshRun run = run_gmsh({.closing = inquiry.script.text(), .seconds = patience}, model.origin);
  if (run.error) {
    throw InputError(model.origin,
                     fmt::format("Gmsh cannot tell the parts apart: {}. Mend the CAD files.", *run.error));
  }
  inquiry.read("solid", true, run.report, [&](int volume, int piece, int body) {
    of_volumes[volume] = {piece, body};
  });
  inquiry.read("sheet", false, run.report,
               [&](int surface, int piece, int /*body*/) { sheets[surface] = piece; });
  std::vector<std::map<int, std::vector<int>>> faces(model.faces.size());  // the surfaces, by solid
  inquiry.read("face", false, run.report,
               [&](int surface, int face, int piece) { faces.at(face)[piece].push_back(surface); });
  for (int number = 0; const NamedFace& face : model.faces) {
    if (faces[number].empty()) {
      throw InputError(face.origin,
                       fmt::format("the point of \"{}\" is on no face of a solid.", excerpt(face.name)));
    }
    for (const int surface : faces[number].rbegin()->second) named_faces[surface] = number;
    ++number;
  }
}

}  // namespace curlew::mesh::model
