// Whole runs inside the test's own ranks.
#pragma once

#include "core/text.hpp"
#include "device/device.hpp"
#include "studies/run.hpp"
#include "support/namespaces.hpp"

namespace curlew::test {

/// On the first `count` ranks, while the others wait. Returns this rank's warnings.
inline std::vector<std::string> run_on(int count, const RunRequest& request) {
  const Communicator world = Communicator::world();
  const Communicator group = world.split(world.rank() < count ? 0 : 1);
  Log log;
  world.barrier();  // the others may still be reading what the last run wrote
  if (world.rank() < count) run_case(request, group, log);
  world.barrier();
  return log.warnings();
}

inline std::string backend_override(Backend backend) {
  return "solver.backend=" + name_of(backend, backend_names);
}

}  // namespace curlew::test
