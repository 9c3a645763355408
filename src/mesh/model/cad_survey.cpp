#include "mesh/model/cad_survey.hpp"

#include <map>
#include <set>

#include "core/stopwatch.hpp"
#include "core/text.hpp"
#include "io/files/plain_text.hpp"
#include "mesh/model/geo_script.hpp"
#include "mesh/read/gmsh_program.hpp"

namespace curlew::mesh::model {
namespace {

/// A label passes through printf, so it must hold no per cent sign.
constexpr std::string_view listing_script = R"(
solids() = Volume{:};
For i In {0:#solids() - 1}
  Printf(StrCat("solid: ", StrReplace(Volume{solids(i)}, "%", "<per cent>")));
  faces() = Abs(Boundary{Volume{solids(i)};});
  For j In {0:#faces() - 1}
    Printf("face: %.0f", faces(j));
  EndFor
EndFor
Mesh.MeshSizeFromCurvature = 8;
Mesh.MeshSizeMin = General.BoundingBoxSize / 60;
Mesh.MeshSizeMax = General.BoundingBoxSize / 15;
Mesh.MeshSizeExtendFromBoundary = 0;
Mesh.LcIntegrationPrecision = 1e-3;
Mesh 2;
)";

[[noreturn]] void refuse_file(const Part& part, const std::string& problem) {
  throw InputError(std::get<CadFile>(part.shape).file.origin,
                   fmt::format("\"{}\" {}", excerpt(part.name), problem));
}

struct Import {
  EntityMesh mesh;
  std::vector<std::string> labels;
  std::set<int> faces_of_solids;
};

Import import_file(const Part& part, double sewing) {
  const auto& file = std::get<CadFile>(part.shape);
  const bool is_stl = file.format == CadFile::Format::stl;
  GmshJob job;
  if (is_stl) {
    job.closing = "Merge \"part.stl\";\n";
    job.files["part.stl"] = io::read_plain_text(file.file.path, file.file.origin, io::TextKind::prose);
  } else {
    job.closing = fmt::format("SetFactory(\"OpenCASCADE\");\n{}Merge {};\nBoundingBox;{}",
                              import_options(part, sewing, file.unit),
                              geo_path(file.file.path, file.file.origin), listing_script);
  }
  job.closing += EntityMesh::saving_as("part.msh");
  constexpr double least_seconds = 60, seconds_per_byte = 1e-5;
  job.seconds =
      least_seconds + seconds_per_byte * static_cast<double>(std::filesystem::file_size(file.file.path));
  const GmshRun run = run_gmsh(job, part.origin);
  if (run.error || !run.meshes.contains("part.msh")) {
    refuse_file(
        part, fmt::format("cannot be read. Gmsh says: {}. Export it again.", run.error.value_or("nothing")));
  }
  Import found{EntityMesh::parse(run.meshes.at("part.msh"), file.unit), printed("solid", run.report)};
  for (Point& node : found.mesh.nodes) node = node + file.offset;
  for (const std::string& face : printed("face", run.report)) {
    found.faces_of_solids.insert(static_cast<int>(numbers_in(face).at(0)));
  }
  return found;
}

std::string name_in_label(std::string label) {
  constexpr std::string_view per_cent = "<per cent>";
  for (std::size_t at = 0; (at = label.find(per_cent, at)) != std::string::npos;) {
    label.replace(at, per_cent.size(), "%");
  }
  const std::string name(trim(std::string_view(label).substr(label.rfind('/') + 1)));
  return name.starts_with("Open CASCADE ") ? "" : name;  // which is what it writes for a solid without a name
}

/// The names of the bodies of a STEP file that has one part, which Gmsh does not pass on.
std::vector<std::string> body_names_in(const std::string& step) {
  const auto record_at = [&](std::size_t at) {
    return std::string_view(step).substr(at, step.find(';', at) - at);
  };
  const auto number_at = [](std::string_view text) {
    return to_integer(text.substr(0, text.find_first_not_of("0123456789")));
  };
  constexpr std::string_view list = "ADVANCED_BREP_SHAPE_REPRESENTATION";
  const std::size_t list_at = step.find(list);
  if (list_at == std::string::npos || list_at != step.rfind(list)) return {};

  std::map<std::optional<std::int64_t>, std::string> bodies;
  for (const std::string_view kind : {"MANIFOLD_SOLID_BREP", "BREP_WITH_VOIDS"}) {
    for (std::size_t at = 0; (at = step.find(kind, at + 1)) != std::string::npos;) {
      const std::string_view record = record_at(at);
      const std::size_t first = record.find('\'') + 1;
      bodies[number_at(record_at(step.rfind('#', at) + 1))] =
          record.substr(first, record.rfind('\'') - first);
    }
  }
  std::vector<std::string> names;
  const std::string_view items = record_at(list_at);
  for (std::size_t at = 0; (at = items.find('#', at + 1)) != std::string_view::npos;) {
    if (const auto body = bodies.find(number_at(items.substr(at + 1))); body != bodies.end()) {
      names.push_back(body->second);
    }
  }
  return names;
}

/// A point on an edge that has one face alone.
std::optional<Point> gap_in(const EntityMesh& mesh, const std::vector<EntityMesh::Cell>& triangles) {
  std::map<NodePair, int> uses;
  for (const EntityMesh::Cell& triangle : triangles) {
    for (int i = 0; i < 3; ++i) ++uses[edge_of(triangle, i)];
  }
  for (const auto& [edge, count] : uses) {
    if (count == 1) return 0.5 * (mesh.nodes[edge.first] + mesh.nodes[edge.second]);
  }
  return std::nullopt;
}

/// Loose faces within the solids' bounds are taken as what is left of their construction.
void keep_closed_solids(const Part& part, Import& found) {
  EntityMesh& mesh = found.mesh;
  std::vector<EntityMesh::Cell> loose;
  if (!found.faces_of_solids.empty()) {
    const auto others = std::ranges::partition(mesh.triangles, [&](const EntityMesh::Cell& each) {
      return found.faces_of_solids.contains(each.entity);
    });
    loose.assign(others.begin(), others.end());
    mesh.triangles.erase(others.begin(), others.end());
  }
  const Bounds solids = mesh.bounds_of(mesh.triangles), room = solids.widened(solids.longest_side() / 2);
  const Bounds rest = mesh.bounds_of(loose);
  std::optional<Point> gap = gap_in(mesh, mesh.triangles);
  if (!gap && !loose.empty() &&
      !(room.contains(rest.min) && room.contains(rest.max) && solids.overlaps(rest))) {
    gap = gap_in(mesh, loose).value_or(rest.min);
  }
  if (!gap) return;
  refuse_file(
      part,
      fmt::format("is no closed solid: its shell is open at {} m. Close it, or give it as a [[model.sheet]].",
                  format_point(*gap)));
}

}  // namespace

std::string import_options(const Part& part, double sewing, double script_unit) {
  const double scale = std::get<CadFile>(part.shape).unit / script_unit;
  return fmt::format(
      "Geometry.OCCScaling = {:.14g}; Geometry.OCCSewFaces = {:d}; Geometry.OCCMakeSolids = {:d}; "
      "Geometry.Tolerance = {:g};\n",
      scale, sewing > 0, sewing > 0 && part.is_solid, std::max(sewing / script_unit, 1e-8));
}

CadSurvey survey_file(const Part& part) {
  const auto& file = std::get<CadFile>(part.shape);
  const std::string content = io::read_file(file.file.path, file.file.origin);
  const bool is_stl = file.format == CadFile::Format::stl;
  CadSurvey survey;
  const Stopwatch clock;
  Import found = import_file(part, 0);
  survey.seconds = clock.seconds();
  const bool is_loose =
      part.is_solid ? !is_stl && found.labels.empty() : file.format == CadFile::Format::iges;
  if (is_loose && !found.mesh.triangles.empty()) {
    survey.sewing = 1e-4 * found.mesh.bounds_of(found.mesh.triangles).longest_side();
    found = import_file(part, survey.sewing);
  }
  if (found.mesh.triangles.empty()) refuse_file(part, "has no faces. Export it again.");
  if (part.is_solid) {
    keep_closed_solids(part, found);
    if (!is_stl && found.labels.empty()) {
      refuse_file(part, "has faces that make no solid. Export it as a solid.");
    }
  } else if (!found.labels.empty()) {
    refuse_file(part, "is a solid. Give it as a [[model.solid]].");
  }
  survey.bounds = found.mesh.bounds_of(found.mesh.triangles);

  std::ranges::transform(found.labels, std::back_inserter(survey.solid_names), name_in_label);
  const std::vector<std::string> bodies =
      file.format == CadFile::Format::step ? body_names_in(content) : std::vector<std::string>{};
  for (std::size_t i = 0; bodies.size() == survey.solid_names.size() && i < bodies.size(); ++i) {
    // A part with one body goes by the part's name.
    if (bodies.size() > 1 && !trim(bodies[i]).empty()) survey.solid_names[i] = bodies[i];
  }
  if (!is_stl) return survey;
  std::erase_if(found.mesh.triangles, [&](const EntityMesh::Cell& facet) {
    return std::set(facet.nodes.begin(), facet.nodes.end()).size() < 3;
  });
  if (constexpr std::size_t most_faces = 10'000;
      survey.facets.emplace(found.mesh).faces.size() > most_faces) {
    refuse_file(
        part,
        fmt::format(
            "has {} flat faces, and an STL file may have 10,000. Export it as STEP, or with fewer facets.",
            survey.facets->faces.size()));
  }
  return survey;
}

}  // namespace curlew::mesh::model
