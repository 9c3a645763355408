#pragma once

#include <bitset>
#include <vector>

#include "parallel/communicator.hpp"

namespace curlew::parallel {

/// The logical CPUs that a process may run on.
using CpuMask = std::bitset<1024>;

/// A rank's fair number of threads, when each CPU is divided among the ranks that may use it.
int fair_thread_count(const std::vector<CpuMask>& masks, int rank);

/// Whether OMP_NUM_THREADS is set.
bool user_has_set_threads();

/// Sets OpenMP's thread count to this rank's share of its node, unless the user has set it.
void share_cores(const Communicator& node);

}  // namespace curlew::parallel
