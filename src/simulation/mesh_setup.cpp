#include "simulation/mesh_setup.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "maxwell/element_cost.hpp"
#include "maxwell/feeds.hpp"
#include "mesh/distribute.hpp"
#include "mesh/load_mesh.hpp"
#include "mesh/partition.hpp"
#include "parallel/gather.hpp"
#include "simulation/saved_partition.hpp"
#include "simulation/stepping.hpp"

namespace curlew {
namespace {

/// One line of a case can ask for a huge box, so its memory is checked before it is built.
void check_room_for(const Box& box, const MeshSetup& setup) {
  constexpr double host_bytes_per_element = 200;
  const double elements = 1.0 * Box::tetrahedra_per_cell * box.cells[0] * box.cells[1] * box.cells[2];
  setup.room.check_least(setup.settings, elements);
  if (const auto free = static_cast<double>(free_host_bytes()); host_bytes_per_element * elements > free) {
    throw Error(
        fmt::format("too little memory: the first rank needs {} on its host to build this mesh, and has {}. "
                    "Give it a larger node, or use fewer cells.",
                    format_quantity(host_bytes_per_element * elements, "B"), format_quantity(free, "B")));
  }
}

void log_parts(const MeshPart& part, const Communicator& ranks, Log& log) {
  const MeshOutline& mesh = part.outline;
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

}  // namespace

void fit_to_case(const CaseSettings& settings, Mesh& mesh, Log& log) {
  prepare_mesh(mesh, settings.em.materials, settings.em.boundaries, log, settings.em.port_surfaces());
  for (const Requirements& feature : requirements_of(settings)) {
    if (feature.partition == Requirements::Partition::on_one_rank) bond_along(feature.surfaces, mesh);
    if (feature.partition != Requirements::Partition::faces_uncut) continue;
    for (const GroupName& surface : feature.surfaces) bond_across(surface, mesh);
  }
  Log quiet;
  const Media media(mesh.outline, settings.em.materials, settings.em.boundaries, quiet);
  mesh.costs.reserve(mesh.tetrahedra.size());
  for (const Tetrahedron& element : mesh.tetrahedra) {
    mesh.costs.push_back(static_cast<float>(
        element_cost(media.material(element.regions), element.curved_shape >= 0, settings.solver.order)));
  }
}

MeshPart load_part(const MeshSetup& setup, Resumption& plan, const Communicator& ranks, Log& log) {
  const CaseSettings& settings = setup.settings;
  const Communicator alone = ranks.split(ranks.rank());
  const auto saved_levels = gathered_at_root(ranks, std::exchange(plan.levels, {}));
  const auto load = [&] {
    if (const auto* box = std::get_if<Box>(&settings.mesh.value().source)) check_room_for(*box, setup);
    Mesh whole = load_mesh(settings.mesh.value(), log);
    const MeshFingerprint earlier = std::exchange(plan.mesh, MeshFingerprint(whole));
    if (setup.resumed_from != nullptr) {
      if (const auto change = plan.mesh.change_from(earlier)) setup.resumed_from->refuse(*change);
    }
    setup.room.check_least(settings, whole.size());
    if (setup.inspect) setup.inspect(whole);
    fit_to_case(settings, whole, log);

    if (setup.resumed_from == nullptr) plan_time_levels(settings, setup.backend, ranks.size(), whole, log);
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
  MeshPart part = distribute_mesh(load, ranks);
  log_parts(part, ranks, log);
  return part;
}

}  // namespace curlew
