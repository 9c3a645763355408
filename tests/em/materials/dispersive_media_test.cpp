// Fits whose loss spans decades, the energy that poles hold, and such media in a PML.
#include <fmt/format.h>

#include <random>

#include "core/constants.hpp"
#include "dg/space/material.hpp"
#include "em/materials/pole_energy_form.hpp"
#include "signal/band_filter.hpp"
#include "signal/modified_lorentz.hpp"
#include "support/open_cases.hpp"
#include "support/worst.hpp"

namespace curlew::test {
namespace {

using testing::HasSubstr;

/// An absorption edge, below which the loss falls by this many decades from 1000 nm to 400 nm.
struct Semiconductor {
  double strength = 11, peak_loss = 0.6, decades = 2.5;
  static constexpr Band band{si::c0 / 1000e-9, si::c0 / 400e-9};

  Complex operator()(double hertz) const {
    const double from_top = (band.high - hertz) / (band.high - band.low);
    return {1 + strength / (1 - std::pow(hertz / 1.05e15, 2)),
            -peak_loss * std::pow(10, -decades * from_top)};
  }

  std::vector<PermittivitySample> samples() const {
    std::vector<PermittivitySample> all(61);
    for (int i = 0; PermittivitySample & sample : all) {
      sample.hertz = std::lerp(band.low, band.high, i++ / 60.0);
      sample.value = (*this)(sample.hertz);
    }
    return all;
  }
};

std::string table_of(const std::vector<PermittivitySample>& samples) {
  std::string text = "frequency_Hz,eps_real,eps_imag\n";
  for (const auto& row : samples) {
    text += fmt::format("{},{},{}\n", row.hertz, row.value.real(), -row.value.imag());
  }
  return text;
}

TEST(PoleFit, FollowsALossThatSpansDecadesAndStaysPassive) {
  std::mt19937 random(3);
  std::uniform_real_distribution<double> share;
  for (int trial = 0; trial < 8; ++trial) {
    const Semiconductor medium{4 + 10 * share(random), 0.2 + share(random), 1.5 + 1.2 * share(random)};
    const PoleFit fit = fit_poles(medium.samples(), Semiconductor::band);
    Material material{fit.permittivity};
    for (const FittedPole& pole : fit.poles) material.poles.push_back(pole.pole());
    Worst loss;
    for (int i = 0; i <= 500; ++i) {  // mostly between the rows
      const double hertz = std::lerp(Semiconductor::band.low, Semiconductor::band.high, i / 500.0);
      loss.note(material.susceptibility(hertz).imag() / medium(hertz).imag() - 1);
    }
    EXPECT_LT(loss.value(), 0.06);
    EXPECT_NEAR(fit.loss_error, loss.value(), 0.01);
    EXPECT_LT(fit.largest_error, 0.02);
    for (int i = 0; i < 20'000; ++i) {
      ASSERT_LE(material.susceptibility(1e11 * std::pow(1e7, i / 2e4)).imag(), 1e-12);
    }
  }
}

TEST(PoleFit, FollowsAClearMediumCloselyEnoughForItsPhase) {
  std::mt19937 random(11);
  std::uniform_real_distribution<double> share;
  for (int trial = 0; trial < 10; ++trial) {
    const double strength = 1 + 3 * share(random), ultraviolet = 1.5e15 + 3e15 * share(random),
                 infrared = 5e13 * share(random);
    std::vector<PermittivitySample> samples = Semiconductor{}.samples();
    for (PermittivitySample& row : samples) {
      row.value = 1 + strength / (1 - std::pow(row.hertz / ultraviolet, 2)) +
                  1 / (1 - std::pow(row.hertz / infrared, 2));
    }
    const PoleFit fit = fit_poles(samples, Semiconductor::band);
    Worst worst;
    for (const PermittivitySample& row : samples) worst.note(std::abs(fit(row.hertz) / row.value - 1.0));
    EXPECT_LT(worst.value(), 5e-4);
    EXPECT_LE(fit.poles.size(), 3);
  }
}

TEST(PoleFit, HoldsALossTangentOverManyDecades) {
  for (const double low : {3e7, 1e6, 1e3}) {
    const PoleFit fit = fit_loss_tangent(4.4, 0.02, {low, 1e10});
    Worst worst;
    for (int i = 0; i <= 200; ++i) {
      worst.note(std::tan(-std::arg(fit(low * std::pow(1e10 / low, i / 200.0)))) / 0.02 - 1);
    }
    EXPECT_LT(worst.value(), 0.03) << low;
  }
}

/// A slab of 300 nm between two lengths of vacuum, in a TEM line.
constexpr const char* slab = R"(
    length_unit = "nm"
    boundary = [{ surfaces = ["xmin", "xmax"], type = "pmc" }]
    port = [{ type = "waveguide", surface = "zmin" }, { type = "waveguide", surface = "zmax" }]
    monitor = [{ type = "s_parameters", name = "s", band = ["400 nm", "1000 nm"], frequencies = ["700 nm", "850 nm", "1000 nm"] }])";

std::string filled_with(const fs::path& table) {
  return fmt::format("material=[{{regions = [1, 3]}}, {{regions = 2, file = '{}'}}]", table.string());
}

TEST(PoleFit, ThatMissesTheLossIsRefusedWithThePlace) {
  std::vector<PermittivitySample> noisy = Semiconductor{}.samples();
  for (int i = 0; PermittivitySample & row : noisy) {
    row.value.imag(row.value.imag() * (i++ % 2 == 0 ? 1.3 : 0.7));
  }
  const ScratchFolder folder;
  EXPECT_THAT(refusal_of(guide(40, 40, {50, 300, 50}, {1, 1, 8}), slab,
                         {filled_with(folder.write("noisy.csv", table_of(noisy)))}),
              testing::ContainsRegex("misses its loss by [0-9]+% at .*Hz .*nm"));
}

using DispersiveMedia = OnEachBackend;
CURLEW_ON_EACH_BACKEND(DispersiveMedia);

TEST_P(DispersiveMedia, AbsorbAsTheirTableSaysWhereThatIsLittle) {
  const ScratchFolder folder;
  const Semiconductor medium;
  const Network network = Outcome(guide(40, 40, {50, 300, 50}, {1, 1, 8}), slab, GetParam(),
                                  {filled_with(folder.write("table.csv", table_of(medium.samples())))})
                              .network("s.s2p");
  Worst worst;
  for (std::size_t i = 0; i < network.hertz.size(); ++i) {
    const Complex index = std::sqrt(medium(network.hertz[i])), edge = (1.0 - index) / (1.0 + index);
    const Complex across = std::exp(Complex(0, -two_pi * network.hertz[i] * 300e-9 / si::c0) * index);
    const double escaped =
        (std::norm(edge * (1.0 - across * across)) + std::norm(across * (1.0 - edge * edge))) /
        std::norm(1.0 - edge * edge * across * across);
    worst.note((1 - std::norm(network.s11[i]) - std::norm(network.s21[i])) / (1 - escaped) - 1);
  }
  EXPECT_LT(worst.shown_as("absorption"), 0.1);
}

TEST_P(DispersiveMedia, ConserveTheirEnergyWithThatOfTheirPoles) {
  for (const bool is_curved : {false, true}) {
    const TestBox box{.cells = {2, 2, 2}};
    const std::vector<double> joules = Outcome(is_curved ? swirled(box)() : box(), R"toml(
        solver = { order = 4, end_time = 4e-9 }
        material = [{ regions = 1, permittivity = 2, poles = [{ type = "drude", plasma_frequency = 3e8, damping = 0 },
                                            { type = "lorentz", strength = 2, frequency = 2e8, damping = 0 }] }]
        initial.E = [0, 0, "sin(pi * x) * sin(pi * y)"]
        monitor = [{ type = "energy", every = 3e-10 }])toml",
                                               GetParam())
                                           .table("energy")["field_J"];
    Worst drift;
    for (const double own : joules) drift.note(own / (2 * si::eps0 / 8) - 1);
    EXPECT_LT(drift.shown_as("energy"), 2e-3);
  }
}

