// Whole runs inside the test's own ranks.
#pragma once

#include <thread>

#include "core/text.hpp"
#include "device/device.hpp"
#include "studies/run.hpp"
#include "support/namespaces.hpp"

namespace curlew::test {

/// A barrier at which ranks sleep. MPI's own spins, and takes the cores from the ranks that still work.
inline void sleep_until_all_are_here() {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  for (int is_done = 0; is_done == 0; MPI_Test(&request, &is_done, MPI_STATUS_IGNORE)) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

/// On the first `count` ranks, while the others wait. Returns this rank's warnings.
inline std::vector<std::string> run_on(int count, const RunRequest& request) {
  const Communicator world = Communicator::world();
  const Communicator group = world.split(world.rank() < count ? 0 : 1);
  Log log;
  world.barrier();  // the others may still be reading what the last run wrote
  if (world.rank() < count) run_case(request, group, log);
  sleep_until_all_are_here();
  return log.warnings();
}

inline std::string backend_override(Backend backend) {
  return "solver.backend=" + name_of(backend, backend_names);
}

}  // namespace curlew::test
