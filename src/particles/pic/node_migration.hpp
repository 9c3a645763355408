#pragma once

#include "parallel/transport/peer_windows.hpp"
#include "particles/pic/particle_container.hpp"
#include "particles/pic/pic_setup.hpp"
#include "particles/push/migration_view.hpp"

namespace curlew::particles {

/// What the ranks of one node need to migrate particles through each other's memory; see peer_migration.hpp.
class NodeMigration : Immovable {
 public:
  /// Null if the particles must pass through the host. `count` is that of the whole run, for which each rank
  /// makes room. It is collective.
  static std::unique_ptr<NodeMigration> try_to_make(const PicSetup& setup, std::int64_t count,
                                                    ParticleContainer& particles);

  MigrationView view() const;

 private:
  NodeMigration(const dg::Discretisation& space, const std::vector<int>& others);

  parallel::PeerWindows windows_;
  device::Buffer<MigrationLink> links_;
  device::Buffer<int> link_of_face_;
  device::Buffer<PeriodicMap> entrances_;
  device::Buffer<MigrationView::Counters> counters_;
  int threads_ = 1;
};

}  // namespace curlew::particles
