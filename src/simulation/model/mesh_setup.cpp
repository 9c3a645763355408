#include "simulation/model/mesh_setup.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "dg/cfl/element_cost.hpp"
#include "mesh/partition/distribute.hpp"
#include "mesh/partition/partition.hpp"
#include "mesh/read/load_mesh.hpp"
#include "parallel/gather.hpp"
#include "simulation/model/saved_partition.hpp"
#include "simulation/model/stepping.hpp"

namespace curlew::simulation {
namespace {

/// One line of a case can ask for a huge box, so its memory is checked before it is built.
void check_room_for(const mesh::Box& box, const MeshSetup& setup) {
  constexpr double host_bytes_per_element = 200;
  const double elements = 1.0 * mesh::Box::tetrahedra_per_cell * box.cells[0] * box.cells[1] * box.cells[2];
  setup.room.check_least(setup.settings, elements);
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

}  // namespace

void fit_to_case(const CaseSettings& settings, mesh::Mesh& mesh, Log& log) {
  dg::prepare_mesh(mesh, settings.em.materials, settings.em.boundaries, log, settings.em.port_surfaces());
  for (const config::Requirements& feature : requirements_of(settings)) {
    if (feature.partition == config::Requirements::Partition::on_one_rank)
      mesh::constrain_along(feature.surfaces, mesh);
    if (feature.partition != config::Requirements::Partition::faces_uncut) continue;
    for (const GroupName& surface : feature.surfaces) mesh::constrain_across(surface, mesh);
  }
  Log quiet;
  const dg::Media media(mesh.outline, settings.em.materials, settings.em.boundaries, quiet);
  mesh.costs.reserve(mesh.tetrahedra.size());
  for (const mesh::Tetrahedron& element : mesh.tetrahedra) {
    mesh.costs.push_back(static_cast<float>(
        element_cost(media.material(element.regions), element.curved_shape >= 0, settings.solver.order)));
  }
}

mesh::MeshPart load_part(const MeshSetup& setup, Resumption& plan, const parallel::Communicator& ranks,
                         Log& log) {
  const CaseSettings& settings = setup.settings;
  const parallel::Communicator alone = ranks.split(ranks.rank());
  const auto saved_levels = gathered_at_root(ranks, std::exchange(plan.levels, {}));
  const auto load = [&] {
    if (const auto* box = std::get_if<mesh::Box>(&settings.mesh.value().source)) check_room_for(*box, setup);
    mesh::Mesh whole = load_mesh(settings.mesh.value(), log);
    const mesh::MeshFingerprint earlier = std::exchange(plan.mesh, mesh::MeshFingerprint(whole));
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
  mesh::MeshPart part = mesh::distribute_mesh(load, ranks);
  log_parts(part, ranks, log);
  return part;
}

}  // namespace curlew::simulation
