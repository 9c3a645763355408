#include "simulation/model/advice.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "dg/access/energy_meter.hpp"
#include "em/boundaries/narrow_sheets.hpp"
#include "mesh/topology/named_sets.hpp"
#include "simulation/case_requirements.hpp"

namespace curlew::simulation {
namespace {

void point_out_suspect_units(const RunLength& length, const dg::Scales& scales, Log& log) {
  constexpr double suspect_share = 0.01;
  if (!length.end_time || *length.end_time > suspect_share * scales.seconds()) return;
  log.warn(fmt::format("the mesh is {} across, and in the whole run light goes only {}. Check length_unit.",
                       format_quantity(scales.metres(), "m"),
                       format_quantity(si::c0 * *length.end_time, "m")));
}

void point_out_weak_fields(const dg::Solver& solver, Log& log) {
  const dg::Discretisation& space = solver.space();
  const double joules = space.ranks.make_together([&] { return dg::EnergyMeter(solver); }).total_joules();
  const double typical_volts_per_metre = std::sqrt(joules / space.scales.joules());
  constexpr double least_in_single = 1e-25;
  if (joules == 0) {
    log.warn(
        "the fields start at zero and nothing drives them, so they stay zero. Add a [[source]], or set them "
        "under [initial].");
  } else if (space.scheme.precision == dg::Precision::float32 && typical_volts_per_metre < least_in_single) {
    log.warn("the fields are so weak that single precision will lose digits. Scale them up, or use double.");
  }
}

void point_out_idle_monitors(const std::vector<monitors::MonitorRecipe>& monitors,
                             const monitors::TimeGrid& grid, Log& log) {
  if (monitors.empty()) log.info("monitors: none, so only the summary is written");
  for (const monitors::MonitorRecipe& recipe : monitors) {
    const monitors::MonitorSettings& monitor = recipe.settings;
    if (monitor.every && 2 * *monitor.every < grid.step) {
      log.info(fmt::format(
          R"(monitor "{}" can write only once a step, which is {}. Global steps of "lsrk54" are the shortest.)",
          monitor.name, format_quantity(grid.step, "s")));
    }
    constexpr double suspect_ratio = 1000;
    if (grid.steps == 0 || monitor.every.value_or(0) <= suspect_ratio * grid.end_time) continue;
    log.warn(fmt::format("monitor \"{}\" writes every {}, but the run lasts {}. A bare number is in seconds.",
                         monitor.name, format_quantity(*monitor.every, "s"),
                         format_quantity(grid.end_time, "s")));
  }
}

void point_out_resolution(const Resolution& resolution, const dg::Scales& scales, bool is_refined, Log& log) {
  const Resolution::Worst& worst = resolution.in_band;
  const double wavelength = si::c0 / resolution.band.high;
  const std::string sizes =
      fmt::format("the mesh is {} across, and the wavelength at {} is {} in vacuum",
                  format_quantity(scales.metres(), "m"), format_quantity(resolution.band.high, "Hz"),
                  format_quantity(wavelength, "m"));
  constexpr double fewest_points = 4;
  constexpr double hopeless_points = 1;
  constexpr double suspect_share = 3e-3;
  if (scales.metres() < suspect_share * wavelength) {
    log.warn(sizes + ". Check length_unit, and the frequencies' unit (a bare number is in Hz).");
  }
  if (worst.points_per_wavelength >= (is_refined ? hopeless_points : fewest_points)) return;
  log.warn(fmt::format(
      "at {}, element {} at {} m has {:.3g} points per wavelength, and it takes {} for a useful result. {}",
      format_quantity(worst.frequency, "Hz"), worst.element.value(), format_point(worst.position),
      worst.points_per_wavelength, fewest_points,
      worst.points_per_wavelength < hopeless_points && scales.metres() > wavelength
          ? "Check length_unit: " + sizes + "."
          : "Raise the order, or refine the mesh."));
}

void point_out_cut_pulses(const std::vector<em::SourceSettings>& sources, const monitors::TimeGrid& grid,
                          Log& log) {
  for (const em::SourceSettings& source : sources) {
    const auto pulse = source.waveform.chosen_shape();
    if (!pulse || grid.end_time >= pulse->duration()) continue;
    log.warn(fmt::format(
        "{}: this pulse lasts {} and peaks half way, but the run ends at {}. A wider band makes it shorter.",
        source.waveform.origin().text, format_quantity(pulse->duration(), "s"),
        format_quantity(grid.end_time, "s")));
  }
}

struct LargestElement {
  double edge;
  mesh::ElementTag tag;
  Point position;
};

LargestElement largest_of(int material, const dg::Discretisation& space) {
  LargestElement own{};
  for (const int index : space.elements_of_material(material)) {
    const mesh::PartElement& element = space.part.elements[index];
    if (const double edge = longest_edge_of(element.corners); edge > own.edge) {
      own = {edge, element.tag, centroid_of(element.corners)};
    }
  }
  return std::ranges::max(space.ranks.all_gather(own), {}, &LargestElement::edge);
}

}  // namespace

std::vector<Resolution::Worst> resolution_over(const Band& band, const dg::Discretisation& space) {
  constexpr int samples = 65;
  std::vector<Resolution::Worst> worst(samples, {std::numeric_limits<double>::max()});
  for (int material = 0; material < std::ssize(space.media.materials()); ++material) {
    if (!space.media.materials()[material].material.is_physical()) continue;  // waves decay in a PML anyway
    const LargestElement largest = largest_of(material, space);
    for (int i = 0; largest.edge > 0 && i < samples; ++i) {
      const double frequency =
          std::lerp(band.low > 0 ? band.low : band.high / samples, band.high, i / (samples - 1.0));
      const double points = space.scheme.order *
                            space.media.materials()[material].material.shortest_wavelength(frequency) /
                            largest.edge;
      if (points < worst[i].points_per_wavelength) {
        worst[i] = {points, frequency, largest.tag, largest.position};
      }
    }
  }
  return worst;
}

std::optional<Resolution> find_resolution(const CaseSettings& settings, const dg::Discretisation& space) {
  const std::optional<Band> band = band_of(settings);
  if (!band) return std::nullopt;
  // Near a material's pole, the shortest wavelength may lie inside the band.
  const std::vector<Resolution::Worst> worst = resolution_over(*band, space);
  return Resolution{*band, worst.front(), worst.back(),
                    std::ranges::min(worst, {}, &Resolution::Worst::points_per_wavelength)};
}

void advise_on_surfaces(const CaseSettings& settings, const mesh::MeshOutline& mesh, Log& log) {
  std::vector<GroupName> used;
  for (const config::Requirements& feature : requirements_of(settings)) {
    used.insert(used.end(), feature.surfaces.begin(), feature.surfaces.end());
  }
  const std::vector<bool> is_used = mesh::sets_named(used, mesh.surfaces, "surface");
  std::map<int, std::int64_t> idle_faces;  // by surface
  for (int set = 0; set < mesh.surfaces.set_count(); ++set) {
    if (is_used[set] || mesh.faces_in_set[set].interior == 0) continue;
    for (const int number : mesh.surfaces.members(mesh::GroupSet{set})) {
      idle_faces[number] += mesh.faces_in_set[set].interior;
    }
  }
  std::vector<std::string> names;
  for (const mesh::Group& surface : mesh.surfaces.all()) {
    if (!surface.name.empty() && idle_faces.contains(surface.number)) {
      names.push_back(mesh.surfaces.describe(surface.number));
    }
  }
  if (names.empty()) return;
  log.warn(fmt::format(
      R"(no boundary or port is on the interior {} {}, so waves pass as if nothing were there. For metal, add a [[boundary]] of type "pec" or "impedance".)",
      names.size() == 1 ? "surface" : "surfaces", excerpt(listed(names, "and"))));
}

void point_out_unresolved_start(const dg::InterpolationError& error, const dg::Discretisation& space,
                                Log& log) {
  // About the interpolation error of a wave at four points per wavelength, the fewest that a band may have.
  constexpr double most_missed = 0.05;
  const double missed = std::sqrt(space.ranks.sum(error.missed_energy) / space.ranks.sum(error.energy));
  if (!(missed > most_missed)) return;
  std::optional<std::string> place;
  if (error.worst_missed == space.ranks.max(error.worst_missed)) {
    const mesh::PartElement& element = space.part.elements[error.worst_element];
    place =
        fmt::format("element {} at {} m", element.tag.value(), format_point(centroid_of(element.corners)));
  }
  log.warn(
      fmt::format("the mesh does not resolve the [initial] field: between the nodes it is missed by {:.0f}%, "
                  "most of all in {}. It has too few points per wavelength, and the scheme will damp it. "
                  "Raise the order, or refine the mesh.",
                  100 * missed, space.ranks.first_of(place).value()));
}

void advise_on_the_start(const CaseSettings& settings, const dg::Solver& solver, Log& log) {
  const bool may_get_fields = settings.solver.is_stepped_by_hand && starts_at_zero(settings.em.initial);
  const bool is_driven = !settings.em.sources.empty() || settings.has_bodies() || settings.em.bunch ||
                         has_trial_fields(settings);
  if (!is_driven && !may_get_fields) {
    point_out_weak_fields(solver, log);
  }
  const auto has_poles = [](const dg::MaterialSettings& each) { return each.material.is_dispersive(); };
  if (std::holds_alternative<mesh::SavedFrame>(settings.em.initial) &&
      std::ranges::any_of(settings.em.materials, has_poles)) {
    log.warn(
        "saved fields hold only E and H, so the media's poles start at rest: this is not the earlier run "
        "carried on.");
  }
}

void advise_on_the_model(const CaseSettings& settings, const dg::Solver& solver,
                         const std::optional<Resolution>& resolution, Log& log) {
  if (resolution) {
    point_out_resolution(*resolution, solver.space().scales, refines_waves(settings), log);
    for (const dg::BoundarySettings& each : settings.em.boundaries) {
      if (each.boundary.advise) each.boundary.advise(resolution->band, log);
    }
  }
  settings.em.material_fits.report(settings.em.materials, log);
  if (!refines_waves(settings)) {
    em::point_out_narrow_sheets(solver.space(), settings.solver.corrects_edges, log);
  }
}

void advise(const CaseSettings& settings, const dg::Solver& solver, const monitors::TimeGrid& grid,
            const std::optional<Resolution>& resolution, Log& log) {
  point_out_suspect_units(settings.solver.length, solver.space().scales, log);
  advise_on_the_model(settings, solver, resolution, log);
  point_out_cut_pulses(settings.em.sources, grid, log);
  if (!settings.monitors.empty() || !settings.has_bodies()) {
    point_out_idle_monitors(settings.monitors, grid, log);
  }
}

}  // namespace curlew::simulation
