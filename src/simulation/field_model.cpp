#include "simulation/field_model.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "maxwell/impedance_wall.hpp"
#include "maxwell/initial_fields.hpp"
#include "simulation/advice.hpp"
#include "simulation/placement.hpp"
#include "simulation/stepping.hpp"
#include "simulation/time_plan.hpp"

#include "maxwell/model_terms.hpp"
#include "simulation/case_requirements.hpp"

namespace curlew {
namespace {

bool has_general_elements(const MeshOutline& mesh, const std::vector<MaterialSettings>& materials) {
  return mesh.geometry_order > 1 ||
         std::any_of(materials.begin(), materials.end(),
                     [](const MaterialSettings& each) { return !each.material.is_isotropic(); });
}

WallLadder wall_ladder_for(const CaseSettings& settings, const MeshPart& part, const Media& media,
                           const Communicator& ranks) {
  const std::optional<Band> band = band_above_zero(settings);
  if (!band) return {};
  const auto* const pulse =
      settings.em.sources.empty() ? nullptr : settings.em.sources.front().waveform.as<Pulse>();
  return choose_wall_ladder(part, media, settings.solver.order, band->low,
                            pulse != nullptr && pulse->is_baseband, ranks);
}

std::vector<SourceSettings> sources_in_steps_of(double step, const CaseSettings& settings) {
  std::vector<SourceSettings> sources = settings.em.sources;
  if (settings.started_in_format < 2) return sources;  // a run goes on as release 0.1 started it
  for (SourceSettings& source : sources) {
    source.waveform = source.waveform.in_steps_of(step, settings.solver.length.seconds(step));
  }
  return sources;
}

}  // namespace

FieldModel::FieldModel(const CaseSettings& settings, Resumption& plan, const Communicator& ranks, Log& log,
                       const MeshInspector& inspect, const Checkpoints* resumed_from)
    : device(choose_device(settings.solver.backend, ranks, log)) {
  if (resumed_from == nullptr) ranks.together([&] { settings.em.material_fits.check(); });
  const MemoryRoom room(*device, ranks);
  if (resumed_from != nullptr) plan.keep(*resumed_from->resumed());
  part = load_part({settings, device->backend(), room, inspect, resumed_from}, plan, ranks, log);

  Scheme scheme = choose_scheme(settings.solver, has_general_elements(part.outline, settings.em.materials),
                                *device, ranks, log);
  const Media media = ranks.make_together([&] {
    return Media(part.outline, settings.em.materials, settings.em.boundaries, log,
                 settings.em.port_surfaces());
  });
  advise_on_surfaces(settings, part.outline, log);
  if (resumed_from == nullptr) {
    plan.integrator = choose_integrator(settings, part, media, ranks);
    plan.wall_ladder = wall_ladder_for(settings, part, media, ranks);
  }
  scheme.integrator = plan.integrator;
  scheme.wall_ladder = plan.wall_ladder;
  room.check(settings, part, media, scheme);
  ranks.together([&] { solver.emplace(Discretisation(part, media, scheme, *device, ranks)); });
  log.info(fmt::format("solver: order {}, {} precision, {} pipeline, {} integrator", scheme.order,
                       name_of(scheme.precision, precision_names), name_of(scheme.pipeline, pipeline_names),
                       name_of(scheme.integrator, integrator_names)));

  const std::optional<Band> band = band_of(settings);
  add_terms_of_media_and_walls(*solver, band, log);
  limit = find_time_step(*solver);
  ranks.together([&] { shorten_for_formulas(settings, std::nullopt, limit, log); });
  feeds.emplace(*solver, sources_in_steps_of(limit.seconds, settings), settings.em.ports, band, log,
                settings.started_in_format);
}

void FieldModel::start_fields(const InitialFields& initial, Log& log) {
  const Communicator& ranks = solver->space().ranks;
  const InitialFieldsReport use = set_fields(*solver, initial);
  if (use.time) log.info("initial fields: the frame at " + format_quantity(*use.time, "s"));
  point_out_unresolved_start(use.error, solver->space(), log);
  constexpr double noticeable = 0.05;
  if (const double overshoot = ranks.max(use.overshoot); overshoot > noticeable) {
    log.warn(
        fmt::format("the mesh reaches beyond that of the saved fields, by {:.0f}% of a cell, and they are "
                    "extrapolated there. Check that both are of the same model.",
                    100 * overshoot));
  }
}

}  // namespace curlew
