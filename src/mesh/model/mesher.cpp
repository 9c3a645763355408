#include "mesh/model/mesher.hpp"

#include "element/stable_length.hpp"
#include "mesh/draft/msh_text.hpp"
#include "mesh/draft/untangle.hpp"
#include "mesh/model/first_sizes.hpp"
#include "mesh/model/flaws.hpp"
#include "mesh/read/gmsh_program.hpp"
#include "mesh/read/load_mesh.hpp"

namespace curlew::mesh::model {
namespace {

/// On a sphere with eight elements to a circle, cubic ones shift a mode by 3e-4, and quartic ones by 1e-5.
constexpr int curved_order = 4;

/// Gmsh's result changes by chance with the sizes, so a sliver seldom survives a second try.
struct Attempt {
  double size_factor;
  int surface_algorithm;
};
constexpr int frontal = 6, delaunay = 5, mesh_adapt = 1;
constexpr auto attempts = std::to_array<Attempt>(
    {{1, frontal}, {0.96, frontal}, {0.92, delaunay}, {0.85, mesh_adapt}, {0.7, frontal}});

struct StepCost {
  double cost = 0;
  bool has_sliver = false;  ///< whether a flat element, and not a short edge, sets the step
};

/// Local steps make up for most of a small element's cost, but not all.
StepCost step_cost_of(const Mesh& mesh) {
  StepCost own;
  double least = INFINITY;
  for (const Tetrahedron& element : mesh.tetrahedra) {
    const double length = stable_length_of(mesh.shape(element));
    own.cost += 1 / length;
    if (length >= least) continue;
    least = length;
    const Corners corners = mesh.corners(element);
    double shortest = INFINITY;
    for (int a = 0; a < 4; ++a) {
      for (int b = 0; b < a; ++b) shortest = std::min(shortest, norm(corners[a] - corners[b]));
    }
    constexpr double flattest = 0.06;  // a regular tetrahedron has 0.2
    own.has_sliver = length < flattest * shortest;
  }
  own.cost += 0.3 * mesh.size() / least;
  return own;
}

}  // namespace

Mesh MadeMesh::load(Log& log) const {
  Mesh mesh = parse_mesh(content, {"the model's mesh", unit}, log);
  for (const auto& [groups, own] :
       {std::pair{&mesh.outline.regions, &names.regions}, {&mesh.outline.surfaces, &names.surfaces}}) {
    for (int number = 1; const std::string& name : *own) groups->name(number++, name);
    groups->index();
  }
  return mesh;
}

void MadeMesh::save(const std::filesystem::path& folder) const {
  io::write_file(folder / script_name, script);
  io::write_file(folder / mesh_name, content);
  if (!sizes.empty()) io::write_file(folder / sizes_name, sizes);
}

Mesher::Mesher(const ModelSettings& model, const Purpose& purpose, Log& log)
    : geometry_order_(curved_order), origin_(model.origin) {
  const Assembly assembly(model, purpose);
  const Surroundings& space = assembly.surroundings;
  const PhysicalGroups groups(assembly, model, purpose);
  refuse_slivers(groups.field(), space.scale, assembly.pieces, model.origin);
  log.info(fmt::format("model: {}, from {} to {} m", counted(std::ssize(model.parts), "part", "parts"),
                       format_point(space.parts.min), format_point(space.parts.max)));
  if (!groups.metal().empty()) {
    log.info(fmt::format("model: cut out as metal: {}",
                         listed(enclosed({groups.metal().begin(), groups.metal().end()}, '"'), "and")));
  }

  first_count_ = elements_for_the_waves(assembly, groups, purpose);
  if (constexpr double most_elements = 2e7; first_count_ > most_elements) {
    throw InputError(model.origin,
                     fmt::format("the model is {} across, and its shortest wavelength is {}. That takes "
                                 "{:.1g} tetrahedra, and a model may "
                                 "start with {:g}. Check length_unit and the band, and make metal a "
                                 "[[boundary]] and not a [[material]].",
                                 format_quantity(space.parts.longest_side(), "m"),
                                 format_quantity(space.scale, "m"), first_count_, most_elements));
  }
  script_ = assembly.script;
  patience_for_files_ = assembly.patience_for_files();
  groups.write(script_);
  names_ = groups.names();
  script_.line("\ncurlew_sizes() = {{}};");
  first_sizes_ = write_first_sizes(assembly, groups, purpose, script_);
  first_count_ += first_sizes_.element_count();

  const EntityMesh& survey = groups.field();
  const auto is_curved = [&](const EntityMesh::Cell& cell) {
    for (int i = 0; i < 3; ++i) {
      const Point &from = survey.nodes[cell.nodes[i]], &to = survey.nodes[cell.nodes[(i + 1) % 3]],
                  &middle = survey.nodes[cell.nodes[3 + i]];
      if (norm(nearest_on_segment(from, to, middle) - middle) > 1e-6 * norm(to - from)) return true;
    }
    return false;
  };
  if (std::ranges::none_of(survey.triangles, is_curved)) geometry_order_ = 1;
}

Mesher::Mesher(const MeshFile& geo_model, const Origin& origin)
    : script_(geo_model.length_unit), geometry_order_(curved_order), is_a_users_(true), origin_(origin) {
  script_.line("// A model with the sizes that curlew chose for it");
  for (const auto& [name, value] : geo_model.parameters) script_.line("{} = {};", name, value);
  script_.line("Include {};", geo_path(geo_model.path, origin));
  if (const std::filesystem::path options = geo_model.path.string() + ".opt";
      std::filesystem::exists(options)) {
    script_.line("Include {};", geo_path(options, origin));
  }
  script_.append(check_of_parameters(geo_model, origin));
  script_.line("curlew_sizes() = {{}};");
  first_count_ = INFINITY;
}

MadeMesh Mesher::mesh_with(const SizeField& sizes, double expected_elements) const {
  MadeMesh made{.unit = script_.unit(), .names = names_};
  GeoScript common = script_;
  const bool keeps_users_sizes = is_a_users_ && sizes.cells.empty();
  if (!sizes.cells.empty()) {
    made.sizes = sizes.as_view(common);
    common.line("\n// The sizes for curved faces, or those of the last refinement\nMerge \"{}\";",
                MadeMesh::sizes_name);
    common.line(
        "f = newf; Field[f] = PostView; Field[f].ViewIndex = PostProcessing.NbViews - 1; curlew_sizes() += "
        "f;");
    if (is_a_users_) {
      common.line("Delete Meshes;\nMesh.MeshSizeMin = 0;\nMesh.MeshSizeExtendFromBoundary = 0;");
    }
  }
  common.line(
      "If (#curlew_sizes() > 0)\n  f = newf; Field[f] = Min; Field[f].FieldsList = {{curlew_sizes()}}; "
      "Background Field = f;\nEndIf");
  common.line(
      "Mesh.OptimizeThreshold = 0.45;\nMesh.LcIntegrationPrecision = 1e-4;\nMesh.HighOrderOptimize = "
      "0;\nMesh.ElementOrder = {};",
      geometry_order_);

  std::optional<MadeMesh> best;
  double least_cost = INFINITY;
  std::string error;
  constexpr int most_sound_tries = 3;
  for (int sound = 0, timeouts = 0; const Attempt& attempt : attempts) {
    made.script = common.text() + fmt::format("Mesh.MeshSizeFactor {}= {};\nMesh.Algorithm = {};\n",
                                              keeps_users_sizes ? "*" : "", attempt.size_factor,
                                              attempt.surface_algorithm);
    const double patience =
        60 + patience_for_files_ + 0.005 * expected_elements / std::pow(attempt.size_factor, 3);
    GmshRun run = run_gmsh({.model = made.script,
                            .closing = std::string(meshing_script) + MshText::saving_as(MadeMesh::mesh_name),
                            .files = {{MadeMesh::sizes_name, made.sizes}},
                            .seconds = patience},
                           origin_);
    error = run.error.value_or("it ended early");
    if (run.has_timed_out && ++timeouts > 1) break;
    if (run.error || !run.meshes.contains(MadeMesh::mesh_name)) continue;
    made.content = std::move(run.meshes.at(MadeMesh::mesh_name));
    if (std::optional<DraftMesh> draft = DraftMesh::parse(made.content)) {
      untangle(*draft);
      made.content = draft->text();
    }
    try {
      Log quiet;
      const StepCost own = step_cost_of(made.load(quiet));
      if (own.cost < least_cost) {
        least_cost = own.cost;
        best = made;
      }
      if (!own.has_sliver || ++sound == most_sound_tries) break;
    } catch (const InputError& folded) {
      error = folded.what();
    }
  }
  if (!best) {
    throw InputError(origin_, fmt::format("Gmsh finds no sound mesh for it. In the last try: {}", error));
  }
  return *best;
}

}  // namespace curlew::mesh::model
