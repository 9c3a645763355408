#include "simulation/model/field_model.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "dg/access/initial_fields.hpp"
#include "em/boundaries/wall_ladder.hpp"
#include "em/sources/model_terms.hpp"
#include "simulation/case_requirements.hpp"
#include "simulation/model/advice.hpp"
#include "simulation/model/placement.hpp"
#include "simulation/model/stepping.hpp"
#include "simulation/model/time_plan.hpp"

namespace curlew::simulation {
namespace {

bool has_general_elements(const mesh::MeshOutline& mesh, const std::vector<dg::MaterialSettings>& materials) {
  return mesh.geometry_order > 1 ||
         std::any_of(materials.begin(), materials.end(),
                     [](const dg::MaterialSettings& each) { return !each.material.is_isotropic(); });
}

dg::WallLadder wall_ladder_for(const CaseSettings& settings, const mesh::MeshPart& part,
                               const dg::Media& media, const parallel::Communicator& ranks) {
  const std::optional<Band> band = band_above_zero(settings);
  if (!band) return {};
  const bool is_baseband = !settings.em.sources.empty() && settings.em.sources.front().waveform.is_baseband();
  return em::choose_wall_ladder(part, media, settings.solver.order, band->low, is_baseband, ranks);
}

std::vector<em::SourceSettings> sources_in_steps_of(double step, const CaseSettings& settings) {
  std::vector<em::SourceSettings> sources = settings.em.sources;
  if (settings.started_in_format < 2) return sources;  // a run goes on as release 0.1 started it
  for (em::SourceSettings& source : sources) {
    source.waveform = source.waveform.in_steps_of(step, settings.solver.length.seconds(step));
  }
  return sources;
}

}  // namespace

FieldModel::FieldModel(const CaseSettings& settings, Resumption& plan, const parallel::Communicator& ranks,
                       Log& log, const MeshInspector& inspect, const Checkpoints* resumed_from)
    : device(choose_device(settings.solver.backend, ranks, log)) {
  if (resumed_from == nullptr) ranks.together([&] { settings.em.material_fits.check(); });
  const MemoryRoom room(*device, ranks);
  if (resumed_from != nullptr) plan.serialize(*resumed_from->resumed());
  part = load_part({settings, device->backend(), room, inspect, resumed_from}, plan, ranks, log);

  dg::Scheme scheme = choose_scheme(
      settings.solver, has_general_elements(part.outline, settings.em.materials), *device, ranks, log);
  const dg::Media media = ranks.make_together([&] {
    return dg::Media(part.outline, settings.em.materials, settings.em.boundaries, log,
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
  ranks.together([&] { solver.emplace(dg::Discretisation(part, media, scheme, *device, ranks)); });
  log.info(fmt::format("solver: order {}, {} precision, {} pipeline, {} integrator", scheme.order,
                       name_of(scheme.precision, dg::precision_names),
                       name_of(scheme.pipeline, dg::pipeline_names),
                       name_of(scheme.integrator, dg::integrator_names)));

  const std::optional<Band> band = band_of(settings);
  em::add_terms_of_media_and_walls(*solver, band, log);
  limit = find_time_step(*solver);
  ranks.together([&] { shorten_for_formulas(settings, std::nullopt, limit, log); });
  excitations.emplace(*solver, sources_in_steps_of(limit.seconds, settings), settings.em.ports, band, log,
                      settings.started_in_format);
}

void FieldModel::start_fields(const dg::InitialFields& initial, Log& log) {
  const parallel::Communicator& ranks = solver->space().ranks;
  const dg::InitialFieldsReport use = set_fields(*solver, initial);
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

}  // namespace curlew::simulation
