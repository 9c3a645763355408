#include "simulation/case.hpp"

#include <fmt/format.h>

#include "config/document.hpp"
#include "core/text.hpp"
#include "fit/fit_case.hpp"
#include "mesh/shapes/lengths.hpp"
#include "mesh/shapes/model_case.hpp"
#include "particles/clusters/cluster_case.hpp"
#include "particles/fields/applied_field_case.hpp"
#include "particles/tracking/swim_case.hpp"
#include "simulation/case_requirements.hpp"
#include "simulation/features.hpp"
#include "simulation/model_case.hpp"
#include "simulation/particle_features.hpp"
#include "tally/scoring/tally_case.hpp"

namespace curlew::simulation {
namespace {

/// Why the run needs an explicit end and cannot stop on convergence, if that is so.
std::optional<std::string> need_for_an_end(const CaseSettings& settings) {
  if (settings.multipacting) return std::nullopt;
  if (settings.has_bodies()) return "it has particles";
  if (!settings.em.electrodes.empty()) return "its electrodes keep their field";
  if (settings.em.bunch || has_trial_fields(settings)) return std::nullopt;
  if (settings.em.sources.empty()) return "no pulse drives it";
  if (!settings.em.is_pulsed()) return "one of its sources is no pulse";
  return std::nullopt;
}

/// A case with electrodes and nothing else asks for their field and their capacitances.
RunLength length_of(const config::Table& solver, const CaseSettings& settings) {
  const bool is_static = !settings.em.electrodes.empty() && !settings.has_bodies() &&
                         settings.em.sources.empty() && starts_at_zero(settings.em.initial) &&
                         !settings.solver.is_stepped_by_hand;
  RunLength length = read_length(solver, is_static ? std::nullopt : need_for_an_end(settings));
  if (is_static && length.ends_by_itself()) length.steps = 1;
  return length;
}

void check_electrodes(const CaseSettings& settings) {
  const em::EmSettings& em = settings.em;
  const auto is_spectral = [](const config::Requirements& each) {
    return each.ending != config::Ending::any;
  };
  if (em.electrodes.empty() ||
      !(em.turns.plan || em.bunch || em.has_bloch_phase() || any_requires(settings, is_spectral))) {
    return;
  }
  throw InputError(em.electrodes.front().origin,
                   "a static field would leak into the case's spectra, modes or wakes, and does not change "
                   "them. Give those a case without potentials.");
}

StaticUses static_uses_in(const CaseSettings& settings) {
  StaticUses uses;
  for (const monitors::MonitorRecipe& monitor : settings.monitors) {
    if (const auto position = monitor.requirements({}).position) uses.probes.push_back(*position);
  }
  for (const particles::ParticleSettings& set : settings.particles) {
    std::ranges::copy(set.source.emitters, std::back_inserter(uses.emitters));
  }
  return uses;
}

/// The tables of the monitors that watch the fields.
std::vector<config::Value> field_monitors_in(const config::Table& top) {
  std::vector<config::Value> tables = top.tables("monitor");
  std::erase_if(tables, watches_particles);
  return tables;
}

/// Reads each table of a list. `read` gets the table's value, and then the `arguments`.
auto read_each(const config::Table& top, const char* key, const auto& read, const auto&... arguments) {
  std::vector<decltype(read(top[key], arguments...))> all;
  for (const config::Value& value : top.tables(key)) all.push_back(read(value, arguments...));
  return all;
}

void read_particles_and_tallies(const config::Table& top, CaseSettings& result) {
  const particles::ParticleContext context{result.mesh.has_value(),
                                           result.solver.precision == dg::Precision::float32};
  result.applied_fields = read_each(top, "applied_field", particles::read_applied_field);
  result.particles =
      read_each(top, "particles", particles::read_particles, features().particle_sources, context);
  read_emission(top, result);
  read_screens(top, result);
  if (const auto swim = top.find("swim")) result.swim = particles::read_swim(*swim);
  if (const auto fit = top.find("fit")) result.fit = fit::read_fit(*fit);
  result.clusters = read_each(top, "clusters", particles::read_clusters, result.swim, context);
  if (const auto swim = top.find("swim")) {
    const config::Table table(*swim, {"swim"});
    if (result.clusters.empty()) {
      table.refuse_any({"time_step"},
                       R"(this is for [[clusters]]. Particles take a fixed "step", which is a length.)");
    }
    if (!result.clusters.empty() && result.particles.empty() && !result.fit) {
      table.refuse_any({"step", "max_step", "inside", "planes", "max_path", "energy_loss", "material"},
                       "this is for [[particles]], and clusters do not heed it. Leave it out.");
    }
  }
  result.tallies = read_each(top, "tally", tally::read_tally, result.particles, context.has_mesh);
}

void read_em(const config::Table& top, em::EmSettings& em) {
  em.materials = read_each(top, "material", em::read_material, features().poles);
  for (const config::Value& value : top.tables("boundary")) {
    em::read_boundary(value, features().boundaries, em.boundaries, em.lumped_parts, em.electrodes);
  }
  if (const auto initial = top.find("initial")) em.initial = dg::read_initial(*initial);
  for (const config::Value& value : top.tables("port")) {
    const config::Table table = config::Table::of_its_type(value, "port");
    em.ports.push_back(type_of(table, features().ports).read(table));
  }
  for (const config::Value& value : top.tables("source")) {
    const config::Table table = config::Table::of_its_type(value, "source");
    em.sources.push_back(type_of(table, features().sources).read(table, em));
  }
  for (const config::Value& value : field_monitors_in(top)) {
    const config::Table table = config::Table::of_its_type(value, "monitor");
    if (const auto& add_sources = type_of(table, features().monitors).add_sources) add_sources(table, em);
  }
}

/// Runs last, since the fits must cover the bands of all the other features.
void fit_materials(const config::Table& top, CaseSettings& result) {
  const std::optional<Band> band = band_above_zero(result);
  const bool prefers_constant = any_requires(result, &config::Requirements::needs_constant_background);
  const std::optional<Band> reach = reach_of_a_short_pulse(result);
  const std::vector<config::Value> tables = top.tables("material");
  const std::vector<std::optional<int>> sources =
      add_open_space(result.model.value_or(mesh::model::ModelSettings{}), result.em.materials);
  for (int number = 0; number < std::ssize(sources); ++number) {
    dg::Material& material = result.em.materials[number].material;
    const std::optional<int> source = sources[number];
    if (const auto medium = source ? em::read_fitted_medium(tables[*source], band, material) : std::nullopt) {
      material = result.em.material_fits.add(number, *medium, prefers_constant, reach);
    }
  }
}

/// Single precision changes a pole's damping by about a millionth of its frequency, which a spectrum shows.
bool has_sharp_line(const CaseSettings& settings) {
  const std::optional<Band> band = band_of(settings);
  const auto is_spectrum = [](const config::Requirements& each) {
    return each.ending == config::Ending::after_decay;
  };
  if (!band || !any_requires(settings, is_spectrum)) return false;
  const auto is_sharp = [&](const signal::Pole& pole) {
    constexpr double highest_quality = 1000;
    return pole.resonance > highest_quality * pole.decay && band->contains(pole.resonance / two_pi);
  };
  return std::ranges::any_of(settings.em.materials, [&](const dg::MaterialSettings& each) {
    return std::ranges::any_of(each.material.poles, is_sharp);
  });
}

/// Refinement needs results whose errors are known, and passes that all end at the same time.
void check_accuracy(const config::Table& solver, const CaseSettings& settings) {
  if (refines(settings)) return;
  solver.refuse_any(
      {"accuracy", "memory_limit_GB"},
      settings.solver.length.steps
          ? R"(each mesh has a step of its own, so give "end_time" in place of "steps".)"
      : has_estimates(settings)
          ? R"(this limits a refinement, which needs an "accuracy".)"
          : "this is for spectra, modes and electrodes, and the case has none. Choose an \"order\" instead.");
}

void check_bloch_case(const config::Table& top, const em::EmSettings& em) {
  top.refuse_any({"particles", "clusters"},
                 R"(a periodic "phase" makes the fields complex, and these need real ones.)");
  for (const em::PortSettings& port : em.ports) {
    if (port.kind != em::PortSettings::Kind::floquet) continue;
    throw InputError(
        port.origin(),
        R"(a Floquet port takes its phases from "theta" and "phi" of s_parameters. Leave out "phase".)");
  }
  for (const em::SourceSettings& source : em.sources) {
    if (!source.is_incident_wave) continue;
    throw InputError(
        source.origin,
        R"(a plane wave does not fit a periodic "phase". Light the cell through a Floquet port.)");
  }
}

void read_geometry(config::Document& document, CaseSettings& result) {
  const config::Table top = document.top();
  if (const auto model = top.find("model")) {
    result.model = mesh::model::read_model({*model, {"model"}});
    result.mesh = {mesh::MeshSupplier(), model->origin()};
    if (result.model->is_open()) imply_surfaces(document);
    return;
  }
  const config::Table mesh(top["mesh"], {"mesh"});
  result.mesh = read_mesh(mesh);
  if (const auto file = mesh.find("partition")) result.partition = {file->path(), file->origin()};
}

void read_monitors(const config::Table& top, CaseSettings& result) {
  em::EmSettings& em = result.em;
  const bool is_excited = result.has_own_fields() || result.solver.is_stepped_by_hand;
  const monitors::MonitorContext context{
      {}, em, !result.particles.empty(), !result.clusters.empty(), is_excited};
  const std::vector<config::Value> tables = field_monitors_in(top);
  for (const config::Value& value : tables) {
    result.monitors.push_back(
        monitors::read_monitor(config::Table::of_its_type(value, "monitor"), features().monitors, context));
  }
  const bool has_trials = has_trial_fields(result);
  for (std::size_t i = 0; i < tables.size(); ++i) {
    const config::Requirements needs = result.monitors[i].requirements({});
    if (em.bunch && (!needs.follows_the_bunch || result.solver.is_stepped_by_hand)) {
      em.bunch->may_take_a_window = false;
    }
    if (!has_trials || needs.ending == config::Ending::after_trials) continue;
    config::Table::of_its_type(tables[i], "monitor")["type"].fail(
        R"(nothing excites this model, so "resonances" searches it with fields of noise, and this monitor has nothing to watch. Leave it out, or add a [[source]]. For the modes' fields, give "save_fields".)");
  }
  if (has_trials) {
    top.refuse_any(
        {"particles", "clusters"},
        R"(these would feel the noise with which "resonances" searches the model. Find the modes in a case of their own, and give the saved mode here as an [[applied_field]].)");
  }
  if (em.bunch) {
    top.refuse_any(
        {"particles", "clusters"},
        "a wake's bunch is rigid, and these would not feel its own field. Give them a case of their own.");
  }
}

/// A port takes nothing from a field below its cutoff, whereas a PML would cap the Q of a trapped mode.
void end_pipes_in_ports_for_modes(CaseSettings& result) {
  const auto is_of_modes = [](const config::Requirements& each) {
    return each.ending == config::Ending::after_trials || each.ending == config::Ending::after_ringing;
  };
  em::EmSettings& em = result.em;
  if (!any_requires(result, is_of_modes) || em.turns.plan || result.has_bodies()) return;
  for (const dg::BoundarySettings& each : em.boundaries) {
    for (const GroupName& surface : each.surfaces) {
      if (!each.boundary.is_beam_pipe) continue;
      em.ports.push_back(
          {.kind = em::PortSettings::Kind::waveguide, .surfaces = {surface}, .is_beam_pipe = true});
    }
  }
  std::erase_if(em.boundaries, [](const dg::BoundarySettings& each) { return each.boundary.is_beam_pipe; });
}

void read_field_case(config::Document& document, SteppedBy stepped_by, CaseSettings& result) {
  read_geometry(document, result);
  const config::Table top = document.top();
  top.refuse_any({"fit"}, "a fit takes applied fields alone. Give it a case of its own, without [mesh].");
  const config::Table solver(top["solver"], {"solver"});
  result.solver = read_solver(solver);
  result.solver.is_stepped_by_hand = stepped_by == SteppedBy::program;
  if (constexpr double usual = 0.02; result.model && !result.solver.accuracy) result.solver.accuracy = usual;

  read_em(top, result.em);
  if (const auto swim = top.find("swim")) {
    const config::Table table(*swim, {"swim"});
    table.refuse_any({"end_time"}, "with a [mesh], [solver] says when the run ends.");
    table.refuse_any({"step", "energy_loss", "material"},
                     "particles in a [mesh] take sub-steps under \"tolerance\" and \"max_step\", and lose no "
                     "energy to matter. Leave this out.");
  }
  if (result.em.has_bloch_phase()) check_bloch_case(top, result.em);
  read_particles_and_tallies(top, result);
  if (!result.has_bodies()) {
    top.refuse_any({"swim", "applied_field"},
                   "this acts only on particles, and the case has none. Add [[particles]], or leave it out.");
  }
  read_monitors(top, result);
  check_electrodes(result);
  result.static_uses = static_uses_in(result);
  if (!result.particles.empty() &&
      (result.em.has_bloch_phase() || result.em.bunch || has_trial_fields(result))) {
    throw InputError(
        result.particles.front().origin,
        R"(these electrons need real fields, which a search for modes, a wake and a periodic "phase" do not give. Give them a case of their own, with a saved mode as an [[applied_field]].)");
  }
  end_pipes_in_ports_for_modes(result);
  result.solver.length = length_of(solver, result);
  if (!result.solver.is_precision_given &&
      (any_requires(result, &config::Requirements::needs_double_precision) || has_sharp_line(result))) {
    result.solver.precision = dg::Precision::float64;
  }
  fit_materials(top, result);
  for (dg::BoundarySettings& each : result.em.boundaries) {
    if (each.boundary.fit_to_band) each.boundary.fit_to_band(each.boundary, band_of(result));
  }
  check_accuracy(solver, result);
  if (result.model) mesh_from_model(result);
  if (result.partition && has_own_mesh(result)) {
    throw InputError(result.partition->origin,
                     R"(with an "accuracy", each pass has a new mesh. Leave this out.)");
  }
}

void read_particle_case(const config::Table& top, CaseSettings& result) {
  const std::string problem = "this needs a [mesh], and the case has none.";
  top.refuse_any({"material", "boundary", "port", "initial", "source"}, problem);
  for (const config::Value& monitor : field_monitors_in(top)) monitor.fail(problem);
  if (const auto value = top.find("solver")) {
    const config::Table solver(*value, {"solver"});
    solver.refuse_any({"order", "pipeline", "stepping", "integrator", "batch", "end_time", "steps",
                       "accuracy", "memory_limit_GB"},
                      "this needs a [mesh]. Without one, [swim] says how particles move and when they end.");
    result.solver = read_solver(solver);
  }
  read_particles_and_tallies(top, result);
  if (!result.particles.empty()) {
    result.swim.require_an_end(result.particles.front().origin, !result.applied_fields.empty());
  }
}

/// Names are compared in lower case, since some file systems ignore the case of letters.
void refuse_colliding_results(const CaseSettings& settings) {
  std::map<std::string, std::string> taken;
  for (const config::Requirements& feature : requirements_of(settings)) {
    for (const config::ResultFile& result : feature.results) {
      const auto other = taken.find(lower_case(result.stem()));
      if (other == taken.end()) continue;
      throw InputError(Origin{fmt::format("{}: name = {}", settings.file.string(), excerpt(feature.name))},
                       fmt::format("another result is named \"{}\", and their files would collide. Give each "
                                   "its own name; a monitor that has none is named after its type.",
                                   other->second));
    }
    for (const config::ResultFile& result : feature.results) {
      taken.emplace(lower_case(result.stem()), result.stem());
    }
  }
}

}  // namespace

CaseSettings static_part_of(CaseSettings settings) {
  [](auto&... parts) { ((parts = {}), ...); }(settings.em.sources, settings.em.initial, settings.monitors,
                                              settings.applied_fields, settings.particles, settings.processes,
                                              settings.screens, settings.multipacting, settings.clusters,
                                              settings.tallies, settings.solver.length);
  settings.solver.length.steps = 1;
  return settings;
}

CaseSettings parse_case(const std::string& text, const std::filesystem::path& file,
                        const std::vector<std::string>& overrides, SteppedBy stepped_by) {
  config::Document document(text, file, overrides, case_schema());
  const config::Table top = document.top();
  constexpr std::int64_t largest_seed = std::int64_t{1} << 53;
  CaseSettings result{.file = file,
                      .length_unit = top.length_unit(),
                      .seed = static_cast<std::uint64_t>(top["seed"].integer(0, largest_seed))};
  const bool has_particles = top.find("particles") || top.find("fit") || top.find("applied_field") ||
                             top.find("tally") || top.find("clusters") || top.find("swim");
  has_particles && !top.find("mesh") && !top.find("model") ? read_particle_case(top, result)
                                                           : read_field_case(document, stepped_by, result);
  if (const auto checkpoint = top.find("checkpoint")) {
    result.checkpoint = read_checkpoint(config::Table(*checkpoint, {"checkpoint"}));
  }

  refuse_colliding_results(result);
  result.inputs = document.anchor_paths();
  result.as_run = document.as_text();
  return result;
}

std::pair<std::string, std::vector<std::string>> parameters_in(const std::string& text,
                                                               const std::filesystem::path& file,
                                                               const std::vector<std::string>& overrides) {
  const config::Document document(text, file, overrides, case_schema());
  const std::string owner = document.top().find("model") ? "model" : "mesh";
  std::vector<std::string> names;
  if (const auto table = document.top().find(owner)) {
    for (const auto& [name, value] : mesh::model::read_parameters({*table, {owner}})) names.push_back(name);
  }
  return {owner + ".parameters", names};
}

std::string read_case(const std::filesystem::path& file, const parallel::Communicator& ranks) {
  std::string text;
  ranks.on_root([&] { text = io::read_file(file, Origin{"the case file"}); });
  ranks.broadcast(text);
  return text;
}

CaseSettings load_case(const std::filesystem::path& file, const std::vector<std::string>& overrides,
                       const parallel::Communicator& ranks) {
  const std::string text = read_case(file, ranks);
  return ranks.make_together([&] { return parse_case(text, file, overrides); });
}

}  // namespace curlew::simulation
