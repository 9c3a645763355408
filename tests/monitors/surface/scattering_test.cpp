// Plane waves, cross-sections and radar patterns, against the Mie series.
#include <fmt/format.h>

#include "core/constants.hpp"
#include "signal/band_filter.hpp"
#include "support/mie.hpp"
#include "support/open_cases.hpp"
#include "support/worst.hpp"

namespace curlew::test {
namespace {

using std::numbers::pi;
using testing::Contains;
using testing::Each;
using testing::HasSubstr;

struct Sphere {
  double radius;  ///< 1 m or 1 µm
  double least_size, most_size;
  std::string medium;  ///< its keys; none for a metal
  std::function<Complex(double omega)> permittivity;

  double hertz(double size) const { return size * si::c0 / (two_pi * radius); }
  double outline() const { return pi * radius * radius; }

  MieSphere exact(double frequency) const {
    return {frequency / hertz(1),
            permittivity ? std::optional(permittivity(two_pi * frequency)) : std::nullopt};
  }

  /// Lit along z, with E along x. A quarter needs its plane of symmetry.
  std::string toml(bool is_quarter = false) const {
    return fmt::format(
        R"(length_unit = "{}"
        material = [{{ regions = "sphere" {} }}, {{ regions = "air" }}, {{ regions = "absorber", pml = true }}]
        boundary = [{} {}]
        source = [{{ type = "plane_wave", surface = "huygens", direction = [0, 0, 1], polarization = [1, 0, 0], band = [{}, {}] }}]
        monitor = [{{ type = "cross_sections", name = "areas", surface = "huygens", frequencies = 101 }},
                   {{ type = "far_field", name = "pattern", surface = "huygens", frequencies = [{}, {}] }}])",
        radius == 1 ? "m" : "um", medium, permittivity ? "" : R"({ surfaces = "skin", type = "pec" },)",
        is_quarter ? R"({ surfaces = "cut_y", type = "pmc" })" : "", hertz(least_size), hertz(most_size),
        hertz(std::lerp(least_size, most_size, 0.2)), hertz(most_size));
  }
};

Sphere glass(double most_size = 3) {
  return {1, 0.5, most_size, ", permittivity = 4", [](double /*omega*/) { return 4; }};
}

Sphere metal(double most_size = 3) { return {1, 0.5, most_size, "", {}}; }

/// Its index is 1.5 - 0.1 j where k a is 1.
Sphere lossy(double most_size = 3) {
  const double rate = 0.3 * si::c0;
  return {1, 0.5, most_size, fmt::format(", permittivity = 2.24, conductivity = {}", rate * si::eps0),
          [=](double omega) { return Complex(2.24, -rate / omega); }};
}

/// Twenty times a gold-like sphere of 50 nm, from 200 to 600 nm.
Sphere drude() {
  constexpr double plasma = 1.37e16 / 20, collisions = 1e14 / 20;
  return {1e-6, pi / 6, pi / 2,
          fmt::format(R"(, poles = [{{ type = "drude", plasma_frequency = {}, damping = {} }}])",
                      plasma / two_pi, collisions / two_pi),
          [=](double omega) { return 1.0 - plasma * plasma / (omega * Complex(omega, -collisions)); }};
}

/// Each as a share of itself; but absorption as one of the extinction, if there is little of it.
void expect_areas(const Outcome& run, const Sphere& sphere, double tolerance) {
  Columns areas = run.table("areas");
  ASSERT_EQ(areas["frequency_Hz"].size(), 101);
  Worst scattering, extinction, absorption, backscatter;
  for (std::size_t i = 0; i < 101; ++i) {
    const MieSphere exact = sphere.exact(areas["frequency_Hz"][i]);
    const auto share = [&](const char* column) { return areas[column][i] / sphere.outline(); };
    const double absorbed = exact.extinction() - exact.scattering();
    scattering.note(share("scattering_m2") / exact.scattering() - 1);
    extinction.note(share("extinction_m2") / exact.extinction() - 1);
    absorption.note((share("absorption_m2") - absorbed) / std::max(absorbed, exact.extinction() / 10));
    backscatter.note(share("backscatter_m2") / exact.bistatic(pi, 0) - 1);
  }
  EXPECT_LT(scattering.shown_as("scattering"), tolerance);
  EXPECT_LT(extinction.shown_as("extinction"), tolerance);
  EXPECT_LT(absorption.shown_as("absorption"), tolerance);
  EXPECT_LT(backscatter.shown_as("backscatter"), tolerance);
  EXPECT_LT(run.summary("/results/areas/power_balance"), 2 * tolerance);
}

/// In all directions, as a share of the peak.
void expect_patterns(const Outcome& run, const Sphere& sphere, double tolerance) {
  Columns pattern = run.table("pattern");
  ASSERT_GT(pattern["rcs_m2"].size(), 1000);
  std::map<double, std::pair<Worst, Worst>> errors_and_peaks;
  for (std::size_t i = 0; i < pattern["rcs_m2"].size(); ++i) {
    const double exact = sphere.exact(pattern["frequency_Hz"][i])
                             .bistatic(pattern["theta_deg"][i] * pi / 180, pattern["phi_deg"][i] * pi / 180);
    auto& [error, peak] = errors_and_peaks[pattern["frequency_Hz"][i]];
    error.note(pattern["rcs_m2"][i] / sphere.outline() - exact);
    peak.note(exact);
  }
  Worst worst;
  for (const auto& [frequency, own] : errors_and_peaks) worst.note(own.first.value() / own.second.value());
  EXPECT_LT(worst.shown_as("pattern"), tolerance);
}

TEST(MieSphere, MatchesPublishedValues) {
  // Bohren and Huffman's example: an index of 1.55, a radius of 0.525 and a wavelength of 0.6328.
  const MieSphere sphere(two_pi * 0.525 / 0.6328, 1.55 * 1.55);
  EXPECT_NEAR(sphere.scattering(), 3.10543, 1e-5);
  EXPECT_NEAR(sphere.extinction(), 3.10543, 1e-5);
  EXPECT_NEAR(sphere.bistatic(pi, 0), 2.92534, 1e-5);
  EXPECT_NEAR(MieSphere(1e-2, std::nullopt).bistatic(pi, 0), 9e-8, 1e-11);
}

using Scattering = WithModels<OnEachBackend>;
CURLEW_ON_EACH_BACKEND(Scattering);

TEST_P(Scattering, AQuarterOfALossySphereGivesTheWhole) {
  const Outcome run("coarse_quarter", lossy(1.5).toml(true), GetParam(), {"solver.order=2"});
  expect_areas(run, lossy(1.5), 0.03);
  expect_patterns(run, lossy(1.5), 0.02);
  EXPECT_THAT(content_of(run.file("pattern.pvd")), HasSubstr(".vtp"));
}

TEST_P(Scattering, AQuarterOfAMetalSphereGivesTheWhole) {
  const Outcome run("coarse_quarter", metal(1.5).toml(true), GetParam(), {"solver.order=2"});
  expect_areas(run, metal(1.5), 0.03);
  expect_patterns(run, metal(1.5), 0.02);
}

using LongScattering = WithModels<OnGpu>;

TEST_F(LongScattering, GlassFromAnyDirection) {
  const Outcome along_z("sphere", glass().toml(), Backend::cuda, {"solver.order=4"});
  EXPECT_THAT(along_z.warnings(), Each(HasSubstr(R"(interior surface "skin")")));
  expect_areas(along_z, glass(), 0.01);
  expect_patterns(along_z, glass(), 0.01);

  for (const char* ellipticity : {"0", "-1"}) {
    const Outcome slanted("sphere", glass().toml(), Backend::cuda,
                          {"solver.order=4", "source[0].direction=[1,-2,3]", "source[0].polarization=[1,2,1]",
                           std::string("source[0].ellipticity=") + ellipticity});
    expect_areas(slanted, glass(), 0.01);
  }
}

TEST_F(LongScattering, MetalAndLossySpheres) {
  for (const Sphere& sphere : {metal(), lossy()}) {
    const Outcome run("sphere", sphere.toml(), Backend::cuda, {"solver.order=4"});
    EXPECT_THAT(run.warnings(), Each(HasSubstr(R"(interior surface "skin")")));
    expect_areas(run, sphere, 0.01);
    expect_patterns(run, sphere, 0.01);
  }
}

TEST_F(LongScattering, DrudeSphere) {
  const Outcome run("quarter_sphere", drude().toml(true), Backend::cuda, {"solver.order=4"});
  expect_areas(run, drude(), 0.01);
  expect_patterns(run, drude(), 0.01);
}

/// The largest field outside the wave's surface, over that inside.
double leak(const Model& model, bool is_quarter, Backend backend, std::vector<std::string> overrides) {
  Sphere nothing = glass(is_quarter ? 1 : 3);
  nothing.medium = "";
  overrides.emplace_back(R"(monitor=[{type = "probe", name = "in", position = [0.3, 0.2, 0.1]},
    {type = "probe", name = "ahead", position = [0.4, 0.5, 1.9]}, {type = "probe", name = "behind", position = [1, 0.5, -1.7]},
    {type = "probe", name = "aside", position = [2, 1.8, 0.3]}])");
  const Outcome run(model, nothing.toml(is_quarter), backend, overrides);
  const auto peak = [&](const std::string& name) {
    Columns probe = run.table(name);
    Worst field;
    for (std::size_t i = 0; i < probe["time_s"].size(); ++i) {
      field.note(std::hypot(probe["Ex_V_per_m"][i], probe["Ey_V_per_m"][i], probe["Ez_V_per_m"][i]));
    }
    return field.shown_as("peak " + name);
  };
  return (peak("ahead") + peak("behind") + peak("aside")) / peak("in");
}

