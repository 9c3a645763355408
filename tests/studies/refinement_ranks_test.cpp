// Runs that have an accuracy, and the errors that all runs estimate.
#include <fmt/format.h>

#include <random>

#include "core/constants.hpp"
#include "results/summary_file.hpp"
#include "support/mie.hpp"
#include "support/open_cases.hpp"
#include "support/runs.hpp"
#include "support/same_results.hpp"
#include "support/worst.hpp"

namespace curlew::test {
namespace {

using std::numbers::pi;
using testing::HasSubstr;

using Refinement = WithModels<OnEachBackend>;
CURLEW_ON_EACH_BACKEND(Refinement);
using LongRefinement = WithModels<OnGpu>;

constexpr const char* ringing = R"(
  source = [{ type = "dipole", position = [0.3, 0.5, -0.4], direction = [1, 2, 3], band = [70e6, 100e6] }]
  monitor = [{ type = "resonances", name = "modes" }]
)";
/// Fichera's corner, whose eigenvalue is from M. Dauge's benchmarks.
const std::string corner = ringing + std::string(R"(
  boundary = [{ surfaces = "metal", type = "pec" }]
  model.solid = [{ name = "cell", box = { min = [-1, -1, -1], max = [1, 1, 1] } },
                 { name = "metal", box = { min = [-1, -1, -1], max = [0, 0, 0] } }])");
const double corner_hertz = si::c0 * std::sqrt(3.21987401) / two_pi;

double error_of(const Outcome& run, double hertz) {
  const double error = 4 * std::abs(run.table("modes")["frequency_Hz"].at(0) / hertz - 1);
  fmt::print("the error is {:.2e}, and its estimate {:.2e}\n", error,
             run.summary("/results/modes/estimated_error"));
  return error;
}

TEST_P(Refinement, MeetsTheAccuracyAtASharpCorner) {
  const Outcome run(as_in_the_case, corner, GetParam(), {"solver.accuracy=4e-3"}, 2);
  EXPECT_THAT(run.warnings(), testing::IsEmpty());
  EXPECT_LT(error_of(run, corner_hertz), 4e-3);
  EXPECT_LT(run.summary("/results/modes/estimated_error"), 4e-3);
  EXPECT_DOUBLE_EQ(run.table("modes")["estimated_error"].at(0),
                   run.summary("/results/modes/estimated_error"));
  EXPECT_GT(run.summary("/refinement/0/estimated_error"), run.summary("/refinement/1/estimated_error"));
  EXPECT_THAT(content_of(run.file("report.html")),
              testing::AllOf(HasSubstr(">Refinement<"), HasSubstr(">Model<")));
}

TEST_P(Refinement, RaisesTheOrderOfAFixedMesh) {
  const Outcome run(
      as_in_the_case,
      ringing + std::string("mesh.box = { min = [-1, -1, -1], max = [1.5, 1.4, 0], cells = [2, 2, 1] }"),
      GetParam(), {"solver.order=2", "solver.accuracy=1e-4"});
  EXPECT_GT(run.summary("/order"), 2);
  EXPECT_EQ(run.summary("/tetrahedra"), 24);
  EXPECT_LT(error_of(run, si::c0 / 2 * std::hypot(1 / 2.5, 1 / 2.4)), 1e-4);
}

TEST_P(Refinement, MeshesAGeoModelAgainWithItsParameters) {
  const ScratchFolder folder;
  const fs::path model = folder.write("pillbox.geo", R"(SetFactory("OpenCASCADE");
    DefineConstant[radius = 5];
    Cylinder(1) = {0, 0, -1, 0, 0, 1.2, radius};
    MeshSize{:} = 1.2;
  )");
  const Outcome run(
      as_in_the_case,
      ringing + fmt::format("mesh = {{ file = '{}', parameters = {{ radius = 1.3 }} }}", model.string()),
      GetParam(), {"solver.order=2", "solver.accuracy=1e-4"});
  EXPECT_GT(run.summary("/tetrahedra"), run.summary("/refinement/0/tetrahedra"));
  EXPECT_LT(error_of(run, si::c0 * 2.404825558 / (two_pi * 1.3)), 1e-4);
}

TEST_P(Refinement, EndsAtTheMemoryLimitWithItsBestResult) {
  const Outcome run(as_in_the_case, corner, GetParam(),
                    {"solver.accuracy=1e-4", "solver.memory_limit_GB=1e-4"});
  EXPECT_EQ(read_summary(run.file(""))["status"], "unconverged");
  EXPECT_THAT(read_summary(run.file(""))["warnings"].dump(), HasSubstr("the best so far"));
  EXPECT_LT(error_of(run, corner_hertz), 3 * run.summary("/results/modes/estimated_error"));
}

TEST_P(Refinement, GoesOnFromAStopOnOtherRanks) {
  const ScratchFolder folder;
  const fs::path file = folder.write(
      "case.toml", corner + "\nsolver = { accuracy = 0.015, precision = 'double', stepping = 'global' }");
  const std::string backend = backend_override(GetParam());
  run_on(1, {file, folder / "whole", {backend}});
  ASSERT_GT(read_summary(folder / "whole")["refinement"].size(), 1);

  run_on(2, {file, folder / "out", {backend, "checkpoint.wall_time_limit=1e-9"}});
  EXPECT_EQ(read_summary(folder / "out")["status"], "stopped");
  run_on(3, {file, folder / "out", {backend}, true});
  if (Communicator::world().is_root()) {
    expect_same_results(folder / "whole", folder / "out", 1e-5, {"fit_error_Hz"});
  }
  EXPECT_FALSE(fs::exists(folder / "out/checkpoints"));
}

TEST_P(Refinement, EstimatesBoundTheErrorsOfRandomBoxesWithoutAnyRefinement) {
  std::mt19937 random(11);
  std::uniform_real_distribution<double> side(2.2, 2.8);
  for (const int order : {1, 2, 2, 3, 3, 4}) {
    const double a = side(random), b = side(random);
    const Outcome run(
        as_in_the_case,
        ringing + fmt::format("mesh.box = {{ min = [-1, -1, -1], max = [{}, {}, 0], cells = [{}, 3, 1] }}",
                              a - 1, b - 1, 2 + random() % 3),
        GetParam(), {fmt::format("solver.order={}", order)}, order);
    const double error = error_of(run, si::c0 / 2 * std::hypot(1 / a, 1 / b)),
                 estimate = run.summary("/results/modes/estimated_error");
    EXPECT_LT(error, 3 * estimate);
    EXPECT_LT(estimate, 0.3 * std::pow(0.06, order - 1));
  }
}

TEST_P(Refinement, AMirroredHalfGivesTheWholeModelsPort) {
  const std::string whole = R"(
    length_unit = "mm"
    solver.order = 3
    model.solid = [{ name = "air", box = { min = [-4, 0, 0], max = [4, 2, 8] } }]
    material = [{ regions = "air", conductivity = 0.1 }]
    boundary = [{ surfaces = "xmin", type = "pmc" }, { surfaces = "xmax", type = "pmc" }]
    port = [{ type = "lumped", surface = "zmin" }]
    monitor = [{ type = "s_parameters", name = "s", band = [2e9, 6e9], frequencies = 5 }])";
  const Network full = Outcome(as_in_the_case, whole, GetParam()).network("s.s1p");
  const Network half =
      Outcome(as_in_the_case, whole, GetParam(), {"model.sides.xmin=0", "boundary[0].symmetry=true"}, 2)
          .network("s.s1p");
  Worst difference;
  for (std::size_t i = 0; i < full.hertz.size(); ++i) difference.note(std::abs(full.s11[i] - half.s11.at(i)));
  EXPECT_LT(difference.shown_as("S11"), 2e-3);
}

