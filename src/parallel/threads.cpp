#include "parallel/threads.hpp"

#include <omp.h>
#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <limits>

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

}  // namespace

int fair_thread_count(const std::vector<CpuMask>& masks, int rank) {
  double share = 0;
  for (std::size_t cpu = 0; cpu < masks[rank].size(); ++cpu) {
    if (!masks[rank][cpu]) continue;
    const auto users =
        std::count_if(masks.begin(), masks.end(), [&](const CpuMask& mask) { return mask[cpu]; });
    share += 1 / static_cast<double>(users);
  }
  constexpr double round_off = 1e-9;
  return std::max(1, static_cast<int>(share + round_off));
}

bool user_has_set_threads() {
  return std::getenv("OMP_NUM_THREADS") != nullptr;  // NOLINT(concurrency-mt-unsafe): nothing sets it
}

void share_cores(const Communicator& node) {
  const std::vector<CpuMask> masks = node.all_gather(own_cpus());
  if (user_has_set_threads()) return;
  const int granted = std::max(1, cpus_granted() / node.size());
  omp_set_num_threads(std::min(fair_thread_count(masks, node.rank()), granted));
}

}  // namespace curlew::parallel
