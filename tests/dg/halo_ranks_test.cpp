// Several ranks against one, value by value.
#include <fmt/format.h>

#include "dg/operator/capabilities.hpp"
#include "support/environment.hpp"
#include "support/rig.hpp"
#include "support/stripline.hpp"

namespace curlew::test {
namespace {

/// The time step first, then the fields. Only the root's are whole.
std::vector<double> on_ranks(int count, const Problem& problem, const Scheme& scheme, Backend backend) {
  const Communicator world = Communicator::world();
  const Communicator group = world.split(world.rank() < count ? 0 : 1);
  if (world.rank() >= count) return {};
  Rig rig(problem, scheme, backend, group);
  rig.start_from_noise();
  rig.take_steps(4);
  std::vector<double> values = rig.all_values();
  values.insert(values.begin(), rig.time_step());
  return values;
}

void expect_ranks_to_agree(const Problem& problem, int order, Backend backend,
                           IntegratorKind integrator = IntegratorKind::lsrk54) {
  const auto reference =
      on_ranks(1, problem, {order, Precision::float64, PipelineKind::fused, integrator}, Backend::cpu);
  for (const int count : {2, 5, 7}) {
    for (const PipelineKind pipeline : {PipelineKind::fused, PipelineKind::split}) {
      const Scheme scheme{order, Precision::float64, pipeline, integrator};
      if (backend == Backend::cuda && pipeline_obstacle(scheme, *open_gpu(0).device)) continue;
      const auto values = on_ranks(count, problem, scheme, backend);
      if (!Communicator::world().is_root()) continue;
      const double difference = relative_difference(values, reference);
      fmt::print("{} ranks: {:.1e}\n", count, difference);
      EXPECT_EQ(values[0], reference[0]) << count << " ranks";
      EXPECT_LT(difference, 1e-11) << count << " ranks";
    }
  }
}

using Ranks = OnEachBackend;
CURLEW_ON_EACH_BACKEND(Ranks);

TEST_P(Ranks, AgreeWhenSomeLackARegion) { expect_ranks_to_agree(mixed_problem({6, 5, 5}), 3, GetParam()); }

TEST_P(Ranks, AgreeWithLocalSteps) {
  Problem problem = mixed_problem({8, 5, 5});
  problem.mesh = swirled(graded(problem.mesh, 2), 0.01);
  problem.stepping = Stepping::local;
  expect_ranks_to_agree(problem, 2, GetParam(), IntegratorKind::linear54);
}

TEST_P(Ranks, AgreeAtCorrectedEdges) {
  const std::string board = R"(
    material = [{ regions = 1, permittivity = 4, conductivity = 1e-3 }, { regions = 2 }]
    boundary = [{ surfaces = 10, type = "impedance", conductivity = 1e4 }])";
  expect_ranks_to_agree(problem_on(Stripline{.thickness = 0.4}, board), 2, GetParam());
}

TEST_P(Ranks, AgreeWhenTheyOutnumberTheElements) {
  const TestBox six{.cells = {1, 1, 1}, .region = [](const Point& at) { return at.x < 0.4 ? 1 : 2; }};
  expect_ranks_to_agree({six, {material_in(1, {}), material_in(2, {3, 2})}}, 6, GetParam());
}

}  // namespace
}  // namespace curlew::test