TEST_P(Refinement, ADipoleOnTwoMirrorsRadiatesAsTheWholeOne) {
  const Outcome run(as_in_the_case, R"(
    model = { open = true, sides = { xmin = 0, ymin = 0 } }
    boundary = [{ surfaces = ["xmin", "ymin"], type = "pmc", symmetry = true }]
    source = [{ type = "dipole", position = [0, 0, 0], direction = [0, 0, 1], band = [2e8, 3e8] }]
    monitor = [{ type = "far_field", name = "far", frequencies = [3e8] }])",
                    GetParam(), {}, 2);
  EXPECT_THAT(run.warnings(), testing::IsEmpty());
  EXPECT_NEAR(
      run.summary("/results/far/radiated_W/0") / (si::z0 * std::pow(two_pi * 3e8 / si::c0, 2) / (12 * pi)), 1,
      0.02);
}

TEST_F(LongRefinement, SpheresMatchMiesSeriesAtEachAccuracy) {
  for (const double accuracy : {0.02, 0.002}) {
    for (const std::optional<Complex> permittivity : {std::optional<Complex>(2.25), {}}) {
      Columns areas = Outcome(as_in_the_case, R"(
        model = { open = true, solid = [{ name = "ball", sphere = { radius = 1 } }] }
        source = [{ type = "plane_wave", direction = [0, 0, 1], polarization = [1, 0, 0], band = [25e6, 120e6] }]
        monitor = [{ type = "cross_sections", name = "areas", frequencies = 20 }])",
                              Backend::cuda,
                              {fmt::format("solver.accuracy={}", accuracy),
                               permittivity ? "material=[{regions = 'ball', permittivity = 2.25}]"
                                            : "boundary=[{surfaces = 'ball', type = 'pec'}]"})
                          .table("areas");
      Worst error, peak;
      for (std::size_t i = 0; i < areas["frequency_Hz"].size(); ++i) {
        const double exact =
            std::sqrt(pi * MieSphere(two_pi * areas["frequency_Hz"][i] / si::c0, permittivity).scattering());
        error.note(std::sqrt(areas["scattering_m2"][i]) - exact);
        peak.note(exact);
      }
      EXPECT_LT(error.shown_as("the root of the area") / peak.value(), accuracy);
    }
  }
}

}  // namespace
}  // namespace curlew::test
