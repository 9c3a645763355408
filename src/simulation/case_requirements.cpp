#include "simulation/case_requirements.hpp"

#include "coupling/requirements.hpp"
#include "fit/fit_case.hpp"
#include "particles/particle_case.hpp"
#include "tally/tally_case.hpp"

namespace curlew {

RunSize known_size(const CaseSettings& settings) {
  RunSize size;
  if (!settings.mesh && !settings.clusters.empty()) {
    size.duration = settings.swim.end_time;
    if (settings.swim.has_fixed_time_step()) size.step = settings.swim.time_step.value();
  }
  for (const ParticleSettings& set : settings.particles) size.particles.push_back(expected_count(set));
  return size;
}

std::vector<Requirements> requirements_of(const CaseSettings& settings, RunSize size) {
  size.nodes = size.elements * nodes_per_element(settings.solver.order);
  size.real_bytes = real_bytes(settings.solver.precision);
  size.particles.resize(settings.particles.size());

  std::vector<Requirements> all = settings.em.requirements();
  if (settings.mesh) {
    all.push_back({.name = "the fields",
                   .remedy = "a lower order, single precision or a coarser mesh",
                   .checkpoint_bytes = size.nodes * field_components * size.real_bytes});
  }
  for (const MonitorRecipe& monitor : settings.monitors) {
    Requirements& needs = all.emplace_back(monitor.requirements(size));
    if (needs.frames_in_time == 0 || settings.particles.empty()) continue;
    needs.results.push_back(
        snapshot_file(monitor.settings.name, needs.frames_in_time, settings.particles, size));
  }
  for (auto count = size.particles.begin(); const ParticleSettings& set : settings.particles) {
    all.push_back(settings.mesh ? requirements_in_a_mesh(set, *count++) : requirements_of(set, *count++));
  }
  for (const ClusterSettings& set : settings.clusters) all.push_back(requirements_of(set, size));
  if (settings.fit) all.push_back(requirements_of(*settings.fit));
  for (const TallySettings& tally : settings.tallies) all.push_back(requirements_of(tally, size));
  return all;
}

bool any_requires(const CaseSettings& settings, const std::function<bool(const Requirements&)>& test) {
  const std::vector<Requirements> all = requirements_of(settings);
  return std::any_of(all.begin(), all.end(), test);
}

int pass_count(const CaseSettings& settings) {
  int passes = 1;
  for (const Requirements& feature : requirements_of(settings)) passes = std::max(passes, feature.passes);
  return passes;
}

std::optional<Band> band_of(const CaseSettings& settings) {
  std::optional<Band> all;
  for (const Requirements& feature : requirements_of(settings)) {
    if (feature.band) all = feature.band->joined(all);
  }
  return all;
}

std::optional<Band> band_above_zero(const CaseSettings& settings) {
  std::optional<Band> band = band_of(settings);
  if (!band || band->low > 0) return band;
  constexpr double least_ratio = 100;
  band->low = band->high / least_ratio;
  for (const Requirements& feature : requirements_of(settings))
    band->low = std::min(band->low, feature.lowest_result_hertz);
  return band;
}

std::vector<Dataset> particle_datasets(const CaseSettings& settings) {
  std::vector<Dataset> all;
  const auto add = [&](const auto& features) {
    for (const auto& feature : features) all.push_back(dataset_of(feature));
  };
  add(settings.particles);
  add(settings.clusters);
  add(settings.tallies);
  if (settings.fit) all.push_back(dataset_of(*settings.fit));
  return all;
}

}  // namespace curlew
