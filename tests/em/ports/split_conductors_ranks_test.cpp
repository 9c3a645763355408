// Ports whose conductors are spread over several ranks.
#include "support/lines.hpp"

namespace curlew::test {
namespace {

TEST(PortRanks, AgreeOnTheTerminalsOfACoplanarLine) {
  const Mesh mesh = DrawnGrid{coplanar_cells, coplanar_line}();
  const Complex alone = Outcome(mesh, line_case, Backend::cpu, coplanar_keys).network("s.s2p").s21.at(0);
  const Outcome spread(mesh, line_case, Backend::cpu, coplanar_keys,
                       std::min(3, Communicator::world().size()));
  EXPECT_LT(through_error(spread), 3e-4);
  EXPECT_LT(std::abs(spread.network("s.s2p").s21.at(0) - alone), 1e-5);
}

}  // namespace
}  // namespace curlew::test
