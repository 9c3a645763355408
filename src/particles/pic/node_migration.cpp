#include "particles/pic/node_migration.hpp"

#include "device/gpu_sharing.hpp"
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
  if (space.ranks.on_this_node().size() < space.ranks.size()) return "the ranks are on several nodes";
  if (setup.solver.transports() != std::vector{parallel::TransportKind::peer}) return "the halo does too";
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

NodeMigration::NodeMigration(const dg::Discretisation& space, const std::vector<int>& others)
    : windows_(space.device, space.ranks, others, std::vector(others.size(), sizeof(MigrationWindow))) {
  std::vector<MigrationLink> links;
  links.reserve(others.size());
  for (std::size_t i = 0; i < others.size(); ++i) {
    links.push_back({reinterpret_cast<MigrationWindow*>(windows_.theirs(i)),
                     reinterpret_cast<MigrationWindow*>(windows_.ours(i)), 0});
  }
  std::vector<int> link_of_face;
  for (const mesh::HaloPeer& peer : space.part.peers) {
    const auto link = static_cast<int>(std::ranges::find(others, peer.rank) - others.begin());
    links[link].first_face = static_cast<int>(link_of_face.size());
    link_of_face.insert(link_of_face.end(), peer.faces, link);
  }
  std::vector<PeriodicMap> entrances(space.part.shared_faces.size());
  std::ranges::transform(space.part.shared_faces, entrances.begin(), periodic_map_of);
  space.ranks.together([&] {
    links_ = {space.device, links};
    link_of_face_ = {space.device, link_of_face};
    entrances_ = {space.device, entrances};
    counters_ = device::Buffer<MigrationView::Counters>::zeros(space.device, 1);
  });
  threads_ = threads_on(space.device);
}

MigrationView NodeMigration::view() const {
  return {links_.data(),
          static_cast<int>(links_.size()),
          link_of_face_.data(),
          entrances_.data(),
          counters_.data(),
          windows_.abandoned(),
          threads_};
}

std::unique_ptr<NodeMigration> NodeMigration::try_to_make(const PicSetup& setup, std::int64_t count,
                                                          ParticleContainer& particles) {
  const parallel::Communicator& ranks = setup.space.ranks;
  if (ranks.size() == 1 || count == 0) return nullptr;
  std::optional<std::string> obstacle = obstacle_to_it(setup, count);
  std::unique_ptr<NodeMigration> made;
  if (!obstacle) {
    std::vector<int> others;
    for (int rank = 0; rank < ranks.size(); ++rank) {
      if (rank != ranks.rank()) others.push_back(rank);
    }
    made.reset(new NodeMigration(setup.space, others));
    for (std::size_t i = 0; i < others.size(); ++i) {
      if (!made->windows_.obstacle(i).empty()) obstacle = made->windows_.obstacle(i);
    }
    obstacle = ranks.first_of(obstacle);
  }
  if (!obstacle) {
    ranks.together([&] { particles.let_device_count(static_cast<int>(count)); });
    setup.log.info("migration: through peer memory");
    return made;
  }
  if (setup.space.device.backend() == device::Backend::cuda) {
    setup.log.info("migration: through the host, since " + *obstacle);
  }
  return nullptr;
}

}  // namespace curlew::particles
