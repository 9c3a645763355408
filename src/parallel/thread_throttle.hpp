#pragma once

#include "core/stopwatch.hpp"

namespace curlew::parallel {

/// A process's use of the CPU over some time.
struct CoreUse {
  double wall_seconds, cpu_seconds, preemptions;
};

/// How many threads to continue with, given what `threads` threads were granted.
int threads_that_fit(int threads, const CoreUse& use);

/// Lowers the thread count while other programs compete for the cores. OpenMP's threads spin at barriers, so
/// on shared cores each loop waits for the scheduler, and a run takes tens of times as long.
class ThreadThrottle {
 public:
  /// It does nothing if OMP_NUM_THREADS is set.
  ThreadThrottle();
  ThreadThrottle(const ThreadThrottle&) = delete;
  ThreadThrottle& operator=(const ThreadThrottle&) = delete;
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
