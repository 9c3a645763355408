// Migration for which the time loop never waits.
//
// A particle may change rank any number of times in a step, so one kernel repeats rounds until no rank has a
// leaver: it stores leavers in their new ranks' windows, trades counts with the other ranks, and pushes the
// arrivals on.
#pragma once

#include "particles/push/migration_view.hpp"
#include "particles/push/push.hpp"

namespace curlew::particles {

/// One item is one thread.
template <class T>
struct Migrate {
  static constexpr int threads_per_block = MigrationView::threads_per_block, resident_blocks = 1;

  Push<T, true> push;
  MigrationView view;
  SlotCounts* slots;
  int* vacated;  ///< a stack of the slots that leavers have freed

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const auto thread = static_cast<int>(item);
    // Every thread follows these in its registers.
    SlotCounts counts = *slots;
    parallel::PeerFlag round = view.counters->rounds;
    for (bool is_busy = true; is_busy;) {
      ++round;
      const int waiting = *push.leaver_count;
      const int leaving = waiting < MigrationWindow::capacity ? waiting : MigrationWindow::capacity;
      for (int i = thread; i < leaving; i += view.threads) {
        send(vacated[counts.vacant + i] = push.leavers[waiting - 1 - i], round);
      }
      counts.vacant += leaving;
      barrier();
      if (thread == 0) *push.leaver_count = waiting - leaving;
      trade_counts(thread, round, leaving > 0);
      barrier();
      is_busy = leaving > 0;
      for (int link = 0; link < view.link_count; ++link) {
        is_busy = is_busy || (view.links[link].received & busy) != 0;
      }
      if (!is_busy) break;
      receive(thread, round, counts);
      barrier();
    }
    if (thread != 0) return;
    *slots = counts;
    view.counters->rounds = round;
  }

 private:
  static constexpr int round_shift = MigrationWindow::round_shift;
  static constexpr parallel::PeerFlag busy = MigrationWindow::busy;

  /// In transit, `element` holds the index of the particle's face among those that the two ranks share.
  CURLEW_HOST_DEVICE void send(int slot, parallel::PeerFlag round) const {
    MeshParticle particle = push.particles[slot];
    const int face = push.fields.elements[particle.element].neighbours[particle.face];
    MigrationLink& link = view.links[view.link_of_face[face]];
    particle.element = face - link.first_face;
    link.theirs->particles[round % 2][kernels::take_a_number(link.sent)] = particle;
  }

  CURLEW_HOST_DEVICE void trade_counts(int thread, parallel::PeerFlag round, bool has_leavers) const {
    for (int i = thread; i < view.link_count; i += view.threads) {
      MigrationLink& link = view.links[i];
      parallel::publish(link.theirs->flags[round % 2],
                        round << round_shift | (has_leavers ? busy : 0) | link.sent);
      link.sent = 0;
    }
    for (int i = thread; i < view.link_count; i += view.threads) {
      MigrationLink& link = view.links[i];
      const parallel::PeerFlag flag =
          parallel::await(link.ours->flags[round % 2], round << round_shift, *view.abandoned);
      link.received = flag == parallel::abandoned_flag ? 0 : flag;
    }
  }

  CURLEW_HOST_DEVICE int count_from(int link) const {
    return static_cast<int>(view.links[link].received % busy);
  }

  CURLEW_HOST_DEVICE void receive(int thread, parallel::PeerFlag round, SlotCounts& counts) const {
    int arrivals = 0;
    for (int link = 0; link < view.link_count; ++link) arrivals += count_from(link);
    for (int i = thread; i < arrivals; i += view.threads) {
      int link = 0, place = i;
      while (place >= count_from(link)) place -= count_from(link++);
      MeshParticle particle = view.links[link].ours->particles[round % 2][place];
      pass(view.entrances[view.links[link].first_face + particle.element], particle);
      particle.fate = Fate::flying;
      const int slot = i < counts.vacant ? vacated[counts.vacant - 1 - i] : counts.used + i - counts.vacant;
      push.particles[slot] = particle;
      push.advance(slot);
    }
    const int reused = arrivals < counts.vacant ? arrivals : counts.vacant;
    counts = {counts.used + arrivals - reused, counts.vacant - reused};
  }

  CURLEW_HOST_DEVICE void barrier() const {
#ifdef __CUDA_ARCH__
    __syncthreads();
    if (threadIdx.x == 0) {
      parallel::PeerFlag& arrived = view.counters->at_the_barrier;
      __threadfence_system();
      const parallel::PeerFlag all =
          (atomicAdd(reinterpret_cast<unsigned long long*>(&arrived), 1) / gridDim.x + 1) * gridDim.x;
      while (parallel::observe(arrived) < all) {
      }
    }
    __syncthreads();
#endif
  }
};

}  // namespace curlew::particles
