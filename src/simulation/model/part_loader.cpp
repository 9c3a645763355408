#include "simulation/model/part_loader.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "dg/cfl/element_cost.hpp"
#include "dg/edges/edge_correction.hpp"
#include "dg/edges/sheet_thickness.hpp"
#include "mesh/partition/distribute.hpp"
#include "mesh/partition/partition.hpp"
#include "mesh/read/load_mesh.hpp"
#include "parallel/gather.hpp"
#include "simulation/case_requirements.hpp"
#include "simulation/model/saved_partition.hpp"
#include "simulation/model/stepping.hpp"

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

void log_mesh(const mesh::MeshOutline& mesh, Log& log) {
  log.info(fmt::format("mesh: {}, {}, from {} to {} m", mesh.source,
                       counted(mesh.element_count, "tetrahedron", "tetrahedra"),
                       format_point(mesh.bounds.min), format_point(mesh.bounds.max)));
}

std::optional<double> middle_of_band(const CaseSettings& settings) {
  const std::optional<Band> band = band_of(settings);
  return band ? std::optional(band->centre()) : std::nullopt;
}

void thicken_sheets(const CaseSettings& settings, const dg::Media& media, mesh::Mesh& mesh, Log& log) {
  const double withheld = dg::thicken_sheets(media, middle_of_band(settings), mesh);
  if (constexpr double noticeable = 0.2; withheld < noticeable) return;
  log.warn(
      fmt::format("the elements at a sheet have no room for {:.0f}% of its metal's thickness. Make them {} "
                  "times as large as that, or draw the metal as a solid.",
                  100 * withheld, dg::least_edge_over_thickness));
}

void correct_edges(const CaseSettings& settings, const dg::Media& media, mesh::Mesh& mesh, Log& log) {
  const int edges = dg::correct_edges(media, settings.solver.order, middle_of_band(settings), mesh);
  if (edges == 0) return;
  double most = 1;
  for (const auto& [element, factors] : mesh.corrected) most = std::max(most, factors.speed_up());
  log.info(fmt::format(
      "edge correction: along {}, the singular field meets a permittivity and permeability up to {:.1f}% "
      "lower",
      counted(edges, "sharp edge of the mesh", "sharp edges of the mesh"), 100 * (1 - 1 / most)));
}

}  // namespace

void log_partition(const mesh::MeshPart& part, const parallel::Communicator& ranks, Log& log) {
  if (ranks.size() > 1) {
    const auto fewest = ranks.min(part.size());
    const double most = ranks.max(part.size());
    const double shared = ranks.sum(static_cast<double>(part.shared_faces.size())) / 2;
    log.info(fmt::format("partition: {} to {} tetrahedra a rank, {} shared faces", fewest, most, shared));
  }
}

mesh::Mesh load_whole_mesh(const CaseSettings& settings, Log& log) {
  mesh::Mesh mesh = load_mesh(settings.mesh.value(), log);
  dg::extend_beam_pipes(mesh, settings.em.materials, settings.em.boundaries);
  mesh.outline.is_swept = settings.em.bunch && settings.em.bunch->takes_a_window(mesh.outline.bounds) &&
                          settings.solver.stepping.value != dg::Stepping::local &&
                          settings.solver.pipeline.value != dg::PipelineKind::split;
  return mesh;
}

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
  thicken_sheets(settings, media, mesh, log);
  mesh.costs.reserve(mesh.tetrahedra.size());
  for (int index = 0; index < mesh.size(); ++index) {
    const mesh::GlobalElement element{index};
    mesh.costs.push_back(static_cast<float>(element_cost(
        media.material(mesh[element].regions), dg::ElementKind::of(element, mesh), settings.solver.order)));
  }
}

mesh::Mesh PartLoader::read(const MemoryRoom& room, const std::vector<CorrectedElement>& saved_factors) {
  if (const auto* box = std::get_if<mesh::Box>(&settings_.mesh.value().source)) {
    check_room_for(*box, settings_, room);
  }
  mesh::Mesh whole = load_whole_mesh(settings_, log_);
  const mesh::MeshFingerprint earlier = std::exchange(plan_.mesh, mesh::MeshFingerprint(whole));
  if (options_.resumed_from != nullptr) {
    if (const auto change = plan_.mesh.change_from(earlier)) options_.resumed_from->refuse(*change);
  }
  room.check_least(settings_, whole.size());
  if (options_.inspect) options_.inspect(whole);
  fit_to_case(settings_, whole, log_, options_.resumed_from != nullptr ? &saved_factors : nullptr);
  if (!options_.particles.empty()) whole.particles.resize(whole.size());
  for (const auto& [element, count] : options_.particles) {
    whole.particles.at(element) = static_cast<float>(count);
  }
  return whole;
}

mesh::MeshPart PartLoader::load(const MemoryRoom& room, const parallel::Communicator& ranks,
                                bool may_regroup) {
  const auto saved_levels = gathered_at_root(ranks, std::exchange(plan_.levels, {}));
  const auto saved_factors = gathered_at_root(ranks, std::exchange(plan_.corrected, {}));
  // A saved partition is for the ranks of one group.
  mesh::MeshPart part = distribute(parallel::RankGroups(ranks), !may_regroup, [&] {
    mesh::Mesh whole = read(room, saved_factors);
    if (!saved_levels.empty()) {
      std::vector<std::uint8_t> levels(whole.size());
      for (const auto& [element, level] : saved_levels) levels.at(element) = level;
      whole.set_levels(std::move(levels));
    }
    if (may_regroup) kept_ = whole;
    return whole;
  });
  log_mesh(part.outline, log_);
  return part;
}

mesh::MeshPart PartLoader::load_again(const parallel::RankGroups& groups) {
  return distribute(groups, true, [&] { return std::move(kept_).value(); });
}

mesh::MeshPart PartLoader::distribute(const parallel::RankGroups& groups, bool takes_saved_partition,
                                      const std::function<mesh::Mesh()>& take) {
  const parallel::Communicator alone = groups.all().split(groups.all().rank());
  const int ranks = groups.own().size();
  const auto load = [&] {
    mesh::Mesh whole = take();
    if (options_.resumed_from == nullptr) {
      // Groups plan their levels anew, and the log gets them again only if they differ.
      Log quiet;
      plan_time_levels(settings_, backend_, ranks, whole, levels_ ? quiet : log_);
      const int levels = whole.outline.level_count();
      if (std::exchange(levels_, levels).value_or(levels) != levels) {
        log_.info(
            fmt::format("local steps: each group takes {} instead", counted(levels, "level", "levels")));
      }
    }
    if (settings_.partition && takes_saved_partition && whole.particles.empty()) {
      use_saved_partition(*settings_.partition, plan_.mesh, ranks, alone, whole, log_);
    }
    return whole;
  };
  return mesh::distribute_mesh(load, groups);
}

}  // namespace curlew::simulation
