// The integrators, and local time steps.
#include <fmt/format.h>

#include <random>

#include "core/text.hpp"
#include "dg/operator/integrator.hpp"
#include "mesh/read/load_mesh.hpp"
#include "mesh/topology/bend.hpp"
#include "support/guides.hpp"
#include "support/rig.hpp"
#include "support/worst.hpp"

namespace curlew::test {
namespace {

using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;

constexpr std::array all_integrators{IntegratorKind::lsrk54, IntegratorKind::linear54,
                                     IntegratorKind::linear144};

TEST(Integrators, MatchTheExponentialThroughTheFourthPower) {
  for (const IntegratorKind kind : all_integrators) {
    const Integrator::Polynomial& step = Integrator::of(kind).inputs.back();
    EXPECT_THAT(std::vector(step.begin(), step.begin() + 5),
                Pointwise(DoubleNear(1e-15), {1.0, 1.0, 1.0 / 2, 1.0 / 6, 1.0 / 24}));
  }
  EXPECT_THAT(Integrator::of(IntegratorKind::linear54).inputs.back(),
              Pointwise(DoubleNear(1e-15), Integrator::of(IntegratorKind::lsrk54).inputs.back()));
}

/// With a source, a pole, a conductor's wall and a layer.
Problem driven_problem(const std::string& stepping) {
  const TestBox box{.cells = {5, 1, 1}, .bounds = {{0, 0, 0}, {1, 0.5, 0.5}}, .region = [](const Point& at) {
                      return at.x > 0.8 ? 3 : at.x > 0.2 ? 2 : 1;
                    }};
  return problem_on(graded(box, 2), fmt::format(R"(
    solver.stepping = "{}"
    material = [{{ regions = 1 }}, {{ regions = 2, poles = [{{ type = "drude", plasma_frequency = 2e8, damping = 3e7 }}] }},
                {{ regions = 3, pml = true }}]
    boundary = [{{ surfaces = "ymin", type = "impedance", conductivity = 100 }}]
    source = [{{ type = "current", density = [0, '1 + z', 'y'], waveform = 'sin(1e9 * t)^8' }}])",
                                                stepping));
}

/// To 5 ns, with each step divided so often.
void run_in_short_steps(Rig& rig, int division) {
  const int steps = division * static_cast<int>(std::ceil(5e-9 / rig.time_step()));
  for (int step = 0; step < steps; ++step) rig.solver().step(step * 5e-9 / steps, 5e-9 / steps);
}

/// How much the fields change when the step is halved, for ever shorter steps.
double order_in_time(const Problem& problem, IntegratorKind integrator, Backend backend, int levels) {
  std::vector<std::vector<double>> ends;
  for (const int division : {2, 4, 8}) {
    Rig rig(problem, {2, Precision::float64, PipelineKind::fused, integrator}, backend);
    EXPECT_EQ(rig.solver().space().part.outline.level_count(), levels);
    run_in_short_steps(rig, division);
    ends.push_back(rig.all_values());
  }
  const double order =
      std::log2(relative_difference(ends[0], ends[1]) / relative_difference(ends[1], ends[2]));
  fmt::print("{} on {} levels: order {:.2f}\n", name_of(integrator, integrator_names), levels, order);
  return order;
}

using TimeSteps = OnEachBackend;
CURLEW_ON_EACH_BACKEND(TimeSteps);

TEST_P(TimeSteps, AreOfFourthOrder) {
  for (const IntegratorKind kind : all_integrators) {
    EXPECT_GT(order_in_time(driven_problem("global"), kind, GetParam(), 1), 3.8);
  }
  for (const IntegratorKind kind : {IntegratorKind::lsrk54, IntegratorKind::linear54}) {
    EXPECT_GT(order_in_time(driven_problem("local"), kind, GetParam(), 3), 3.8);
  }
}

TEST_P(TimeSteps, OfAllKindsGiveOneAnswer) {
  const auto fields = [](const std::string& stepping, const Scheme& scheme, Backend backend) {
    Rig rig(driven_problem(stepping), scheme, backend);
    run_in_short_steps(rig, 2);
    return rig.all_values();
  };
  const std::vector<double> plain =
      fields("global", {3, Precision::float64, PipelineKind::fused}, Backend::cpu);
  for (const Precision precision : {Precision::float32, Precision::float64}) {
    for (const PipelineKind pipeline : {PipelineKind::fused, PipelineKind::split}) {
      for (const IntegratorKind kind : all_integrators) {
        const Scheme scheme{3, precision, pipeline, kind};
        EXPECT_LT(relative_difference(plain, fields("global", scheme, GetParam())), 1e-5);
        if (kind == IntegratorKind::linear144) continue;
        EXPECT_LT(relative_difference(plain, fields("local", scheme, GetParam())), 1e-5);
      }
    }
  }
}

TEST_P(TimeSteps, OfFourteenStagesAtMostDoubleTheError) {
  for (const int order : {2, 3, 4}) {
    const auto error = [&](IntegratorKind kind) {
      Rig rig({TestBox{.cells = {3, 3, 3}}}, {order, Precision::float32, PipelineKind::fused, kind},
              GetParam());
      rig.start_from(cube_mode);
      rig.run_to(2e-8);
      return rig.error_from(cube_mode);
    };
    const double ratio = error(IntegratorKind::linear144) / error(IntegratorKind::lsrk54);
    fmt::print("order {}: {:.3f} times the error\n", order, ratio);
    EXPECT_LT(ratio, 2);
  }
}

/// The highest energy over the first, from noise.
double highest_energy(Rig& rig, int steps) {
  rig.start_from_noise();
  const double start = rig.energy();
  Worst highest;
  for (int step = 0; step < steps; step += step < 100 ? 1 : 20) {
    rig.take_steps(step < 100 ? 1 : 20);
    highest.note(rig.energy() / start);
  }
  return highest.shown_as("highest energy");
}

TEST_P(TimeSteps, ThatAreLocalNeverRaiseTheEnergy) {
  Problem layered = driven_problem("local");
  layered.sources.clear();
  Problem contrasted = mixed_problem({4, 1, 1});
  contrasted = {graded(contrasted.mesh, 2),
                {material_in(1, {}), material_in(2, {12, 1}), material_in(3, {1.5, 7})},
                {},
                {},
                Stepping::local};
  for (const Problem& problem : {layered, contrasted}) {
    Rig rig(problem, {2, Precision::float64, PipelineKind::fused, IntegratorKind::linear54}, GetParam());
    EXPECT_GE(rig.solver().space().part.outline.level_count(), 3);
    EXPECT_LT(highest_energy(rig, 10'000), 1);
  }
}

TEST(LocalSteps, AreStableOnRandomMeshes) {
  for (unsigned seed = 0; seed < 24; ++seed) {
    std::mt19937 random(seed);
    const auto between = [&](double least, double most) {
      return std::uniform_real_distribution(least, most)(random);
    };
    const int order = 1 + static_cast<int>(seed % 6);
    const int across = order <= 2 ? 3 : order <= 4 ? 2 : 1;
    const TestBox box{.cells = {5, across, across},
                      .bounds = {{0, 0, 0}, {1, between(0.5, 2), between(0.5, 2)}},
                      .seed = seed,
                      .region = [](const Point& at) { return at.x + at.y < 0.9 ? 1 : 2; }};
    const Problem problem{graded(box, between(1.5, 2.5)),
                          {material_in(1, {}), material_in(2, {between(1, 30), between(1, 3)})},
                          {walls_on({"xmin", "zmax"}, std::array{"pec", "pmc", "absorbing"}.at(seed % 3))},
                          {},
                          Stepping::local};
    SCOPED_TRACE(fmt::format("seed {}", seed));
    Rig rig(problem, {order, Precision::float32, PipelineKind::fused, IntegratorKind::linear54},
            Backend::cpu);
    EXPECT_GT(rig.solver().space().part.outline.level_count(), 1);
    EXPECT_LT(highest_energy(rig, 200), 1);
  }
}

using GradedModel = WithModels<testing::Test>;

// Here thousands of elements are near their limit, and most of them border on another level.
TEST_F(GradedModel, LeavesLocalStepsAMarginOfStability) {
  const auto mesh = [] {
    Log log;
    return load_mesh({MeshFile{model_file("graded_core")}}, log);
  };
  Rig rig({.mesh = mesh, .stepping = Stepping::local},
          {2, Precision::float32, PipelineKind::fused, IntegratorKind::linear54}, Backend::cpu);
  EXPECT_GT(rig.solver().space().part.outline.level_count(), 2);
  rig.start_from_noise();
  const double first = rig.energy();
  for (int step = 0; step < 100; ++step) rig.solver().step(0, 1.1 * rig.time_step());
  EXPECT_LT(rig.energy(), first);
}

TEST_P(TimeSteps, ThatAreLocalServePorts) {
  // The first lead's cells thin out towards its port.
  const Mesh mesh = bent(guide(wr90_width, wr90_height, {5, 10, 5}, {3, 1, 12}), 1, [](const Point& at) {
    return Point{at.x, at.y, at.z < 5 ? at.z * at.z / 5 : at.z};
  });
  const Outcome run(mesh, plug_case, GetParam(), {"solver.stepping=local"});
  EXPECT_GT(run.summary("/time_levels"), 1);
  EXPECT_LT(plug_error(run.network("plug.s2p"), 2.25), 5e-3);
}

TEST(LocalSteps, AreChosenWhereTheyPayAndRefusedWhereTheyCannotServe) {
  const TestBox box{.cells = {8, 3, 3}};
  const Mesh steep = graded(box, 3)();
  const std::string particles =
      R"(particles=[{species = "e-", position = [0.5, 0.5, 0.5], direction = [1, 0, 0], kinetic_energy = 1}])";
  const auto levels = [](const Mesh& mesh, const std::vector<std::string>& overrides) {
    return Outcome(mesh, "solver.steps = 1", Backend::cpu, overrides).summary("/time_levels");
  };
  EXPECT_EQ(levels(box(), {}), 1);
  EXPECT_GT(levels(steep, {}), 2);
  EXPECT_EQ(levels(steep, {"solver.stepping=global"}), 1);
  EXPECT_EQ(levels(steep, {particles}), levels(steep, {}));
  EXPECT_EQ(levels(steep, {R"(monitor=[{type = "energy", every = 1e-15}])"}), levels(steep, {}));
  const std::string switched =
      R"(source=[{type = "current", density = [1, 0, 0], waveform = "t < 1e-13 ? 1 : 0"}])";
  EXPECT_EQ(levels(steep, {switched}), 1);
  EXPECT_THAT(content_of(Outcome(steep, "solver.steps = 1", Backend::cpu, {switched}).file("summary.json")),
              HasSubstr("lsrk54"));
  EXPECT_THAT(refusal_of(steep, "solver = {steps = 1, stepping = 'local'}", {switched}),
              HasSubstr("formula jumps"));
  EXPECT_THAT(refusal_of(steep, "solver = {steps = 1, stepping = 'local', integrator = 'linear144'}"),
              HasSubstr("five stages"));
}

TEST(LocalSteps, FollowAFastFormula) {
  const Mesh steep = graded(TestBox{.cells = {8, 2, 2}}, 3)();
  for (const char* waveform : {"exp(-((t - 1.03e-10) / 3e-12)^2)", "min(1, max(0, (t - 1.03e-10) * 1e12))"}) {
    const auto field = [&](const std::string& stepping) {
      return Outcome(steep,
                     fmt::format(R"(solver = {{order = 2, end_time = 3e-10, stepping = "{}"}}
          source = [{{type = "current", density = [1, 0, 0], waveform = "{}"}}]
          monitor = [{{type = "probe", position = [0.7, 0.45, 0.4]}}])",
                                 stepping, waveform),
                     Backend::cpu)
          .table("probe")["Ex_V_per_m"]
          .back();
    };
    EXPECT_NEAR(field("auto") / field("global"), 1, 1e-3) << waveform;
  }
}

}  // namespace
}  // namespace curlew::test
