// Monostatic sweeps, against the Mie series and against single plane waves.
#include <fmt/format.h>

#include "core/constants.hpp"
#include "monitors/radar/aspects.hpp"
#include "support/coupled_cases.hpp"
#include "support/drawn_grid.hpp"
#include "support/mie.hpp"
#include "support/open_cases.hpp"
#include "support/runs.hpp"
#include "support/same_results.hpp"
#include "support/worst.hpp"

namespace curlew::test {
namespace {

using testing::HasSubstr;

/// A cube (10) that is `side` cells long, with one cell to the TF/SF surface (11) and one more to the
/// outside. It lies far from the origin.
Mesh boxed_cube(int side) {
  const auto surface = [middle = 2 + side / 2.0, side](const Point& at) {
    const double outside =
        std::max({std::abs(at.x - middle), std::abs(at.y - middle), std::abs(at.z - middle)}) - side / 2.0;
    return outside == 0 ? 10 : outside == 1 ? 11 : 0;
  };
  return DrawnGrid{.cells = {side + 4, side + 4, side + 4}, .surface = surface, .move = [](const Point& at) {
                     return at + Point{7, -20, 1};
                   }}();
}

constexpr const char* cube_case = R"(
  solver.order = 1
  boundary = [{ surfaces = 10, type = "pec" },
              { surfaces = ["xmin", "xmax", "ymin", "ymax", "zmin", "zmax"], type = "absorbing" }]
  monitor = [{ type = "monostatic_rcs", name = "rcs", surface = 11, frequencies = ["25 MHz", "75 MHz"], theta = "75 deg", phi = { from = 0, to = "40 deg", count = 41 } }])";

TEST(GroupsOfWaves, GiveTheSweepOfOneRank) {
  const ScratchFolder folder;
  folder.write("model.msh", Model(boxed_cube(1)).text);
  folder.write("case.toml", std::string("mesh.file = 'model.msh'\n") + cube_case);
  for (const int ranks : {1, 3}) {
    const ProgramResult result =
        run_program(ranks,
                    {"run", "case.toml", "--out", std::to_string(ranks), "--set", "monitor[0].phi=[0, 0.3]",
                     "--set", fmt::format("solver.groups={}", ranks), "--set", "solver.backend=cpu"},
                    folder);
    ASSERT_EQ(result.status, 0) << result.messages;
  }
  expect_same_results(folder / "1", folder / "3");
}

/// Runs single waves at some values of φ, in whole degrees, and compares within 20 dB of the sweep's peak.
void expect_as_single_runs(int side, Backend backend, const std::vector<std::string>& overrides,
                           const std::vector<int>& angles) {
  const Outcome sweep(boxed_cube(side), cube_case, backend, overrides);
  Columns rcs = sweep.table("rcs");
  const std::size_t count = rcs["phi_deg"].size() / 2;
  EXPECT_LT(sweep.summary("/turns"), static_cast<double>(count) / 2);
  fmt::print("{} waves for {} angles\n", sweep.summary("/turns"), count);

  Worst error;
  int compared = 0;
  for (int number = 0; const int degrees : angles) {
    const int is_h = number++ % 2;
    const auto [outward, e] = monitors::Aspects{{75 * two_pi / 360}, {degrees * two_pi / 360}}.wave(is_h);
    std::vector<std::string> alone = overrides;
    alone.push_back(
        fmt::format("source=[{{type = 'plane_wave', surface = 11, direction = [{}, {}, {}], polarization = "
                    "[{}, {}, {}], band = [2.5e7, 7.5e7]}}]",
                    -outward.x, -outward.y, -outward.z, e.x, e.y, e.z));
    alone.emplace_back(
        "monitor=[{type = 'far_field', surface = 11, frequencies = [2.5e7, 7.5e7], step = '15 deg'}]");
    Columns far = Outcome(boxed_cube(side), cube_case, backend, alone).table("far_field");
    for (std::size_t i = 0, frequency = 0; i < far["phi_deg"].size(); ++i) {
      if (far["theta_deg"][i] != 75 || far["phi_deg"][i] != degrees) continue;
      const double peak = largest_of(std::span(rcs["rcs_hh_m2"]).subspan(frequency * count, count));
      const std::size_t row = frequency++ * count + degrees;
      const auto compare = [&](const char* column, const std::string& part) {
        const double exact =
            2 * two_pi * std::norm(Complex(far[part + "_real_V"][i], far[part + "_imag_V"][i]));
        if (exact < peak / 100) return;
        error.note(10 * std::log10(rcs[column][row] / exact));
        ++compared;
      };
      compare(is_h == 1 ? "rcs_hh_m2" : "rcs_hv_m2", "Ephi");
      if (is_h == 0) compare("rcs_vv_m2", "Etheta");
    }
  }
  EXPECT_GE(compared, angles.size());
  EXPECT_LT(error.shown_as("dB from single runs"), 0.1);
}

using Monostatic = OnEachBackend;
CURLEW_ON_EACH_BACKEND(Monostatic);
using LongMonostatic = WithModels<OnGpu>;

TEST_P(Monostatic, ACubesSweepEqualsSingleRuns) { expect_as_single_runs(1, GetParam(), {}, {15, 30}); }

TEST_F(LongMonostatic, ALargerCubesWholeCircleEqualsSingleRuns) {
  expect_as_single_runs(8, Backend::cuda,
                        {"solver.order=3", "monitor[0].phi={from = 0, to = '360 deg', count = 361}"},
                        {15, 30, 45, 75, 105, 165, 195, 240, 300, 345});
}

TEST_P(Monostatic, IsTheSameInABatchAndAfterAResume) {
  const std::vector<std::string> small{"solver.precision=double", "solver.steps=150",
                                       "monitor[0].phi.to='8 deg'"};
  std::vector<std::string> overrides = small;
  overrides.emplace_back("solver.batch=1");
  const Outcome single(boxed_cube(1), cube_case, GetParam(), overrides);
  ASSERT_GT(single.summary("/turns"), 4);

  const ScratchFolder folder;
  overrides.back() = "solver.batch=4";
  overrides.insert(
      overrides.end(),
      {fmt::format("mesh.file='{}'", folder.write("cube.msh", Model(boxed_cube(1)).text).string()),
       backend_override(GetParam()), "checkpoint.every_steps=100"});
  const RunRequest request{folder.write("case.toml", cube_case), folder / "out", overrides, true};
  run_on(1, request);
  expect_same_results(single.file(""), folder / "out", 1e-8);
  fs::remove(checkpoints_in(folder / "out").back());
  run_on(1, request);
  EXPECT_GT(number_in_summary(folder / "out", "resumed_from_step"), 150);
  expect_same_results(single.file(""), folder / "out", 1e-8);
}

/// A metal sphere of radius 1 m, at ka = `size` and at a third of that.
void expect_flat_sphere(const char* model, double size, Backend backend,
                        const std::vector<std::string>& overrides, double spread, double from_exact) {
  const Outcome run(model,
                    fmt::format(R"(
    material = [{{ regions = ["sphere", "air"] }}, {{ regions = "absorber", pml = true }}]
    boundary = [{{ surfaces = "skin", type = "pec" }}]
    monitor = [{{ type = "monostatic_rcs", name = "rcs", surface = "huygens", frequencies = [{}, {}], theta = "50 deg", phi = {{ from = 0, to = "10 deg", count = 21 }} }}])",
                                size / 3 * si::c0 / two_pi, size * si::c0 / two_pi),
                    backend, overrides);
  Columns rcs = run.table("rcs");
  const std::size_t count = rcs["phi_deg"].size() / 2;
  ASSERT_LT(run.summary("/turns"), static_cast<double>(count));
  Worst from_first, from_mie, crossed;
  for (std::size_t row = 0; row < 2 * count; ++row) {
    const double first = rcs["rcs_vv_m2"][row / count * count];
    const double exact =
        two_pi / 2 * MieSphere(row < count ? size / 3 : size, std::nullopt).bistatic(two_pi / 2, 0);
    for (const double area : {rcs["rcs_vv_m2"][row], rcs["rcs_hh_m2"][row]}) {
      from_first.note(10 * std::log10(area / first));
      from_mie.note(10 * std::log10(area / exact));
    }
    crossed.note(rcs["rcs_hv_m2"][row] / first);
  }
  EXPECT_LT(from_first.shown_as("dB between angles"), spread);
  EXPECT_LT(from_mie.shown_as("dB from the Mie series"), from_exact);
  EXPECT_LT(crossed.value(), 1e-3);
}