TEST_P(Scattering, NothingScattersNothing) {
  EXPECT_LT(decibels(leak("coarse_quarter", true, GetParam(), {"solver.order=2", "solver.end_time=2e-7"})),
            -60);
}

TEST_F(LongScattering, NothingScattersNothing) {
  const std::vector<std::string> slanted{"solver.order=4", "source[0].direction=[1,-2,3]",
                                         "source[0].polarization=[1,2,1]"};
  EXPECT_LT(decibels(leak("sphere", false, Backend::cuda, slanted)), -60);
}

using ScatteringInput = WithModels<testing::Test>;

TEST_F(ScatteringInput, ARunThatIsCutShortSaysSo) {
  const Outcome run("coarse_quarter", glass(2).toml(true), Backend::cpu,
                    {"solver.order=1", "solver.end_time=8e-9"});
  EXPECT_THAT(run.warnings(), Contains(HasSubstr(R"("areas" had not converged when the run ended)")));
  EXPECT_THAT(run.warnings(), Contains(HasSubstr("points per wavelength")));
  EXPECT_THAT(run.warnings(), Contains(HasSubstr("the power does not balance")));
  EXPECT_GT(run.summary("/results/areas/truncation_error"), 0.01);
}

TEST_F(ScatteringInput, WhatSpoilsTheResultIsPointedOut) {
  const auto warnings = [](std::vector<std::string> overrides) {
    overrides.insert(overrides.end(), {"solver.order=1", "solver.end_time=3e-8"});
    return Outcome("coarse_quarter", glass().toml(true), Backend::cpu, overrides).warnings();
  };
  EXPECT_THAT(warnings({"material[1].permittivity=1.77"}), Contains(HasSubstr("which has another medium")));
  EXPECT_THAT(warnings({}), testing::Not(Contains(HasSubstr("lies outside"))));
  EXPECT_THAT(
      warnings(
          {R"(source=[{type = "dipole", position = [1, 1, 2], direction = [1, 0, 0], band = [2e7, 1.5e8]}])",
           R"(monitor=[{type = "far_field", surface = "huygens", frequencies = 1}])"}),
      Contains(HasSubstr("a source or port near")));
}

