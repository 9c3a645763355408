#include "mesh/model/assembly.hpp"

#include "mesh/model/flaws.hpp"
#include "mesh/read/gmsh_program.hpp"

namespace curlew::mesh::model {
namespace {

/// OpenCASCADE's tolerance is 1e-7 in any unit, so the model must be neither tiny nor huge in the script's.
double unit_for(const Surroundings& space, double length_unit) {
  const double size = space.whole.value_or(space.parts).longest_side();
  if (space.scale > 0.02 * length_unit && size < 1e5 * length_unit) return length_unit;
  return std::pow(1000, std::floor(std::log10(space.scale) / 3));
}

/// The floor is a share of the shortest curve, which is the girth of any wire. Poles have curves of no
/// length.
constexpr std::string_view survey_script = R"(
least = {0} / 40;
curves() = Curve{{:}};
For i In {{0:#curves() - 1}}
  length = Mass Curve{{curves(i)}};
  If (length > 1e-6 * {0} && length < {2} * least)
    least = length / {2};
  EndIf
EndFor
Mesh.MeshSizeMin = least;
Mesh.MeshSizeMax = {1};
Mesh.MeshSizeFromCurvature = {2};
Mesh.Algorithm = {3};
Mesh.LcIntegrationPrecision = 1e-3;
Mesh 2;
)";

}  // namespace

Assembly::Assembly(const ModelSettings& model, const Purpose& purpose)
    : pieces(model.parts.begin(), model.parts.end()),
      surroundings(model, purpose, pieces),
      script(unit_for(surroundings, model.length_unit)) {
  take_survey(model);
  ownership.emplace(survey, pieces, model, script.unit());
}

double Assembly::patience_for_files() const {
  constexpr double times_the_rough_mesh = 150;
  double seconds = 0;
  for (const Piece& piece : pieces) seconds += piece.survey.seconds;
  return times_the_rough_mesh * seconds;
}

void Assembly::join(bool turns_spheres) {
  script = GeoScript(script.unit());
  script.line(
      "// A model as curlew meshed it. To take over, give it as the file of [mesh], with a length_unit of "
      "{}.",
      format_quantity(script.unit(), "m"));
  script.line("SetFactory(\"OpenCASCADE\");\nsolids() = {{}}; sheets() = {{}};");
  const auto add = [&](const Piece& piece) {
    draw(piece, "part", script);
    if (const auto* sphere = std::get_if<Sphere>(&piece.part.shape); sphere != nullptr && turns_spheres) {
      // This takes the poles to a diagonal, and the seam away from each axis.
      script.line("Rotate {{{{-1, 1, 1 + Sqrt(3)}}, {{{}}}, Pi}} {{ Volume{{part()}}; }}",
                  script.point(sphere->centre));
    }
    script.line("{}() += part();", piece.part.is_solid ? "solids" : "sheets");
  };
  std::ranges::for_each(pieces, add);
  for (const auto& [name, box] : {std::pair{"within the Huygens surface", surroundings.huygens},
                                  {"within the PML", surroundings.air},
                                  {"all that is meshed", surroundings.whole}}) {
    if (box) add(Piece({.name = name, .is_solid = true, .shape = Block{*box}}));
  }
  script.line(
      "\nIf (#solids() + #sheets() > 1)\n  BooleanFragments {{ Volume{{solids()}}; Surface{{sheets()}}; "
      "Delete; }} {{}}\nEndIf");
}

void Assembly::take_survey(const ModelSettings& model) {
  const double size =
      std::max(surroundings.element_size, surroundings.whole.value_or(surroundings.parts).longest_side() / 8);
  std::string error;
  // Where curved faces are close, their chords cross unless they are short.
  constexpr int frontal = 6, mesh_adapt = 1;
  for (const auto& [per_circle, algorithm] : {std::pair{10, frontal}, {20, mesh_adapt}, {50, frontal}}) {
    // OpenCASCADE may fail to cut a sphere along its seam.
    join(!error.empty());
    const std::string closing = fmt::format(survey_script, script.length(surroundings.scale),
                                            script.length(size), per_circle, algorithm) +
                                EntityMesh::saving_as("faces.msh") + "Mesh 3;\nSetOrder 2;\n" +
                                EntityMesh::saving_as("all.msh");
    const double patience = 45 + 1e-4 * static_cast<double>(script.text().size()) + patience_for_files();
    const GmshRun run =
        run_gmsh({.model = script.text(), .closing = closing, .seconds = patience}, model.origin);
    // Gmsh only warns of a solid that joining has broken, though that leaves a hole in the mesh.
    const bool has_hole = run.report.find("No elements in volume") != std::string::npos;
    if (!run.error && !has_hole && run.meshes.contains("all.msh")) {
      survey = EntityMesh::parse(run.meshes.at("all.msh"), script.unit());
      return;
    }
    error = run.error.value_or(has_hole ? "it left a volume empty" : "it ended early");
    if (run.meshes.contains("faces.msh")) {
      survey = EntityMesh::parse(run.meshes.at("faces.msh"), script.unit());
      refuse_slivers(survey, surroundings.scale, pieces, model.origin);
    }
    if (run.has_timed_out && algorithm == mesh_adapt) break;
  }
  refuse_unmeshable(error, survey, pieces, model.origin);
}

}  // namespace curlew::mesh::model