using MonostaticModels = WithModels<OnEachBackend>;
CURLEW_ON_EACH_BACKEND(MonostaticModels);

TEST_P(MonostaticModels, ASphereLooksAlikeFromAllSides) {
  expect_flat_sphere("coarse_sphere", 1, GetParam(), {"solver.order=1"}, 0.1, 1);
}

TEST_F(LongMonostatic, ASphereLooksAlikeFromAllSides) {
  expect_flat_sphere("sphere", 2.4, Backend::cuda,
                     {"monitor[0].theta={from = 0, to = '180 deg', count = 37}",
                      "monitor[0].phi={from = 0, to = '360 deg', count = 73}"},
                     0.1, 0.1);
}

TEST(MonostaticKeys, WhatCannotWorkIsRefused) {
  const auto refusal = [](const std::string& change) {
    return refusal_of(boxed_cube(1), cube_case, {change});
  };
  EXPECT_THAT(refusal("monitor[0].theta=90"), HasSubstr("radians"));
  EXPECT_THAT(refusal("monitor[0].theta=[]"), HasSubstr("empty"));
  EXPECT_THAT(refusal("monitor[0].phi.count=1"), HasSubstr("count"));
  EXPECT_THAT(refusal("monitor[0].phi.to=0"), HasSubstr("empty"));
  EXPECT_THAT(refusal("monitor[0].frequencies=5"), HasSubstr("list the frequencies"));
  EXPECT_THAT(refusal("monitor[0].theta={from = 0, to = 1, count = 1000000}"), HasSubstr("rows"));
  EXPECT_THAT(refusal("initial.E=[1, 0, 0]"), HasSubstr("nothing else may drive"));
}

}  // namespace
}  // namespace curlew::test
