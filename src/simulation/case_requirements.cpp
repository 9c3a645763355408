#include "simulation/case_requirements.hpp"

#include "dg/dft/modal_content.hpp"
#include "fit/fit_case.hpp"
#include "mesh/model/mesher.hpp"
#include "mesh/read/gmsh_sources.hpp"
#include "particles/beams/screens.hpp"
#include "particles/clusters/clusters.hpp"
#include "particles/particle_case.hpp"
#include "particles/pic/snapshots.hpp"
#include "particles/processes/multipacting.hpp"
#include "tally/scoring/tally_case.hpp"

namespace curlew::simulation {
namespace {

std::vector<Band> bands_of_spectra(const CaseSettings& settings) {
  std::vector<Band> bands;
  for (const monitors::MonitorRecipe& monitor : settings.monitors) {
    const config::Requirements needs = monitor.requirements({});
    if (needs.ending != config::Ending::any && needs.band) bands.push_back(*needs.band);
  }
  return bands;
}

}  // namespace

// A run that release 0.1 began has not measured its errors so far.
bool has_estimates(const CaseSettings& settings) {
  return settings.started_in_format >= 2 && !bands_of_spectra(settings).empty();
}

std::vector<double> frequencies_for_errors(const CaseSettings& settings) {
  std::vector<double> hertz;
  for (const Band& band : bands_of_spectra(settings)) {
    // The errors are largest at the top, and a band's own pulse has nothing at 0 Hz.
    for (const double share : {0.1, 0.5, 0.75, 1.0}) hertz.push_back(std::lerp(band.low, band.high, share));
  }
  std::ranges::sort(hertz);
  hertz.erase(std::unique(hertz.begin(), hertz.end()), hertz.end());
  while (std::ssize(hertz) > dg::most_modal_frequencies) {
    auto nearest = hertz.begin();
    for (auto each = hertz.begin(); each + 1 != hertz.end(); ++each) {
      if (each[1] / each[0] < nearest[1] / nearest[0]) nearest = each;
    }
    hertz.erase(nearest);
  }
  return hertz;
}

bool has_trial_fields(const CaseSettings& settings) {
  return std::ranges::any_of(settings.monitors, [](const monitors::MonitorRecipe& monitor) {
    return monitor.requirements({}).ending == config::Ending::after_trials;
  });
}

bool refines_waves(const CaseSettings& settings) {
  return settings.solver.accuracy && !settings.solver.length.steps && has_estimates(settings);
}

bool refines(const CaseSettings& settings) {
  return refines_waves(settings) || (settings.solver.accuracy && !settings.em.electrodes.empty());
}

bool has_own_mesh(const CaseSettings& settings) {
  const auto* const file = settings.mesh ? std::get_if<mesh::MeshFile>(&settings.mesh->source) : nullptr;
  const bool is_geo = file != nullptr ? mesh::is_gmsh_model(file->path)
                                      : settings.inputs.contains("mesh.file") &&
                                            mesh::is_gmsh_model(settings.inputs.at("mesh.file"));
  return settings.solver.accuracy && (settings.model || is_geo);
}

config::RunSize known_size(const CaseSettings& settings) {
  config::RunSize size;
  if (!settings.mesh && !settings.clusters.empty()) {
    size.duration = settings.swim.end_time;
    if (settings.swim.has_fixed_time_step()) size.step = settings.swim.time_step.value();
  }
  for (const particles::ParticleSettings& set : settings.particles) {
    size.particles.push_back(expected_count(set));
  }
  return size;
}

std::vector<config::Requirements> requirements_of(const CaseSettings& settings, config::RunSize size) {
  size.nodes = size.elements * element::nodes_per_element(settings.solver.order);
  size.real_bytes = real_bytes(settings.solver.precision);
  size.particles.resize(settings.particles.size());

  std::vector<config::Requirements> all = settings.em.requirements();
  if (settings.mesh) {
    all.push_back({.name = "the fields",
                   .remedy = "a lower order, single precision or a coarser mesh",
                   .checkpoint_bytes = size.nodes * field_components * size.real_bytes * size.columns});
  }
  if (has_own_mesh(settings)) {
    using mesh::model::MadeMesh;
    all.push_back({.name = "the model's files",
                   .results = {{MadeMesh::script_name},
                               {MadeMesh::sizes_name},
                               {MadeMesh::mesh_name, 200 * size.elements}},
                   .pulse_dependence = config::PulseDependence::none});
  }
  if (size.elements > 0 && has_estimates(settings)) {
    const double bytes = size.elements * size.columns *
                         dg::ModalContent::bytes_per_element(frequencies_for_errors(settings).size());
    all.push_back({.name = "the estimate of the errors",
                   .remedy = "a coarser mesh at a higher order",
                   .checkpoint_bytes = bytes,
                   .device_bytes = bytes});
  }
  for (const monitors::MonitorRecipe& monitor : settings.monitors) {
    config::Requirements& needs = all.emplace_back(monitor.requirements(size));
    for (double* bytes : {&needs.checkpoint_bytes, &needs.device_bytes, &needs.host_bytes}) {
      *bytes *= size.columns;
    }
    if (needs.frames_in_time == 0 || settings.particles.empty()) continue;
    needs.results.push_back(
        particles::snapshot_file(monitor.settings.name, needs.frames_in_time, settings.particles, size));
  }
  for (auto count = size.particles.begin(); const particles::ParticleSettings& set : settings.particles) {
    all.push_back(settings.mesh ? requirements_in_a_mesh(set, *count++) : requirements_of(set, *count++));
  }
  for (const particles::ClusterSettings& set : settings.clusters) all.push_back(requirements_of(set, size));
  for (const particles::ScreensSettings& screens : settings.screens) all.push_back(requirements_of(screens));
  if (settings.multipacting) all.push_back(requirements_of(*settings.multipacting));
  if (settings.fit) all.push_back(requirements_of(*settings.fit));
  for (const tally::TallySettings& tally : settings.tallies) all.push_back(requirements_of(tally, size));
  return all;
}

bool any_requires(const CaseSettings& settings,
                  const std::function<bool(const config::Requirements&)>& test) {
  return std::ranges::any_of(requirements_of(settings), test);
}

std::optional<Band> band_of(const CaseSettings& settings) {
  std::optional<Band> all;
  for (const config::Requirements& feature : requirements_of(settings)) {
    if (feature.band) all = feature.band->joined(all);
  }
  return all;
}

std::optional<Band> band_above_zero(const CaseSettings& settings) {
  std::optional<Band> band = band_of(settings);
  if (!band || band->low > 0) return band;
  constexpr double least_ratio = 100;
  band->low = band->high / least_ratio;
  for (const config::Requirements& feature : requirements_of(settings)) {
    band->low = std::min(band->low, feature.lowest_result_hertz);
  }
  return band;
}

std::optional<Band> reach_of_a_short_pulse(const CaseSettings& settings) {
  const std::vector<em::SourceSettings>& sources = settings.em.sources;
  const auto differs = [&](const em::SourceSettings& each) { return each.waveform != sources[0].waveform; };
  if (!settings.em.is_pulsed() || !starts_at_zero(settings.em.initial) || settings.has_bodies() ||
      std::ranges::any_of(sources, differs)) {
    return std::nullopt;
  }
  std::vector<config::Requirements> features = requirements_of(settings);
  std::erase_if(features, [](const config::Requirements& each) { return each.results.empty(); });
  const auto is_free = [&](const config::Requirements& each) {
    return each.pulse_dependence == config::PulseDependence::none ||
           (each.pulse_dependence == config::PulseDependence::if_cut_short &&
            settings.solver.length.ends_by_itself());
  };
  const std::optional<Band> band = band_above_zero(settings);
  if (!band || features.empty() || !std::ranges::all_of(features, is_free)) return std::nullopt;
  return Band{band->low / 2, 2 * band->high};
}

std::vector<results::Dataset> particle_datasets(const CaseSettings& settings) {
  std::vector<results::Dataset> all;
  const auto add = [&](const auto& features) {
    for (const auto& feature : features) all.push_back(dataset_of(feature));
  };
  add(settings.screens);
  if (settings.multipacting) {
    all.push_back(dataset_of(*settings.multipacting));
  } else {
    add(settings.particles);
  }
  add(settings.clusters);
  add(settings.tallies);
  if (settings.fit) all.push_back(dataset_of(*settings.fit));
  return all;
}

}  // namespace curlew::simulation
