// The solver against exact answers.
#include <fmt/format.h>

#include "dg/access/initial_case.hpp"
#include "dg/access/initial_fields.hpp"
#include "support/environment.hpp"
#include "support/rig.hpp"

namespace curlew::test {
namespace {

Scheme in_double(int order) { return {order, Precision::float64, PipelineKind::fused}; }

double cube_error(int order, int cells, Backend backend, double end_time = 2e-9) {
  Rig rig({TestBox{.cells = {cells, cells, cells}}}, in_double(order), backend);
  rig.start_from(cube_mode);
  rig.run_to(end_time);
  return rig.error_from(cube_mode);
}

void expect_design_rates(int coarse_cells, int fine_cells, Backend backend) {
  for (int order = 1; order <= 4; ++order) {
    const double rate =
        std::log(cube_error(order, coarse_cells, backend) / cube_error(order, fine_cells, backend)) /
        std::log(1.0 * fine_cells / coarse_cells);
    fmt::print("order {}: rate {:.2f}\n", order, rate);
    EXPECT_NEAR(rate, order + 1, 0.5) << "order " << order;
  }
}

using Accuracy = OnEachBackend;
CURLEW_ON_EACH_BACKEND(Accuracy);
using LongAccuracy = OnGpu;

TEST_P(Accuracy, ErrorFallsAtTheDesignRate) { expect_design_rates(4, 7, GetParam()); }

TEST_F(LongAccuracy, ErrorFallsAtTheDesignRateOnFineMeshes) { expect_design_rates(8, 16, Backend::cuda); }

TEST_P(Accuracy, ErrorKeepsFallingThroughOrderEight) {
  double error = cube_error(1, 2, GetParam());
  for (int order = 2; order <= highest_order; ++order) {
    const double next = cube_error(order, 2, GetParam());
    fmt::print("order {}: error {:.2e}\n", order, next);
    EXPECT_LT(next, error / 3) << "order " << order;
    error = next;
  }
}

TEST_P(Accuracy, EnergyIsInJoules) {
  Rig rig({TestBox{.cells = {2, 2, 2}, .bounds = {{0, 0, 0}, {1, 2, 3}}, .jitter = 0.2},
           {material_in(1, {2, 5})}},
          in_double(3), GetParam());
  rig.start_from([](const Point& at, double /*time*/) {
    return EH<double>{{0, at.x * at.y, 0}, {0, 0, 0.01}};
  });
  const double exact = (2 * si::eps0 * (1.0 / 3) * (8.0 / 3) * 3 + 5 * si::mu0 * 1e-4 * 6) / 2;
  EXPECT_NEAR(rig.energy() / exact, 1, 1e-13);
}

TEST(InitialFields, TakeAJumpOnAFaceFromEachElementsOwnSide) {
  Rig rig({TestBox{.cells = {3, 2, 2}, .bounds = {{0.1, 0, 0}, {1, 1, 1}}, .jitter = 0}}, in_double(3),
          Backend::cpu);
  const auto along_z = [](const std::string& text) {
    return FieldFormulas{{Formula("0", {}), Formula("0", {}), Formula(text, {})}, {}};
  };
  set_fields(rig.solver(), along_z("x < 0.4 ? 1 : 0"));
  EXPECT_NEAR(rig.energy() / (0.3 * si::eps0 / 2), 1, 1e-13);
  EXPECT_EQ(input_error_of([&] { set_fields(rig.solver(), along_z("sqrt(x - 0.1) * sin(y) / y")); }),
            "(no error)");
  EXPECT_THAT(input_error_of([&] { set_fields(rig.solver(), along_z("1 / y")); }),
              testing::HasSubstr("not finite"));
}

TEST_P(Accuracy, MagneticWallsHoldTheDualMode) {
  const auto dual = [](const Point& position, double time) {
    const EH<double> q = cube_mode(position, time);
    return EH<double>{si::z0 * q.H, (-1 / si::z0) * q.E};
  };
  Rig rig(
      {TestBox{.cells = {2, 2, 2}}, {}, {walls_on({"xmin", "xmax", "ymin", "ymax", "zmin", "zmax"}, "pmc")}},
      in_double(5), GetParam());
  rig.start_from(dual);
  rig.run_to(2e-9);
  // Duality is exact for the discrete equations too.
  EXPECT_NEAR(rig.error_from(dual) / cube_error(5, 2, GetParam()), 1, 1e-8);
}

TEST_P(Accuracy, SinglePrecisionServesAtAnyScaleAndPlace) {
  for (const auto& [side, shift] : {std::pair{1e-8, 0.0}, {1e-2, 1e3}, {1e4, 0.0}}) {
    const Point corner{shift, shift, shift};
    const auto mode = [side = side, corner](const Point& at, double time) {
      return cube_mode((1 / side) * (at - corner), time / side);
    };
    Rig rig({TestBox{.cells = {2, 2, 2}, .bounds = {corner, corner + Point{side, side, side}}}},
            {4, Precision::float32, PipelineKind::fused}, GetParam());
    rig.start_from(mode);
    rig.run_to(2e-9 * side);
    EXPECT_NEAR(rig.error_from(mode) / cube_error(4, 2, GetParam()), 1, 1e-3) << side;
  }
}

/// A plane pulse in a guide from x = -3 to 3, with `beyond` from x = 0 on and absorbing ends.
void expect_fresnel(const Material& beyond, Precision precision, Backend backend) {
  const TestBox guide{.cells = {48, 1, 1},
                      .bounds = {{-3, 0, 0}, {3, 0.15, 0.15}},
                      .region = [](const Point& at) { return at.x < 0 ? 1 : 2; }};
  Rig rig({guide,
           {material_in(1, {}), material_in(2, beyond)},
           {walls_on({"zmin", "zmax"}, "pmc"), walls_on({"xmin", "xmax"}, "absorbing")}},
          {4, precision, PipelineKind::fused}, backend);
  rig.start_from([](const Point& at, double /*time*/) {
    const double e = std::exp(-std::pow((at.x + 1.5) / 0.4, 2));
    return EH<double>{{0, e, 0}, {0, 0, e / si::z0}};
  });
  const double start_energy = rig.energy();

  rig.run_to(3.1 / si::c0);
  const double z = beyond.impedance();
  const double reflected = rig.sample({-1.6, 0.07, 0.04}).E.y / ((z - 1) / (z + 1));
  const EH<double> through = rig.sample({1.6 * beyond.speed(), 0.07, 0.04});
  const double transmitted = through.E.y / (2 * z / (z + 1));
  fmt::print("reflected {:+.1e}, transmitted {:+.1e}\n", reflected - 1, transmitted - 1);
  EXPECT_NEAR(reflected, 1, 1e-3);
  EXPECT_NEAR(transmitted, 1, 1e-3);
  EXPECT_NEAR(through.E.y / through.H.z / (z * si::z0), 1, 1e-3);

  rig.run_to((3 + 3 / beyond.speed()) / si::c0);
  EXPECT_LT(rig.energy() / start_energy, 1e-7) << "the ends absorb in either medium";
}

TEST_P(Accuracy, PulseMeetsADielectricWithFresnelsAmplitudes) {
  expect_fresnel({4, 1}, Precision::float32, GetParam());
}

TEST_P(Accuracy, PulseMeetsAMagneticMediumWithFresnelsAmplitudes) {
  expect_fresnel({1.2, 3}, Precision::float64, GetParam());
}

}  // namespace
}  // namespace curlew::test
