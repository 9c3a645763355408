// Plane waves onto layered backgrounds.
#include <random>

#include "support/cross_sections.hpp"
#include "support/resumed.hpp"

namespace curlew::test {
namespace {

using std::numbers::pi;
using testing::HasSubstr;

using LayeredBackgrounds = OnEachBackend;
CURLEW_ON_EACH_BACKEND(LayeredBackgrounds);

/// Region 1 lies above z = 0, 2 is a film 0.4 m thick below that, and 3 lies under it. Region 4 is a cube on
/// the film, and surface 10 is a box around that which crosses all three.
Mesh layers(bool has_cube = true) {
  const std::vector<double> across{-1.1, -0.55, -0.2, 0.2, 0.55, 1.1};
  const auto is_on_the_box = [](const Point& at) {
    const double beyond =
        std::max({std::abs(at.x - 2.5) - 1.5, std::abs(at.y - 2.5) - 1.5, std::abs(at.z - 3) - 2});
    return beyond == 0 ? 10 : 0;
  };
  return drawn_line({{across, across, {-1.3, -0.8, -0.4, 0, 0.4, 0.8, 1.3}}}, is_on_the_box,
                    [=](const Point& at) {
                      const bool is_in_cube =
                          has_cube && is_within(at.x, 2, 3) && is_within(at.y, 2, 3) && is_within(at.z, 3, 4);
                      return is_in_cube ? 4 : at.z > 3 ? 1 : at.z > 2 ? 2 : 3;
                    });
}

std::string lit(const std::string& media, const std::string& wave, const std::string& monitors) {
  return fmt::format(R"(
    material = [{}]
    boundary = [{{ surfaces = ["xmin", "xmax", "ymin", "ymax", "zmin", "zmax"], type = "absorbing" }}]
    source = [{{ type = "plane_wave", surface = 10, {} }}]
    monitor = [{}])",
                     media, wave, monitors);
}

std::string wave_at(double theta, double phi, double turn, const std::string& rest = "band = [40e6, 100e6]") {
  const Point along{std::sin(theta) * std::cos(phi), std::sin(theta) * std::sin(phi), std::cos(theta)},
      te{-std::sin(phi), std::cos(phi), 0};
  const Point e = std::cos(turn) * te + std::sin(turn) * cross(te, along);
  return fmt::format("direction = [{}, {}, {}], polarization = [{}, {}, {}], {}", along.x, along.y, along.z,
                     e.x, e.y, e.z, rest);
}

// The scheme keeps a wave only if it solves Maxwell's equations, so a dark outside proves the incident field.
TEST_P(LayeredBackgrounds, OfRandomMediaLeakNothing) {
  std::mt19937 random(2);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the test is to be repeatable
  std::uniform_real_distribution<double> uniform;
  const std::array films{"permeability = 1.5", "conductivity = 0.01",
                         "poles = [{ type = 'drude', plasma_frequency = 2e8, damping = 5e7 }]"};
  Worst leak;
  for (int trial = 0; trial < 6; ++trial) {
    // Every other wave comes from below, and two of those are totally reflected.
    const double theta = trial % 2 == 0 ? pi - 0.25 * trial : 0.25 * trial;
    const std::string media = fmt::format(
        "{{ regions = 1 }}, {{ regions = 2, permittivity = {}, {} }}, {{ regions = 3, permittivity = 2.6 }}",
        1 + 2 * uniform(random), films[trial % 3]);
    const double phi = two_pi * uniform(random), turn = pi * uniform(random);
    const std::string wave = trial == 4 ? wave_at(theta, phi, turn, "frequency = 7e7, ellipticity = 0.6")
                                        : wave_at(theta, phi, turn);
    const Outcome run(
        layers(false),
        lit(media, wave,
            R"({ type = "probe", name = "in", position = [0.1, 0, -0.6] }, { type = "probe", name = "top", position = [0, 0, 0.3] },
        { type = "probe", name = "out", position = [0.7, 0.6, -0.2] })"),
        GetParam(), {"solver.end_time=2e-7"}, trial == 3 ? 3 : 1);
    const auto strongest = [&](const std::string& probe) {
      Columns table = run.table(probe);
      const auto late = [&](const char* column) {
        return largest_of(std::span(table[column]).subspan(trial == 4 ? table[column].size() * 4 / 5 : 0));
      };
      return std::hypot(late("Ex_V_per_m"), late("Ey_V_per_m"), late("Ez_V_per_m"));
    };
    const double inside = std::max(strongest("in"), strongest("top"));
    EXPECT_GT(inside, 0.2);
    leak.note(strongest("out") / inside);
  }
  EXPECT_LT(leak.shown_as("leak"), 5e-4);
}

constexpr const char* of_a_cube =
    R"({ type = "cross_sections", name = "areas", surface = 10, frequencies = [6e7, 9e7] })";

TEST_P(LayeredBackgrounds, ThatAreAllButAlikeGiveTheUniformCrossSections) {
  const auto areas_with = [&](double film) {
    const std::string media = fmt::format(
        "{{ regions = [1, 3] }}, {{ regions = 2, permittivity = {} }}, {{ regions = 4, permittivity = 4, "
        "conductivity = 0.002 }}",
        film);
    return Outcome(layers(),
                   lit(media, wave_at(2.5, 0.4, 0.7, "band = [40e6, 100e6], ellipticity = 0.3"), of_a_cube),
                   GetParam())
        .table("areas");
  };
  Columns uniform = areas_with(1), layered = areas_with(1.00001);
  for (const char* column : {"scattering_m2", "absorption_m2", "backscatter_m2"}) {
    for (const int row : {0, 1}) {
      EXPECT_NEAR(layered[column].at(row) / uniform[column].at(row), 1, 2e-3) << column;
    }
  }
}

TEST_P(LayeredBackgrounds, RadiateTheScatteredPowerIntoBothHalves) {
  if (!has_models()) GTEST_SKIP() << "the build found no Gmsh";
  const Outcome run(as_in_the_case, R"(
    model = { open = true, solid = [
      { name = "glass", box = { min = [-0.2, -0.2, -0.3], max = [0.2, 0.2, 0] }, endless = ["xmin", "xmax", "ymin", "ymax", "zmin"] },
      { name = "cube", box = { min = [-0.2, -0.2, 0], max = [0.2, 0.2, 0.4] } }] }
    material = [{ regions = "glass", permittivity = 2.25 }, { regions = "cube", permittivity = 5, conductivity = 0.002 }]
    source = [{ type = "plane_wave", direction = [0.4, 0, -0.9], polarization = [0.9, 1, 0.4], band = [6e7, 12e7] }]
    monitor = [{ type = "cross_sections", name = "areas", frequencies = [9e7] },
               { type = "far_field", name = "far", frequencies = [9e7], step = "2 deg" }])",
                    GetParam(), {"solver.accuracy=0.1"}, 2);
  EXPECT_LT(run.summary("/results/areas/power_balance"), 0.01)
      << "the wave loses what is scattered and absorbed";
  Columns far = run.table("far");
  double scattered = 0;
  for (std::size_t i = 0; i < far["rcs_m2"].size(); ++i) {
    scattered +=
        far["rcs_m2"][i] * std::sin(far["theta_deg"][i] * pi / 180) * std::pow(pi / 90, 2) / (4 * pi);
  }
  EXPECT_NEAR(scattered / run.table("areas")["scattering_m2"].at(0), 1, 0.01);
}

