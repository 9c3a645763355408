// A cavity, a gold particle and a patch antenna, each from its example's case.
#include "em/materials/medium_table.hpp"
#include "signal/band_filter.hpp"
#include "simulation/case.hpp"
#include "support/jobs.hpp"
#include "support/mie.hpp"
#include "support/open_cases.hpp"
#include "support/worst.hpp"

namespace curlew::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using Overrides = std::vector<std::string>;

using Jobs = WithModels<OnEachBackend>;
CURLEW_ON_EACH_BACKEND(Jobs);
using LongJobs = WithModels<OnGpu>;

TEST_F(LongJobs, APillboxInBothPrecisions) {
  for (const char* precision : {"solver.precision=single", "solver.precision=double"}) {
    const Outcome run("cavity", meshed_example("cavity.toml"), Backend::cuda, {precision});
    EXPECT_THAT(run.warnings(), IsEmpty());
    expect_pillbox_mode(run.table("modes"));
  }
}

/// In a background of this permittivity. The series is that of the medium as it was fitted.
void expect_gold(const Model& model, const fs::path& table, double background, Backend backend,
                 Overrides overrides, double tolerance) {
  overrides.insert(overrides.end(), {fmt::format("material[0].file='{}'", table.string()),
                                     fmt::format("material[1].permittivity={}", background),
                                     fmt::format("material[2].permittivity={}", background)});
  const std::string text = meshed_example("gold_sphere.toml");
  const PoleFit fit = parse_case(text, "case.toml", overrides).em.material_fits.fits().at(0).second;
  const Outcome run(model, text, backend, overrides);
  EXPECT_EQ(run.summary("/fitted_materials/0/largest_error"), fit.largest_error);

  Columns areas = run.table("cross_sections");
  ASSERT_EQ(areas["frequency_Hz"].size(), 46);
  constexpr double radius = 100e-9, outline = std::numbers::pi * radius * radius;
  Worst extinction, absorption, of_the_table;
  for (std::size_t i = 0; i < 46; ++i) {
    const double hertz = areas["frequency_Hz"][i];
    const MieSphere exact(two_pi * hertz * std::sqrt(background) * radius / si::c0, fit(hertz) / background);
    extinction.note(areas["extinction_m2"][i] / outline / exact.extinction() - 1);
    absorption.note(areas["absorption_m2"][i] / outline / (exact.extinction() - exact.scattering()) - 1);
  }
  for (const PermittivitySample& row : MediumTable(table, {}).samples_over(fit.band)) {
    const auto series = [&](Complex gold) {
      return MieSphere(two_pi * row.hertz * std::sqrt(background) * radius / si::c0, gold / background)
          .extinction();
    };
    if (row.weight == 1) of_the_table.note(series(fit(row.hertz)) / series(row.value) - 1);
  }
  EXPECT_LT(extinction.shown_as("extinction"), tolerance);
  EXPECT_LT(of_the_table.shown_as("the fit's extinction against the table's"), 0.03 - tolerance);
  EXPECT_LT(absorption.shown_as("absorption"), tolerance);
}

fs::path own_gold() { return source_folder() / "examples/gold_sphere_nk.csv"; }

TEST_P(Jobs, ACoarseGoldSphereInWater) {
  expect_gold("coarse_gold", own_gold(), 1.77, GetParam(), {"solver.order=2"}, 0.015);
}

TEST_F(LongJobs, AGoldSphereInVacuumAndInWater) {
  for (const double background : {1.0, 1.77}) {
    expect_gold("gold", own_gold(), background, Backend::cuda, {}, 0.01);
    if (const auto data = public_data()) {
      expect_gold("gold", *data / "media/Au_Johnson.yml", background, Backend::cuda, {}, 0.01);
    }
  }
}

/// The frequency at which S11 is least.
double dip_of(const Network& network) {
  const auto least = std::min_element(network.s11.begin(), network.s11.end(),
                                      [](Complex a, Complex b) { return std::abs(a) < std::abs(b); });
  const double hertz = network.hertz.at(least - network.s11.begin());
  fmt::print("S11 is {:.1f} dB at {:.4g} Hz\n", decibels(std::abs(*least)), hertz);
  return hertz;
}

const Overrides on_fr4{"material[0].permittivity=4.4", "material[0].loss_tangent=0.02",
                       "monitor[0].band=[4e9, 7e9]", "monitor[0].frequencies=31",
                       "monitor[1].frequencies=[5.4e9]"};

/// As a share of the accepted power.
double missing_power_of(const Outcome& run) {
  const auto result = [&](const char* key) {
    return run.summary(fmt::format("/results/far_field/{}/0", key));
  };
  const double accepted = result("accepted_W");
  const double radiated = result("radiated_W") / accepted, board = result("medium_loss_W") / accepted,
               copper = result("wall_loss_W") / accepted;
  fmt::print("radiated {:.4f}, dielectric {:.4f}, copper {:.4f}\n", radiated, board, copper);
  EXPECT_THAT((std::array{radiated, board, 10 * copper}), testing::Each(testing::Gt(0.05)));
  EXPECT_NEAR(result("radiation_efficiency"), radiated, 1e-9);
  EXPECT_NEAR(result("gain") / result("directivity"), radiated, 1e-9);
  return 1 - radiated - board - copper;
}

TEST_P(Jobs, ACoarsePatchOnFr4SaysHowMuchPowerTheSchemeDamps) {
  Overrides overrides = on_fr4;
  overrides.emplace_back("solver.order=1");
  const Outcome run("coarse_patch", meshed_example("patch.toml"), GetParam(), overrides);
  EXPECT_NEAR(missing_power_of(run), 0, 0.01);
  const double damped = run.summary("/results/far_field/numerical_loss");
  EXPECT_THAT(damped, testing::AllOf(testing::Gt(0.1), testing::Lt(0.55)));
  EXPECT_THAT(run.warnings(),
              Contains(HasSubstr(fmt::format("the scheme damps up to {:.3g}%", 100 * damped))));
}

TEST_F(LongJobs, SheensPatchDipsWhereItWasMeasuredTo) {
  const Outcome run("patch", meshed_example("patch.toml"), Backend::cuda);
  EXPECT_THAT(run.warnings(), IsEmpty());
  EXPECT_NEAR(dip_of(run.network("patch.s1p")) / 7.5e9, 1, 0.02);
}

TEST_F(LongJobs, APatchOnFr4AccountsForItsPower) {
  EXPECT_NEAR(missing_power_of(Outcome("patch", meshed_example("patch.toml"), Backend::cuda, on_fr4)), 0,
              0.02);
}

using Patch = WithModels<testing::Test>;

TEST_F(Patch, ThatNothingNamesIsPointedOutBeforeItsPortFails) {
  const ScratchFolder folder;
  const ProgramResult result =
      run_program(1,
                  {"check", source_folder() / "meshes/patch.toml", "--set", "solver.order=1", "--set",
                   "boundary[0].surfaces=ground", "--set",
                   fmt::format("mesh.file='{}'", model_file("coarse_patch").string())},
                  folder);
  EXPECT_THAT(result.messages, HasSubstr(R"(no boundary or port is on the interior surface "patch")"));
}

}  // namespace
}  // namespace curlew::test
