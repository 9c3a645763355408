#include "simulation/stepping.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/constants.hpp"
#include "core/text.hpp"
#include "maxwell/element_rates.hpp"
#include "maxwell/integrator.hpp"
#include "maxwell/time_levels.hpp"

namespace curlew {
namespace {

bool has_bodies(const Case& settings) { return !settings.particles.empty() || !settings.clusters.empty(); }

/// Its error is ten times that of five stages, which shows above order 4. Particles take the fields as linear
/// within a step, so they want short ones.
bool suits_fourteen_stages(const Case& settings) {
  constexpr int highest_suitable_order = 4;
  return !settings.solver.integrator.value && settings.solver.order <= highest_suitable_order &&
         !has_bodies(settings);
}

double time_per_stage(IntegratorKind kind, double radius, double oscillation) {
  const Integrator& integrator = Integrator::of(kind);
  return integrator.longest_step(radius, oscillation) / integrator.stage_count();
}

std::optional<std::string> obstacle_to_levels(const Case& settings) {
  if (has_bodies(settings)) {
    return "particles and clusters need the fields of all elements at the same instants";
  }
  if (settings.solver.integrator.value == IntegratorKind::linear144) {
    return "they need an integrator of five stages";
  }
  return std::nullopt;
}

}  // namespace

void plan_time_levels(const Case& settings, Backend backend, int ranks, Mesh& mesh) {
  const Preference<Stepping>& stepping = settings.solver.stepping;
  const bool is_forced = stepping.value == Stepping::local;
  const std::optional<std::string> obstacle = obstacle_to_levels(settings);
  if (is_forced && obstacle) {
    throw InputError(stepping.origin,
                     fmt::format(R"(this case cannot take local steps: {}. Choose "auto".)", *obstacle));
  }
  if (obstacle || stepping.value == Stepping::global) return;

  // The nodes that could be updated in the time that it takes to start a kernel. GPUs all wait at once.
  const double launch_nodes = backend == Backend::cuda ? 1.5e5 * ranks : 100;
  const double head_start =
      suits_fourteen_stages(settings)
          ? time_per_stage(IntegratorKind::linear144, 1, 0) / time_per_stage(IntegratorKind::linear54, 1, 0)
          : 1;
  const int order = settings.solver.order;
  Log quiet;
  assign_time_levels(Media(mesh.outline, settings.materials, settings.boundaries, quiet),
                     {order, is_forced, launch_nodes / nodes_per_element(order), head_start}, mesh);
}

IntegratorKind choose_integrator(const Case& settings, const MeshPart& part, const Media& media,
                                 const Communicator& ranks) {
  if (const auto chosen = settings.solver.integrator.value) return *chosen;
  if (!suits_fourteen_stages(settings) || part.outline.level_count() > 1) return IntegratorKind::linear54;

  // Fast poles, and waves that the mesh hardly resolves, want steps that are short in themselves.
  const std::optional<Band> band = band_of(settings);
  double crossing = 0;
  double oscillation = band ? two_pi * band->high : 0;
  for (const PartElement& element : part.elements) {
    const Material& material = media.material(element.regions);
    crossing = std::max(crossing, si::c0 * material.speed() / inradius_of(element.corners));
    if (!material.poles.empty()) oscillation = std::max(oscillation, material.stiffness().oscillation);
  }
  const double radius = radius_bound(ranks.max(crossing), settings.solver.order) / 2;
  oscillation = ranks.max(oscillation);
  return time_per_stage(IntegratorKind::linear144, radius, oscillation) >
                 time_per_stage(IntegratorKind::linear54, radius, oscillation)
             ? IntegratorKind::linear144
             : IntegratorKind::linear54;
}

std::string describe_stepping(const MeshOutline& mesh, IntegratorKind integrator) {
  const std::string name = name_of(integrator, integrator_names);
  if (mesh.level_count() == 1) return name + ", with global steps";
  return fmt::format(
      "{}, with local steps on {} levels ({} elements), for a gain of {:.1f} in updates", name,
      mesh.level_count(), fmt::join(mesh.elements_in_level, ", "),
      std::ldexp(static_cast<double>(mesh.element_count), mesh.level_count() - 1) / updates_per_stage(mesh));
}

}  // namespace curlew
