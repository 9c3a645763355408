#include "parallel/threads.hpp"

#include <omp.h>
#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <utility>

namespace curlew::parallel {
namespace {

CpuMask own_cpus() {
  CpuMask mask;
  // With OMP_PROC_BIND this thread is already bound to one place, so ask OpenMP for all of them.
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> cpus(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, cpus.data());
    for (const int cpu : cpus) mask.set(cpu % mask.size());
  }
  cpu_set_t allowed{};
  if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0) {
    for (std::size_t cpu = 0; cpu < mask.size(); ++cpu) {
      if (CPU_ISSET(cpu, &allowed)) mask.set(cpu);
    }
  }
  return mask;
}

/// The cgroup's CPU quota. A container may show all of its host's CPUs and grant the time of only a few.
int cpus_granted() {
  std::ifstream limit("/sys/fs/cgroup/cpu.max");
  long quota = 0;
  long period = 0;
  if (limit >> quota >> period && period > 0) return static_cast<int>(quota / period);
  return std::numeric_limits<int>::max();
}

bool user_has_set_threads() {
  return std::getenv("OMP_NUM_THREADS") != nullptr;  // NOLINT(concurrency-mt-unsafe): nothing sets it
}

}  // namespace

int fair_thread_count(const std::vector<CpuMask>& masks, int rank) {
  double share = 0;
  for (std::size_t cpu = 0; cpu < masks[rank].size(); ++cpu) {
    if (!masks[rank][cpu]) continue;
    const auto users = std::ranges::count_if(masks, [&](const CpuMask& mask) { return mask[cpu]; });
    share += 1 / static_cast<double>(users);
  }
  constexpr double round_off = 1e-9;
  return std::max(1, static_cast<int>(share + round_off));
}

void share_cores(const Communicator& node) {
  const std::vector<CpuMask> masks = node.all_gather(own_cpus());
  if (user_has_set_threads()) return;
  const int granted = std::max(1, cpus_granted() / node.size());
  omp_set_num_threads(std::min(fair_thread_count(masks, node.rank()), granted));
}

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
