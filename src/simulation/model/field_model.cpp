#include "simulation/model/field_model.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "dg/access/initial_fields.hpp"
#include "dg/cfl/element_cost.hpp"
#include "dg/edges/edge_correction.hpp"
#include "dg/edges/sheet_thickness.hpp"
#include "em/beam/bunch.hpp"
#include "em/boundaries/wall_ladder.hpp"
#include "em/pml/pml_shape.hpp"
#include "em/ports/port_setup.hpp"
#include "em/sources/model_terms.hpp"
#include "monitors/sinks.hpp"
#include "monitors/trial_fields.hpp"
#include "parallel/watchdog.hpp"
#include "simulation/case_requirements.hpp"
#include "simulation/model/advice.hpp"
#include "simulation/model/batch_size.hpp"
#include "simulation/model/placement.hpp"
#include "simulation/model/stepping.hpp"
#include "simulation/model/time_plan.hpp"

namespace curlew::simulation {
namespace {

dg::WallLadder wall_ladder_for(const CaseSettings& settings, const mesh::MeshPart& part,
                               const dg::Media& media, const parallel::Communicator& ranks) {
  const std::optional<Band> band = band_above_zero(settings);
  if (!band) return {};
  const bool is_baseband = settings.em.bunch || (!settings.em.sources.empty() &&
                                                 settings.em.sources.front().waveform.is_baseband());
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

/// A test message that MPI never delivers cannot be called back, so the run ends instead of hanging.
void connect(dg::Solver& solver, const CaseSettings& settings, Log& log) {
  constexpr double least_seconds = 300;
  parallel::Watchdog watchdog(solver.space().ranks);
  watchdog.expect_within(std::max(least_seconds, settings.checkpoint.stall_limit.value_or(0)));
  solver.connect(settings.solver.halo, log);
}

/// Whether the ranks might split into groups, as far as the case tells.
bool may_regroup(const CaseSettings& settings, int ranks) {
  return ranks > 1 && settings.em.turns.plan &&
         settings.solver.groups.value.value_or(settings.partition ? 1 : ranks) > 1;
}

/// `most` is the number of turns in a pass, at most.
int choose_groups(const CaseSettings& settings, const TurnWork& work, const dg::Discretisation& space,
                  int most) {
  const parallel::Communicator& ranks = space.ranks;
  if (const auto& [asked, origin] = settings.solver.groups; asked) {
    if (ranks.size() % *asked == 0 && *asked <= most) return *asked;
    const std::string problem =
        fmt::format("the groups must divide the {} evenly, and cannot outnumber the {}{}.",
                    counted(ranks.size(), "rank", "ranks"), counted(most, "turn", "turns"),
                    most < work.turns ? " that the checkpoint has under way" : "");
    throw parallel::SharedError(InputError(origin, problem).what(), ExitStatus::bad_input);
  }
  if (most == 1 || settings.partition) return 1;
  const ScalingModel model(work.backend, space.scheme,
                           static_cast<int>(ranks.max(ranks.on_this_node().size())),
                           mean_element_cost(space));
  return best_grouping(work, model, ranks.size(), most).groups;
}

}  // namespace

dg::Discretisation FieldModel::discretise(const CaseSettings& settings, const dg::Scheme& scheme,
                                          Log& log) const {
  return groups.all().make_together([&] {
    dg::Media media(part.outline, settings.em.materials, settings.em.boundaries, log,
                    settings.em.port_surfaces());
    return dg::Discretisation(part, std::move(media), scheme, *device, groups.own());
  });
}

dg::Discretisation FieldModel::lay_out(const CaseSettings& settings, Resumption& plan,
                                       const ModelOptions& options, Log& log) {
  const parallel::Communicator ranks = groups.all();
  const bool resumes = options.resumed_from != nullptr;
  const MemoryRoom room(*device, ranks);
  PartLoader loader(settings, options, device->backend(), plan, log);
  part = loader.load(room, ranks, options.may_form_groups && may_regroup(settings, ranks.size()));
  dg::Scheme scheme = choose_scheme(settings, *device, ranks, log);
  std::optional space = discretise(settings, scheme, log);
  space->scheme.tilt = scheme.tilt = tilt_of(settings.em, *space);
  const auto fit_factors = [&] {
    if (has_thick_walls(space->media)) groups.together([&] { em::align_thickening_with_pml(*space, part); });
    if (scheme.tilt != Point{}) dg::limit_correction(scheme.tilt, space->media, part);
  };
  fit_factors();
  advise_on_surfaces(settings, part.outline, log);
  sinks = sizes_of(monitors::find_sinks(part, space->media, scheme.order, band_of(settings), ranks));
  if (settings.em.turns.plan) turns = settings.em.turns.plan(*space);

  // Trial fields share a batch as turns do, but all on the same ranks.
  const bool has_trials = has_trial_fields(settings);
  const int fields = has_trials ? settings.solver.batch.value_or(monitors::TrialFilter::most_columns)
                                : std::max(1, static_cast<int>(turns.size()));
  const TurnWork work{part.outline,
                      device->backend(),
                      scheme.order,
                      fields,
                      settings.solver.batch,
                      fields > 1 ? room.columns_that_fit(settings, part, space->media, scheme, sinks) : 1};
  if (options.may_form_groups) {
    groups = parallel::RankGroups(ranks, choose_groups(settings, work, *space,
                                                       has_trials ? 1
                                                       : resumes  ? plan.columns
                                                                  : work.turns));
  }
  if (groups.count() > 1) {
    log.info(fmt::format("groups: {} of {}, each with the whole mesh and a share of the turns",
                         groups.count(), counted(groups.own().size(), "rank", "ranks")));
    part = loader.load_again(groups);
    Log quiet;
    space.emplace(discretise(settings, scheme, quiet));
    fit_factors();
  }
  log_partition(part, groups.own(), log);

  if (!resumes) {
    plan.integrator = choose_integrator(settings, part, space->media, ranks);
    plan.wall_ladder = wall_ladder_for(settings, part, space->media, ranks);
    plan.columns =
        std::min(groups.count() * choose_batch_size(work, ranks.size(), groups.count()), work.turns);
  }
  space->scheme.integrator = plan.integrator;
  space->scheme.wall_ladder = plan.wall_ladder;
  space->scheme.columns = scheme.parts() * groups_of(groups.count(), plan.columns);
  room.check(settings, part, space->media, space->scheme, sinks, groups.count());
  return std::move(*space);
}

FieldModel::FieldModel(const CaseSettings& settings, Resumption& plan, const parallel::Communicator& ranks,
                       Log& log, const ModelOptions& options)
    : device(choose_device(settings.solver.backend, ranks, log, settings.solver.seat)), groups(ranks) {
  plan.has_ports = !settings.em.port_surfaces().empty();
  if (options.resumed_from != nullptr) {
    plan.serialize(*options.resumed_from->resumed());
  } else {
    ranks.together([&] { settings.em.material_fits.check(); });
  }
  dg::Discretisation space = lay_out(settings, plan, options, log);
  ranks.together([&] { solver.emplace(std::move(space)); });
  const dg::Scheme& scheme = solver->space().scheme;
  log.info(fmt::format("solver: order {}, {} precision, {} pipeline, {} integrator", scheme.order,
                       name_of(scheme.precision, dg::precision_names),
                       name_of(scheme.pipeline, dg::pipeline_names),
                       name_of(scheme.integrator, dg::integrator_names)));

  const std::optional<Band> band = band_of(settings);
  groups.together([&] {
    connect(*solver, settings, log);
    em::add_terms_of_media_and_walls(*solver, band, log);
    limit = find_time_step(*solver);
  });
  limit.seconds = -ranks.max(-limit.seconds);  // the groups must step together, whatever their round-off
  ranks.together([&] { shorten_for_formulas(settings, std::nullopt, limit, log); });
  groups.together([&] {
    excitations.emplace(make_ports(*solver, settings.em, band, settings.started_in_format, plan.ports, log));
  });
}

void FieldModel::add_sources(const CaseSettings& settings, Log& log) {
  excitations->add_sources(*solver, sources_in_steps_of(limit.seconds, settings), log);
  if (settings.em.bunch) excitations->bunch = std::make_shared<em::Bunch>(*settings.em.bunch, *solver, log);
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
