#include "simulation/model/field_model.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "dg/access/initial_fields.hpp"
#include "dg/cfl/element_cost.hpp"
#include "dg/edges/edge_correction.hpp"
#include "em/boundaries/wall_ladder.hpp"
#include "em/sources/model_terms.hpp"
#include "mesh/partition/distribute.hpp"
#include "mesh/partition/partition.hpp"
#include "mesh/read/load_mesh.hpp"
#include "monitors/sinks.hpp"
#include "parallel/gather.hpp"
#include "simulation/case_requirements.hpp"
#include "simulation/model/advice.hpp"
#include "simulation/model/batch_size.hpp"
#include "simulation/model/memory_room.hpp"
#include "simulation/model/placement.hpp"
#include "simulation/model/saved_partition.hpp"
#include "simulation/model/stepping.hpp"
#include "simulation/model/time_plan.hpp"

namespace curlew::simulation {
namespace {

/// One line of a case can ask for a huge box, so its memory is checked before it is built.
void check_room_for(const mesh::Box& box, const CaseSettings& settings, const MemoryRoom& room) {
  constexpr double host_bytes_per_element = 200;
  const double elements = 1.0 * mesh::Box::tetrahedra_per_cell * box.cells[0] * box.cells[1] * box.cells[2];
  room.check_least(settings, elements);
  if (const auto free = static_cast<double>(device::free_host_bytes());
      host_bytes_per_element * elements > free) {
    throw Error(
        fmt::format("too little memory: the first rank needs {} on its host to build this mesh, and has {}. "
                    "Give it a larger node, or use fewer cells.",
                    format_quantity(host_bytes_per_element * elements, "B"), format_quantity(free, "B")));
  }
}

void log_parts(const mesh::MeshPart& part, const parallel::Communicator& ranks, Log& log) {
  const mesh::MeshOutline& mesh = part.outline;
  log.info(fmt::format("mesh: {}, {}, from {} to {} m", mesh.source,
                       counted(mesh.element_count, "tetrahedron", "tetrahedra"),
                       format_point(mesh.bounds.min), format_point(mesh.bounds.max)));
  if (ranks.size() > 1) {
    const auto fewest = ranks.min(part.size());
    const double most = ranks.max(part.size());
    const double shared = ranks.sum(static_cast<double>(part.shared_faces.size())) / 2;
    log.info(fmt::format("partition: {} to {} tetrahedra a rank, {} shared faces", fewest, most, shared));
  }
}

/// Loads the mesh on the root and distributes it, collectively. A resumed run takes its LTS levels and its
/// edge correction from `plan`, which must match the mesh. A fresh run records the mesh's fingerprint there.
mesh::MeshPart load_part(const CaseSettings& settings, device::Backend backend, const MemoryRoom& room,
                         const MeshInspector& inspect, const Checkpoints* resumed_from, Resumption& plan,
                         const parallel::Communicator& ranks, Log& log) {
  const parallel::Communicator alone = ranks.split(ranks.rank());
  const auto saved_levels = gathered_at_root(ranks, std::exchange(plan.levels, {}));
  const auto saved_factors = gathered_at_root(ranks, std::exchange(plan.corrected, {}));
  const auto load = [&] {
    if (const auto* box = std::get_if<mesh::Box>(&settings.mesh.value().source)) {
      check_room_for(*box, settings, room);
    }
    mesh::Mesh whole = load_mesh(settings.mesh.value(), log);
    const mesh::MeshFingerprint earlier = std::exchange(plan.mesh, mesh::MeshFingerprint(whole));
    if (resumed_from != nullptr) {
      if (const auto change = plan.mesh.change_from(earlier)) resumed_from->refuse(*change);
    }
    room.check_least(settings, whole.size());
    if (inspect) inspect(whole);
    fit_to_case(settings, whole, log, resumed_from != nullptr ? &saved_factors : nullptr);
    if (resumed_from == nullptr) plan_time_levels(settings, backend, ranks.size(), whole, log);
    if (!saved_levels.empty()) {
      std::vector<std::uint8_t> levels(whole.size());
      for (const auto& [element, level] : saved_levels) levels.at(element) = level;
      whole.set_levels(std::move(levels));
    }
    if (settings.partition) {
      use_saved_partition(*settings.partition, plan.mesh, ranks.size(), alone, whole, log);
    }
    return whole;
  };
  mesh::MeshPart part = mesh::distribute_mesh(load, ranks);
  log_parts(part, ranks, log);
  return part;
}

bool has_general_elements(const mesh::MeshPart& part, const std::vector<dg::MaterialSettings>& materials,
                          const parallel::Communicator& ranks) {
  const auto is_anisotropic = [](const dg::MaterialSettings& each) { return !each.material.is_isotropic(); };
  return ranks.max(part.has_corrected_elements() ? 1 : 0) > 0 || part.outline.geometry_order > 1 ||
         std::ranges::any_of(materials, is_anisotropic);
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

void correct_edges(const CaseSettings& settings, const dg::Media& media, mesh::Mesh& mesh, Log& log) {
  const std::optional<Band> band = band_of(settings);
  const int edges = dg::correct_edges(media, settings.solver.order,
                                      band ? std::optional(band->centre()) : std::nullopt, mesh);
  if (edges == 0) return;
  double most = 1;
  for (const auto& [element, factors] : mesh.corrected) most = std::max(most, factors.speed_up());
  log.info(fmt::format(
      "edge correction: along {}, the singular field meets a permittivity and permeability up to {:.1f}% "
      "lower",
      counted(edges, "sharp edge of the mesh", "sharp edges of the mesh"), 100 * (1 - 1 / most)));
}

}  // namespace

void fit_to_case(const CaseSettings& settings, mesh::Mesh& mesh, Log& log,
                 const std::vector<CorrectedElement>* saved_correction) {
  dg::prepare_mesh(mesh, settings.em.materials, settings.em.boundaries, log, settings.em.port_surfaces());
  for (const config::Requirements& feature : requirements_of(settings)) {
    if (feature.partition == config::Requirements::Partition::on_one_rank) {
      mesh::constrain_along(feature.surfaces, mesh);
    }
    if (feature.partition != config::Requirements::Partition::faces_uncut) continue;
    for (const GroupName& surface : feature.surfaces) mesh::constrain_across(surface, mesh);
  }
  Log quiet;
  const dg::Media media(mesh.outline, settings.em.materials, settings.em.boundaries, quiet,
                        settings.em.port_surfaces());
  if (saved_correction != nullptr) {
    for (const auto& [element, factors] : *saved_correction) {
      mesh.corrected[mesh::GlobalElement{element}] = factors;
    }
  } else if (settings.solver.corrects_edges) {
    correct_edges(settings, media, mesh, log);
  }
  mesh.costs.reserve(mesh.tetrahedra.size());
  for (int index = 0; index < mesh.size(); ++index) {
    const mesh::GlobalElement element{index};
    mesh.costs.push_back(static_cast<float>(element_cost(
        media.material(mesh[element].regions), dg::ElementKind::of(element, mesh), settings.solver.order)));
  }
}

FieldModel::FieldModel(const CaseSettings& settings, Resumption& plan, const parallel::Communicator& ranks,
                       Log& log, const MeshInspector& inspect, const Checkpoints* resumed_from)
    : device(choose_device(settings.solver.backend, ranks, log)) {
  if (resumed_from == nullptr) ranks.together([&] { settings.em.material_fits.check(); });
  const MemoryRoom room(*device, ranks);
  if (resumed_from != nullptr) plan.serialize(*resumed_from->resumed());
  part = load_part(settings, device->backend(), room, inspect, resumed_from, plan, ranks, log);

  dg::Scheme scheme = choose_scheme(settings.solver, has_general_elements(part, settings.em.materials, ranks),
                                    *device, ranks, log);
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
  dg::Discretisation space =
      ranks.make_together([&] { return dg::Discretisation(part, media, scheme, *device, ranks); });
  sinks = sizes_of(monitors::find_sinks(part, media, scheme.order, band_of(settings), ranks));
  if (settings.em.turns.plan) turns = settings.em.turns.plan(space);
  if (resumed_from == nullptr) {
    plan.columns = choose_batch_size(settings, static_cast<int>(turns.size()), space, sinks, room);
  }
  space.scheme.columns = plan.columns;
  room.check(settings, part, media, space.scheme, sinks);
  ranks.together([&] { solver.emplace(std::move(space)); });
  log.info(fmt::format("solver: order {}, {} precision, {} pipeline, {} integrator", scheme.order,
                       name_of(scheme.precision, dg::precision_names),
                       name_of(scheme.pipeline, dg::pipeline_names),
                       name_of(scheme.integrator, dg::integrator_names)));

  const std::optional<Band> band = band_of(settings);
  em::add_terms_of_media_and_walls(*solver, band, log);
  limit = find_time_step(*solver);
  ranks.together([&] { shorten_for_formulas(settings, std::nullopt, limit, log); });
  excitations.emplace(*solver, settings.em.ports, band, log, settings.started_in_format);
}

void FieldModel::add_sources(const CaseSettings& settings, Log& log) {
  excitations->add_sources(*solver, sources_in_steps_of(limit.seconds, settings), log);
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
