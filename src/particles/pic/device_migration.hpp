#pragma once

#include "parallel/transport/peer_windows.hpp"
#include "particles/pic/migration_relay.hpp"
#include "particles/pic/mover.hpp"

namespace curlew::particles {

/// Migration by the kernel of peer_migration.hpp. Its windows lie in the peers' memory if all ranks can reach
/// that, and otherwise in a relay.
class DeviceMigration : Immovable {
 public:
  /// Null if the time loop must carry the particles itself. `count` is that of the whole run, for which each
  /// rank makes room. It is collective.
  static std::unique_ptr<DeviceMigration> try_to_make(const PicSetup& setup, std::int64_t count,
                                                      ParticleContainer& particles);

  /// Queues the migration of a step. All ranks must call it.
  void queue(Mover& mover);

 private:
  DeviceMigration() = default;

  struct Route {
    int rank;
    MigrationLink link;
  };

  // Each of these two opens its windows, if all ranks can.
  std::optional<std::vector<Route>> through_peer_memory(const PicSetup& setup);
  std::optional<std::vector<Route>> through_a_relay(const dg::Discretisation& space);
  void upload(const dg::Discretisation& space, std::vector<Route> routes);

  std::optional<parallel::PeerWindows> windows_;
  device::Buffer<MigrationLink> links_;
  device::Buffer<int> link_of_face_;
  device::Buffer<PeriodicMap> entrances_;
  device::Buffer<MigrationView::Counters> counters_;
  std::optional<MigrationRelay> relay_;
  int threads_ = 1;
};

}  // namespace curlew::particles
