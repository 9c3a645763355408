#include <fmt/format.h>

#include <random>

#include "dg/cfl/time_step.hpp"
#include "mesh/read/load_mesh.hpp"
#include "support/environment.hpp"
#include "support/rig.hpp"

namespace curlew::test {
namespace {

bool is_stable(Rig& rig, double time_step, int hundreds_of_steps = 4) {
  rig.start_from_noise();
  const double start = rig.energy();
  for (int hundreds = 0; hundreds < hundreds_of_steps; ++hundreds) {
    for (int step = 0; step < 100; ++step) rig.solver().step(0, time_step);
    if (!(rig.energy() <= start)) return false;
  }
  return true;
}

void expect_step_near_the_limit(const Problem& problem, int order) {
  Rig rig(problem, {order, Precision::float64, PipelineKind::fused}, Backend::cpu);
  EXPECT_TRUE(is_stable(rig, rig.time_step()));
  EXPECT_FALSE(is_stable(rig, rig.time_step() / 0.8));
  EXPECT_LT(cautious_time_step(rig.solver().space()), rig.time_step());

  Rig fourteen(problem, {order, Precision::float32, PipelineKind::fused, IntegratorKind::linear144},
               Backend::cpu);
  EXPECT_TRUE(is_stable(fourteen, fourteen.time_step(), 1));
}

TEST(TimeStep, IsStableAndWithinAFifthOfTheLimit) {
  for (unsigned seed = 0; seed < 48; ++seed) {
    std::mt19937 random(seed);
    const auto between = [&](int least, int most) {
      return std::uniform_int_distribution(least, most)(random);
    };
    const auto around_one = [&](double decades) {
      return std::pow(10, std::uniform_real_distribution(-decades, decades)(random));
    };
    const int order = 1 + static_cast<int>(seed % highest_order);
    const int most_cells = order <= 3 ? 3 : order <= 5 ? 2 : 1;
    Problem problem{TestBox{.cells = {between(1, most_cells), between(1, most_cells), between(1, most_cells)},
                            .bounds = {{0, 0, 0}, {1, around_one(1), around_one(0.5)}},
                            .jitter = 0.15,
                            .seed = seed,
                            .region = [](const Point& at) { return at.x < 0.4 ? 1 : 2; }},
                    {material_in(1, {}), material_in(2, {around_one(2), around_one(1)})}};
    for (const char* side : {"xmin", "xmax", "ymin", "ymax", "zmin", "zmax"}) {
      problem.boundaries.push_back(
          walls_on({side}, std::array{"pec", "pmc", "absorbing"}.at(seed < 8 ? 2 : between(0, 2))));
    }
    SCOPED_TRACE(fmt::format("seed {}, order {}", seed, order));
    expect_step_near_the_limit(problem, order);
  }
}

TEST(TimeStep, IsStableAndWithinAFifthOfTheLimitOnPublicMeshes) {
  if (!public_data()) GTEST_SKIP() << "CURLEW_TEST_DATA is not set";
  for (const auto& [name, order] : {std::pair{"nodal-dg_cubeK6.neu", 8},
                                    {"nodal-dg_cubeK86.neu", 4},
                                    {"nodal-dg_Sphere_1074.neu", 2},
                                    {"midg2_FS_K01022.neu", 1},
                                    {"openparem_dipole.msh", 1},
                                    {"libmesh_block.msh", 5}}) {
    SCOPED_TRACE(name);
    const MeshSettings settings{MeshFile{*public_data() / "meshes" / name}, {}};
    Log log;
    expect_step_near_the_limit({[&] { return load_mesh(settings, log); }}, order);
  }
}

/// Steps both precisions of a mode, or of noise, and looks at the energy as they go.
void expect_energy_kept(const Problem& problem, int order, bool from_noise, int steps, Backend backend) {
  std::array<double, 2> kept{};
  for (const Precision precision : {Precision::float64, Precision::float32}) {
    Rig rig(problem, {order, precision, PipelineKind::fused}, backend);
    from_noise ? rig.start_from_noise() : rig.start_from(cube_mode);
    const double start = rig.energy();
    double highest = 0;
    for (int step = 0; step < steps;) {
      const int stride = step < 1000 ? 1 : 50;
      rig.take_steps(stride);
      step += stride;
      if (const double ratio = rig.energy() / start; !(ratio <= highest)) highest = ratio;
    }
    if (precision == Precision::float64) {
      EXPECT_LE(highest, 1 + 1e-13);
      fmt::print("order {}: highest energy over the first: 1 {:+.1e}\n", order, highest - 1);
    }
    kept[static_cast<int>(precision)] = rig.energy() / start;
  }
  fmt::print("order {}: energy left: {:.6f} in single, {:.6f} in double\n", order, kept[0], kept[1]);
  EXPECT_NEAR(kept[0] / kept[1], 1, 0.01);
}

using Energy = OnEachBackend;
CURLEW_ON_EACH_BACKEND(Energy);
using LongEnergy = OnGpu;

TEST_P(Energy, NeverRisesFromNoiseInMixedMedia) {
  Problem lossless = mixed_problem({2, 2, 1});
  lossless.boundaries.pop_back();
  expect_energy_kept(lossless, 1, true, 100'000, GetParam());
}

TEST_P(Energy, OfAModeNeverRisesAndIsAlikeInBothPrecisions) {
  expect_energy_kept({TestBox{.cells = {1, 1, 1}}}, 6, false, 10'000, GetParam());
}

TEST_F(LongEnergy, OfAResolvedModeNeverRisesAndIsAlikeInBothPrecisions) {
  expect_energy_kept({TestBox{.cells = {6, 6, 6}, .jitter = 0.15}}, 4, false, 100'000, Backend::cuda);
}

}  // namespace
}  // namespace curlew::test