TEST_P(DispersiveMedia, WithCoupledPolesNeverGainEnergy) {
  // A uniform E swings wholly into the poles and back, so the sum falls smoothly only if their form is right.
  const ScratchFolder folder;
  const Outcome run(guide(40, 40, {40}, {1, 1, 1}),
                    fmt::format(R"(
      length_unit = "nm"
      solver = {{ order = 1, end_time = 5e-15, precision = "double" }}
      boundary = [{{ surfaces = ["xmin", "xmax", "zmin", "zmax"], type = "pmc" }}]
      material = [{{ regions = 1, file = '{}' }}]
      initial.E = [0, 1, 0]
      monitor = [{{ type = "energy", every = 2e-17 }}, {{ type = "resonances", band = ["400 nm", "1000 nm"] }}])",
                                folder.write("table.csv", table_of(Semiconductor{}.samples())).string()),
                    GetParam());
  EXPECT_THAT(content_of(run.file("summary.json")), HasSubstr("modified_lorentz"));
  const std::vector<double> joules = run.table("energy")["field_J"];
  ASSERT_GT(joules.size(), 50);
  for (std::size_t i = 1; i < joules.size(); ++i) EXPECT_LE(joules[i], joules[i - 1] + 1e-6 * joules[0]) << i;
}

TEST(PoleEnergy, IsTheHeatThatThePolesWouldStillMake) {
  const PoleFit fit = fit_modified_lorentz(Semiconductor{}.samples(), Semiconductor::band);
  std::vector<Pole> poles(fit.poles.size());
  std::transform(fit.poles.begin(), fit.poles.end(), poles.begin(), std::mem_fn(&FittedPole::pole));
  const PoleEnergyForm form(poles);
  ASSERT_GE(form.coupled, 4);
  std::mt19937 random(5);
  std::normal_distribution<double> normal;
  // For any state and field, the work E J less the energy's growth must be the square that the fit has
  // factored.
  for (int trial = 0; trial < 10; ++trial) {
    const double e = normal(random);
    std::vector<double> state, rates;
    double work = 0, root_of_heat = 0;
    for (std::size_t i = 0; const Pole& pole : poles) {
      const double u = normal(random), v = normal(random);
      state.insert(state.end(), {u, v});
      rates.insert(rates.end(), {pole.drive * e - pole.decay * u - pole.resonance * v, pole.resonance * u});
      work += e * (pole.current * u + pole.current_of_v * v + pole.conduction * e);
      root_of_heat +=
          pole.heat_of_u * u + pole.heat_of_v * v + std::sqrt(pole.decay) * fit.poles[i++].factor[1] * e;
    }
    for (std::size_t i = 0; i < form.weights.size(); ++i) {
      work -= form.weights[i] * state[i / form.coupled] * rates[i % form.coupled];
    }
    EXPECT_NEAR(work, root_of_heat * root_of_heat, 1e-6 * Semiconductor::band.high);
  }
}

