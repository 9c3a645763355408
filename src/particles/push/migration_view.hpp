// The data of the kernel in peer_migration.hpp.
#pragma once

#include "parallel/transport/peer_flag.hpp"
#include "particles/push/mesh_particle.hpp"

namespace curlew::particles {

/// What one rank stores for another. Rounds use the two halves in turn.
struct MigrationWindow {
  static constexpr int capacity = 4096;
  /// A flag holds the round, then a bit that asks for another round, and then the count.
  static constexpr int round_shift = 16;
  static constexpr parallel::PeerFlag busy = 1U << (round_shift - 1);
  static_assert(capacity < busy);

  parallel::PeerFlag flags[2];
  MeshParticle particles[2][capacity];
};

struct MigrationLink {
  MigrationWindow *theirs, *ours;
  int first_face;  ///< among this rank's shared faces
  int sent = 0;
  parallel::PeerFlag received = 0;
};

struct MigrationView {
  static constexpr int threads_per_block = 128;

  struct Counters {
    parallel::PeerFlag rounds, at_the_barrier;
  };

  MigrationLink* links;  ///< to all other ranks, or through a relay to the neighbours
  int link_count;
  const int* link_of_face;
  const PeriodicMap* entrances;  ///< for each shared face
  Counters* counters;
  parallel::PeerFlag* abandoned;
  int threads;  ///< which must all run at once; 1 on the CPU
};

}  // namespace curlew::particles
