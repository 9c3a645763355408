#include <gtest/gtest.h>

#include <cstdlib>

#include "parallel/mpi_session.hpp"
#include "parallel/threads.hpp"
#include "support/environment.hpp"

int main(int argc, char** argv) {
  setenv("RC_PARAMS", "seed=1", 0);  // NOLINT(concurrency-mt-unsafe): no threads yet
  curlew::test::remember_environment();
  const curlew::parallel::MpiSession session;
  const curlew::parallel::Communicator ranks = curlew::parallel::Communicator::world();
  curlew::parallel::share_cores(ranks.on_this_node());

  GTEST_FLAG_SET(brief, !ranks.is_root());  // the other ranks show only their failures
  testing::InitGoogleTest(&argc, argv);
  if (GTEST_FLAG_GET(list_tests) && !ranks.is_root()) return static_cast<int>(ranks.max(0));
  return static_cast<int>(ranks.max(RUN_ALL_TESTS()));
}
