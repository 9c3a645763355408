#pragma once

#include "core/stopwatch.hpp"

namespace curlew {

/// What a process has had of the machine.
struct CoreUse {
  double wall_seconds, cpu_seconds, preemptions;
};

/// How many threads to go on with, after `threads` have had this much.
int threads_that_fit(int threads, const CoreUse& use);

/// OpenMP's threads spin while they wait for each other. If other programs want their cores, each loop then
/// waits for the scheduler, and a run takes tens of times as long. So this gives up threads while that lasts.
class ThreadThrottle {
 public:
  /// It does nothing if OMP_NUM_THREADS is set.
  ThreadThrottle();
  ThreadThrottle(const ThreadThrottle&) = delete;
  ThreadThrottle& operator=(const ThreadThrottle&) = delete;
  ~ThreadThrottle();

  /// Cheap enough for each step. Returns whether it has just given up threads for the first time.
  bool review();

 private:
  CoreUse use_so_far() const;

  int most_, threads_;
  Stopwatch clock_;
  CoreUse reviewed_;
  double next_try_ = 0;
};

}  // namespace curlew