TEST_P(LayeredBackgrounds, OnAGroundLeakNothingOrAreRefused) {
  const std::vector<double> across{-1.1, -0.55, 0, 0.55, 1.1};
  const auto is_on_the_box = [](const Point& at) {
    return std::max({std::abs(at.x - 2) - 1, std::abs(at.y - 2) - 1, at.z - 2}) == 0 ? 10 : 0;
  };
  const Mesh mesh = drawn_line({{across, across, {-0.4, 0, 0.5, 1}}}, is_on_the_box,
                               [](const Point& at) { return at.z < 1 ? 2 : 1; });
  const std::string toml = lit("{ regions = 1 }, { regions = 2, permittivity = 3 }", wave_at(2.6, 0.4, 0.7),
                               R"({ type = "probe", name = "in", position = [0.1, 0.1, 0.3] },
                                  { type = "probe", name = "out", position = [0.8, 0.7, 0.3] })");
  const std::string grounded = "boundary[0].surfaces=['xmin', 'xmax', 'ymin', 'ymax', 'zmax']";
  const Outcome run(mesh, toml, GetParam(), {grounded, "solver.end_time=1e-7"});
  EXPECT_GT(largest_of(run.table("in")["Ey_V_per_m"]), 0.2);
  EXPECT_LT(largest_of(run.table("out")["Ey_V_per_m"]), 5e-4);

  EXPECT_THAT(
      refusal_of(mesh, toml,
                 {grounded, "solver.steps=1", "boundary[1]={surfaces='zmin', type='pec', symmetry=true}"}),
      HasSubstr("symmetry plane along the layers"));
  EXPECT_THAT(refusal_of(layers(false), toml, {grounded, "solver.steps=1", "material[1].regions=[2, 3]"}),
              HasSubstr("does not reach the wall"));
}

TEST_P(LayeredBackgrounds, TakeLocalStepsAndResume) {
  const std::string media =
      "{ regions = 1 }, { regions = [2, 3], permittivity = 2.25 }, { regions = 4, permittivity = 12 }";
  expect_to_resume_alike(layers(), lit(media, wave_at(2.7, 0, 1), of_a_cube), GetParam());
}

TEST(LayeredBackground, IsRefusedWhereItIsNoneOrLetsNoWaveIn) {
  const auto refusal = [](const std::string& lowest, const std::string& wave) {
    return refusal_of(
        layers(false),
        lit("{ regions = 1 }, { regions = 2 }, { regions = 3, " + lowest + " }", wave, "{ type = 'energy' }"),
        {"solver.steps=1"});
  };
  EXPECT_THAT(refusal("conductivity = 1e-3", wave_at(0.2, 0, 0)), HasSubstr("from a medium with loss"));
  EXPECT_THAT(refusal("permittivity = 2", wave_at(pi / 2, 0, 0)), HasSubstr("along the layers"));
  EXPECT_THAT(refusal("permittivity = [2, 2, 3]", wave_at(3, 0, 0)), HasSubstr("anisotropic layer"));
  EXPECT_THAT(refusal("permittivity = 2", wave_at(3, 0, 0, "waveform = 'sin(1e8 * t)'")),
              HasSubstr("takes no formula"));
}

}  // namespace
}  // namespace curlew::test
