#include "simulation/model/stepping.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/constants.hpp"
#include "dg/cfl/time_levels.hpp"
#include "dg/operator/integrator.hpp"
#include "dg/space/element_rates.hpp"
#include "monitors/trial_fields.hpp"
#include "simulation/case_requirements.hpp"

namespace curlew::simulation {
namespace {

/// More stages or LTS levels may lengthen a step only up to ω Δt = 1 at the top of the band. The error goes
/// as the fourth power of that, so a tight accuracy allows less.
double longest_useful_step(const CaseSettings& settings) {
  const std::optional<Band> band = band_of(settings);
  const double radians = std::min(1.0, std::pow(settings.solver.accuracy.value_or(1) / 0.02, 0.25));
  return band ? radians / (two_pi * band->high) : Bounds::infinity;
}

/// The 14-stage scheme's error is ten times the 5-stage one's, which shows above order 4. Particles
/// interpolate the fields linearly in time, so they need short steps, and a formula may change at any rate.
bool suits_fourteen_stages(const CaseSettings& settings) {
  constexpr int highest_suitable_order = 4;
  return !settings.solver.integrator.value && settings.solver.order <= highest_suitable_order &&
         !settings.has_bodies() && !settings.em.has_formula_source();
}

double time_per_stage(dg::IntegratorKind kind, double radius, double oscillation) {
  const dg::Integrator& integrator = dg::Integrator::of(kind);
  return integrator.longest_step(radius, oscillation) / integrator.stage_count();
}

std::optional<std::string> obstacle_to_levels(const CaseSettings& settings, const FormulaNeeds& formulas) {
  if (!settings.clusters.empty()) return "clusters move with the steps of the smallest element";
  if (settings.solver.integrator.value == dg::IntegratorKind::linear144) {
    return "they need an integrator of five stages";
  }
  if (formulas.jump) return "they need a smooth waveform, and a source's formula jumps";
  return std::nullopt;
}

dg::LaunchCosts launch_costs(const CaseSettings& settings, device::Backend backend, int ranks) {
  if (!settings.solver.counts_launch_cost) return {};
  // A kernel launch's latency, in node updates. All GPUs wait for their launches at the same time, and the
  // turns of a batch share them.
  constexpr int usual_batch = 16;
  const int columns =
      has_trial_fields(settings) ? monitors::TrialFilter::most_columns : settings.em.turns.rough_count;
  const bool is_gpu = backend == device::Backend::cuda;
  const double launch = (is_gpu ? 1.5e5 * ranks / std::min(columns, usual_batch) : 100) /
                        element::nodes_per_element(settings.solver.order);
  // A lone GPU's fused kernel takes the small levels and their interfaces in one launch.
  const bool joins = is_gpu && ranks == 1 && settings.solver.pipeline.value != dg::PipelineKind::split;
  if (joins) return {launch, 2 * launch, 0.75 * launch};
  return {launch, 3 * launch, 3 * launch};
}

}  // namespace

FormulaNeeds needs_of_formulas(const CaseSettings& settings, double step) {
  FormulaNeeds needs;
  for (const em::SourceSettings& source : settings.em.sources) {
    const auto survey = source.waveform.survey(settings.solver.length.seconds(step), step);
    if (!survey) continue;
    needs.jump = needs.jump || survey->jumps_after_the_start();
    if (survey->longest_step >= needs.longest_step) continue;
    needs = {survey->longest_step, survey->busiest_time, source.waveform.origin(), needs.jump};
  }
  return needs;
}

void plan_time_levels(const CaseSettings& settings, device::Backend backend, int ranks, mesh::Mesh& mesh,
                      Log& log) {
  const Preference<dg::Stepping>& stepping = settings.solver.stepping;
  const bool is_forced = stepping.value == dg::Stepping::local;
  double largest = 0;
  for (const mesh::Tetrahedron& element : mesh.tetrahedra) {
    largest = std::max(largest, inradius_of(mesh.corners(element)));
  }
  // The time in which light crosses the largest element bounds a step.
  const FormulaNeeds formulas = needs_of_formulas(settings, largest / si::c0);
  const std::optional<std::string> obstacle = obstacle_to_levels(settings, formulas);
  if (is_forced && obstacle) {
    throw InputError(stepping.origin,
                     fmt::format(R"(this case cannot take local steps: {}. Choose "auto".)", *obstacle));
  }
  // The interfaces between levels would cost more than all the elements in a moving window.
  if (obstacle || stepping.value == dg::Stepping::global || mesh.outline.is_swept) return;
  if (settings.multipacting && !settings.has_own_fields()) return;
  const double longest_step = std::min(longest_useful_step(settings), formulas.longest_step);

  const double head_start = suits_fourteen_stages(settings)
                                ? time_per_stage(dg::IntegratorKind::linear144, 1, 0) /
                                      time_per_stage(dg::IntegratorKind::linear54, 1, 0)
                                : 1;
  // Particles move with the coarsest level, and are then as exact as on a mesh of typical elements alone.
  const bool ends_at_the_median = settings.has_bodies();
  Log quiet;
  const double gain =
      assign_time_levels(dg::Media(mesh.outline, settings.em.materials, settings.em.boundaries, quiet),
                         {settings.solver.order, is_forced, launch_costs(settings, backend, ranks),
                          head_start, longest_step, ends_at_the_median},
                         mesh);
  if (mesh.outline.level_count() > 1) {
    log.info(fmt::format("local steps: {} levels, of {} elements, for a gain of about {:.1f} in updates",
                         mesh.outline.level_count(), fmt::join(mesh.outline.elements_in_level, ", "), gain));
  } else if (is_forced) {
    log.info("local steps: no element can take a longer step than the others, so all take the same");
  }
}

dg::IntegratorKind choose_integrator(const CaseSettings& settings, const mesh::MeshPart& part,
                                     const dg::Media& media, const parallel::Communicator& ranks) {
  if (const auto chosen = settings.solver.integrator.value) return *chosen;
  if (part.outline.level_count() > 1) return dg::IntegratorKind::linear54;

  // A fast pole limits the step of the 5-stage and 14-stage schemes alike, and so does the band.
  double crossing = 0;
  double oscillation = dg::Integrator::safe_oscillation / longest_useful_step(settings);
  for (const mesh::PartElement& element : part.elements) {
    const dg::Material& material = media.material(element.regions);
    crossing = std::max(crossing, si::c0 * media.speed(element) / inradius_of(element.corners));
    if (material.is_dispersive()) oscillation = std::max(oscillation, material.stiffness().oscillation);
  }
  const double radius = dg::radius_bound(ranks.max(crossing), settings.solver.order) / 2;
  oscillation = ranks.max(oscillation);
  if (!suits_fourteen_stages(settings)) {
    const double step = dg::Integrator::of(dg::IntegratorKind::linear54).longest_step(radius, oscillation);
    // The linear integrators use a waveform's derivatives, so they need a smooth one.
    const FormulaNeeds formulas = needs_of_formulas(settings, step);
    return formulas.jump || formulas.longest_step < step ? dg::IntegratorKind::lsrk54
                                                         : dg::IntegratorKind::linear54;
  }
  return time_per_stage(dg::IntegratorKind::linear144, radius, oscillation) >
                 time_per_stage(dg::IntegratorKind::linear54, radius, oscillation)
             ? dg::IntegratorKind::linear144
             : dg::IntegratorKind::linear54;
}

}  // namespace curlew::simulation
