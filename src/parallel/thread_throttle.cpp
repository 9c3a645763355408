#include "parallel/thread_throttle.hpp"

#include <omp.h>
#include <sys/resource.h>

#include <algorithm>
#include <utility>

#include "parallel/threads.hpp"

namespace curlew::parallel {

int threads_that_fit(int threads, const CoreUse& use) {
  // Threads that sleep through serial work also get little CPU time, but are not preempted.
  constexpr double least_share = 0.8, preemptions_a_second = 30;
  const double cores = use.cpu_seconds / use.wall_seconds;
  const bool is_crowded =
      cores < least_share * threads && use.preemptions > preemptions_a_second * use.wall_seconds;
  return is_crowded ? std::max(1, static_cast<int>(cores)) : threads;
}

ThreadThrottle::ThreadThrottle() : most_(omp_get_max_threads()), threads_(most_), reviewed_(use_so_far()) {}

ThreadThrottle::~ThreadThrottle() { omp_set_num_threads(most_); }

CoreUse ThreadThrottle::use_so_far() const {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const auto seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
  };
  return {clock_.seconds(), seconds(usage.ru_utime) + seconds(usage.ru_stime),
          static_cast<double>(usage.ru_nivcsw)};
}

bool ThreadThrottle::review() {
  constexpr double window_seconds = 0.2;
  if (clock_.seconds() < reviewed_.wall_seconds + window_seconds || user_has_set_threads()) return false;
  const CoreUse now = use_so_far(), before = std::exchange(reviewed_, now);
  const CoreUse use{now.wall_seconds - before.wall_seconds, now.cpu_seconds - before.cpu_seconds,
                    now.preemptions - before.preemptions};

  const int fitting = threads_that_fit(threads_, use);
  const bool is_first = fitting < threads_ && next_try_ == 0;
  if (fitting < threads_) {
    constexpr double windows_between_tries = 30;  // a failed try wastes one window
    next_try_ = now.wall_seconds + windows_between_tries * use.wall_seconds;
  }
  threads_ = now.wall_seconds < next_try_ ? fitting : most_;
  omp_set_num_threads(threads_);
  return is_first;
}

}  // namespace curlew::parallel