/// Regions 1 and 2 are a gap and the media beside it, and 3 and 4 are the same within a PML.
Mesh gap_into_a_pml() {
  return TestBox{.cells = {5, 1, 5}, .bounds = {{0, 0, 0}, {0.5, 0.15, 1.1}}, .region = [](const Point& at) {
                   return (std::abs(at.x - 0.25) < 0.05 ? 1 : 2) + (at.z > 0.44 ? 2 : 0);
                 }}();
}

std::string gap_case(const std::string& gap, const std::string& beside, double highest = 5e8) {
  return fmt::format(R"(
      solver = {{ order = 2, end_time = 2e-7 }}
      boundary = [{{ surfaces = ["ymin", "ymax"], type = "pmc" }}]
      material = [{{ regions = 1 {0} }}, {{ regions = 2 {1} }}, {{ regions = 3, pml = true {0} }}, {{ regions = 4, pml = true {1} }}]
      source = [{{ type = "dipole", position = [0.27, 0.07, 0.3], direction = [1, 0, 1], band = [1e7, {2}] }}])",
                     gap, beside, highest);
}

const std::string plasma = R"(, poles = [{ type = "drude", plasma_frequency = 4e8, damping = 1e6 }])";

TEST(BackwardWaves, InThePmlAreRefused) {
  EXPECT_THAT(refusal_of(gap_into_a_pml(), gap_case("", plasma)),
              HasSubstr("Surface waves then run backwards"));
  const std::string crystal = ", permittivity = [1, 1, 4]" + plasma;
  EXPECT_THAT(refusal_of(gap_into_a_pml(), gap_case(crystal, crystal, 5e7)),
              HasSubstr("negative along one axis"));
  EXPECT_EQ(Outcome(gap_into_a_pml(), gap_case(plasma, plasma), Backend::cpu, {"solver.end_time=1e-10"})
                .summary("/order"),
            2);
  const std::vector<std::string> far_above{"source[0].band=[2e9, 4e9]", "solver.end_time=1e-10"};
  EXPECT_EQ(Outcome(gap_into_a_pml(), gap_case("", plasma), Backend::cpu, far_above).summary("/order"), 2);
}

TEST_P(DispersiveMedia, ThatGrowInThePmlAboveTheBandEndTheRun) {
  EXPECT_THAT([&] { const Outcome run(gap_into_a_pml(), gap_case("", plasma, 2e8), GetParam()); },
              testing::ThrowsMessage<Error>(HasSubstr("with nothing to drive it")));
  const std::vector<std::string> sine{"source[0].frequency=1e8", "solver.end_time=1e-5",
                                      "solver.precision=double"};
  EXPECT_THAT([&] { const Outcome run(gap_into_a_pml(), gap_case("", plasma), GetParam(), sine); },
              testing::ThrowsMessage<Error>(HasSubstr("more than the sources can explain")));
}

}  // namespace
}  // namespace curlew::test