TEST_F(ScatteringInput, TwoWavesPassTheOriginTogether) {
  const Outcome run("coarse_half", R"(
    solver = { order = 2, end_time = "130 ns" }
    material = [{ regions = ["sphere", "air"] }, { regions = "absorber", pml = true }]
    source = [{ type = "plane_wave", surface = "huygens", direction = [1, 0, 0], polarization = [0, 0, 1], band = [1e7, 6e7] },
              { type = "plane_wave", surface = "huygens", direction = [1, 1, 0], polarization = [0, 0, -1], band = [1e7, 6e7] }]
    monitor = [{ type = "probe", position = [0, 0, 0.2] }])",
                    Backend::cpu);
  Columns probe = run.table("probe");
  Worst electric, magnetic;
  for (const double field : probe["Ez_V_per_m"]) electric.note(field);
  for (const double field : probe["Hx_A_per_m"]) magnetic.note(si::z0 * field);
  EXPECT_LT(electric.shown_as("E"), 0.02);
  EXPECT_GT(magnetic.shown_as("Z0 H"), 0.5);
}

TEST_F(ScatteringInput, WhatCannotWorkIsRefused) {
  const auto refusal = [](const std::string& change) {
    return refusal_of("coarse_quarter", glass().toml(true), {change});
  };
  EXPECT_THAT(refusal("source[0].polarization=[1,0,1]"), HasSubstr("right angles"));
  EXPECT_THAT(refusal("source[0].polarization=[0,1,0]"), HasSubstr("that this wave does not fit"));
  EXPECT_THAT(refusal("source[0].surface=cut_y"), HasSubstr("where nothing passes"));
  EXPECT_THAT(refusal("source[0].surface=skin"), HasSubstr("two different media"));
  EXPECT_THAT(refusal("monitor[0].surface=skin"), HasSubstr("medium"));
  EXPECT_THAT(refusal("material[0].pml=true"), HasSubstr("this cannot be a PML"));
  EXPECT_THAT(refusal("material[2].pml=false"), HasSubstr("nothing in this model absorbs"));
}

}  // namespace
}  // namespace curlew::test
