// How many threads a rank runs: its share of the cores at the start, and fewer while they are crowded.
#pragma once

#include <bitset>
#include <vector>

#include "core/immovable.hpp"
#include "core/stopwatch.hpp"
#include "parallel/communicator.hpp"

namespace curlew::parallel {

/// The logical CPUs that a process may run on.
using CpuMask = std::bitset<1024>;

/// A rank's fair number of threads, when each CPU is divided among the ranks that may use it.
int fair_thread_count(const std::vector<CpuMask>& masks, int rank);

/// Sets OpenMP's thread count to this rank's share of its node, unless the user has set it.
void share_cores(const Communicator& node);

/// A process's use of the CPU over some time.
struct CoreUse {
  double wall_seconds, cpu_seconds, preemptions;
};

/// How many threads to continue with, given what `threads` threads were granted.
int threads_that_fit(int threads, const CoreUse& use);

/// Lowers the thread count while other programs compete for the cores. OpenMP's threads spin at barriers, so
/// on shared cores each loop waits for the scheduler, and a run takes tens of times as long.
class ThreadThrottle : Immovable {
 public:
  /// It does nothing if OMP_NUM_THREADS is set.
  ThreadThrottle();
  ~ThreadThrottle();

  /// Cheap enough to call each step. Returns true the first time that it lowers the thread count.
  bool review();

 private:
  CoreUse use_so_far() const;

  int most_, threads_;
  Stopwatch clock_;
  CoreUse reviewed_;
  double next_try_ = 0;
};

}  // namespace curlew::parallel
