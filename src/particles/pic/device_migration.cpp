#include "particles/pic/device_migration.hpp"

#include "device/gpu_sharing.hpp"
#include "parallel/mpi_session.hpp"
#include "parallel/transport/choose.hpp"
#include "particles/push/migration.hpp"

namespace curlew::particles {
namespace {

/// The kernel spins, so the ranks that share a GPU must leave half of it to those that are still pushing.
int threads_on([[maybe_unused]] const device::Device& device) {
  if constexpr (device::built_with_cuda) {
    if (device.backend() == device::Backend::cuda) {
      return MigrationView::threads_per_block *
             std::max(1, device::gpu::multiprocessors() / (2 * device.sharers()));
    }
  }
  return 1;
}

std::optional<std::string> obstacle_to_it(const PicSetup& setup, std::int64_t count) {
  const dg::Discretisation& space = setup.space;
  const auto needs_host = [](parallel::TransportKind kind) { return kind >= parallel::TransportKind::mpi; };
  if (std::ranges::all_of(setup.solver.transports(), needs_host)) return "the halo does too";
  if (std::ranges::any_of(setup.solver.transports(), needs_host)) {
    if (auto obstacle = space.ranks.first_of(parallel::obstacle_to_waiting_kernels(space.device))) {
      return obstacle;
    }
  }
  // With so many particles, the host's share of a step is small anyway.
  constexpr double usable_share = 0.25, bytes_each = 2.5 * (sizeof(MeshParticle) + sizeof(int));
  const int sharers =
      space.device.backend() == device::Backend::cuda ? space.device.sharers() : space.ranks.size();
  const bool fits =
      std::in_range<int>(2 * count) && bytes_each * static_cast<double>(count * sharers) <
                                           usable_share * static_cast<double>(space.device.free_bytes());
  return space.ranks.first_of(fits ? std::nullopt
                                   : std::optional<std::string>("no rank has room for all of them"));
}

}  // namespace

auto DeviceMigration::through_peer_memory(const PicSetup& setup) -> std::optional<std::vector<Route>> {
  const parallel::Communicator& ranks = setup.space.ranks;
  if (ranks.on_this_node().size() < ranks.size() ||
      setup.solver.transports() != std::vector{parallel::TransportKind::peer}) {
    return std::nullopt;
  }
  std::vector<int> others;
  for (int rank = 0; rank < ranks.size(); ++rank) {
    if (rank != ranks.rank()) others.push_back(rank);
  }
  const parallel::PeerWindows& windows = windows_.emplace(
      setup.space.device, ranks, others, std::vector(others.size(), sizeof(MigrationWindow)));
  std::vector<Route> routes;
  for (std::size_t i = 0; i < others.size() && windows.obstacle(i).empty(); ++i) {
    routes.push_back({others[i],
                      {reinterpret_cast<MigrationWindow*>(windows.theirs(i)),
                       reinterpret_cast<MigrationWindow*>(windows.ours(i)), 0}});
  }
  if (ranks.min(std::ssize(routes)) == std::ssize(others)) return routes;
  windows_.reset();
  return std::nullopt;
}

auto DeviceMigration::through_a_relay(const dg::Discretisation& space) -> std::optional<std::vector<Route>> {
  if (space.ranks.min(parallel::mpi_serves_all_threads() ? 1 : 0) == 0) return std::nullopt;
  std::vector<int> neighbours(space.part.peers.size());
  std::ranges::transform(space.part.peers, neighbours.begin(), &mesh::HaloPeer::rank);
  const MigrationRelay& relay = relay_.emplace(space.device, space.ranks, neighbours);
  std::vector<Route> routes;
  routes.reserve(neighbours.size());
  for (std::size_t i = 0; i < neighbours.size(); ++i) {
    routes.push_back({neighbours[i], {relay.outbox(i), relay.inbox(i), 0}});
  }
  return routes;
}

void DeviceMigration::upload(const dg::Discretisation& space, std::vector<Route> routes) {
  std::vector<int> link_of_face;
  for (const mesh::HaloPeer& peer : space.part.peers) {
    const auto route = std::ranges::find(routes, peer.rank, &Route::rank);
    route->link.first_face = static_cast<int>(link_of_face.size());
    link_of_face.insert(link_of_face.end(), peer.faces, static_cast<int>(route - routes.begin()));
  }
  std::vector<MigrationLink> links(routes.size());
  std::ranges::transform(routes, links.begin(), &Route::link);
  std::vector<PeriodicMap> entrances(space.part.shared_faces.size());
  std::ranges::transform(space.part.shared_faces, entrances.begin(), periodic_map_of);
  links_ = {space.device, links};
  link_of_face_ = {space.device, link_of_face};
  entrances_ = {space.device, entrances};
  counters_ = device::Buffer<MigrationView::Counters>::zeros(space.device, 1);
  threads_ = threads_on(space.device);
}

void DeviceMigration::queue(Mover& mover) {
  if (relay_) relay_->expect_migration();
  mover.migrate({links_.data(), static_cast<int>(links_.size()), link_of_face_.data(), entrances_.data(),
                 counters_.data(), relay_ ? relay_->abandoned() : windows_.value().abandoned(), threads_});
}

std::unique_ptr<DeviceMigration> DeviceMigration::try_to_make(const PicSetup& setup, std::int64_t count,
                                                              ParticleContainer& particles) {
  const dg::Discretisation& space = setup.space;
  if (space.ranks.size() == 1 || count == 0) return nullptr;
  const std::optional<std::string> obstacle = obstacle_to_it(setup, count);
  if (!obstacle) {
    std::unique_ptr<DeviceMigration> made(new DeviceMigration);
    std::optional<std::vector<Route>> routes = made->through_peer_memory(setup);
    if (!routes) routes = made->through_a_relay(space);
    if (routes) {
      space.ranks.together([&] {
        made->upload(space, *routes);
        particles.let_device_count(static_cast<int>(count));
      });
      setup.log.info(made->relay_ ? "migration: through a relay thread" : "migration: through peer memory");
      return made;
    }
  }
  if (space.device.backend() == device::Backend::cuda) {
    setup.log.info("migration: through the host, since " +
                   obstacle.value_or("this MPI lacks MPI_THREAD_MULTIPLE"));
  }
  return nullptr;
}

}  // namespace curlew::particles
