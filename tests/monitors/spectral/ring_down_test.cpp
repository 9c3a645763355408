// Runs that end long before their resonances have died away.
#include <numbers>
#include <random>

#include "mesh/read/saved_fields.hpp"
#include "support/drawn_grid.hpp"
#include "support/narrow_lines.hpp"
#include "support/worst.hpp"

namespace curlew::test {
namespace {

using testing::IsEmpty;

using RingDownByPoles = OnEachBackend;
CURLEW_ON_EACH_BACKEND(RingDownByPoles);

/// The error of the mesh and of the time step, which no truncation error covers. The step shifts each line's
/// frequency, and S changes by up to 2 Q times that share of its peak.
double discretisation_error(const NarrowLines& slab) {
  constexpr double of_the_mesh = 2e-5, shift = 5e-8;
  double error = of_the_mesh;
  for (const NarrowLines::Line& line : slab.lines) error += 2 * line.quality * shift * line.peak;
  return error;
}

Network first_column_of(const Outcome& run) {
  Columns table = run.table("s");
  Network s;
  for (std::size_t i = 0; i < table["frequency_Hz"].size(); ++i) {
    s.s11.emplace_back(table["S11_real"][i], table["S11_imag"][i]);
    s.s21.emplace_back(table["S21_real"][i], table["S21_imag"][i]);
  }
  return s;
}

double seconds_of(const Outcome& run) { return run.summary("/steps") * run.summary("/time_step_s"); }

NarrowLines random_lines(unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> uniform;
  NarrowLines slab;
  for (unsigned i = 0; i <= seed % 3; ++i) {
    slab.lines.push_back({5.5e9 + 4e9 * uniform(random), std::pow(10, 1 + 5 * uniform(random)),
                          std::pow(10, -3 + 2.5 * uniform(random))});
  }
  if (seed % 4 == 0) slab.lines.front() = {slab.lines.front().hertz, 1e6, 1e-3};
  return slab;
}

TEST_P(RingDownByPoles, MissesNoRandomPeakAndBoundsItsError) {
  for (unsigned seed = 1; seed <= 24; ++seed) {
    SCOPED_TRACE(seed);
    const NarrowLines slab = random_lines(seed);
    const Outcome run(NarrowLines::mesh(), slab.with_s_parameters(), GetParam(), {"monitor[0].drive=[1]"});
    EXPECT_THAT(run.warnings(), IsEmpty());
    const Network s = first_column_of(run);
    ASSERT_EQ(s.s21.size(), slab.frequencies().size());
    Worst error;
    Worst of_its_own_size;
    for (std::size_t i = 0; i < s.s21.size(); ++i) {
      const auto [s11, s21] = slab.exact(slab.frequencies()[i]);
      error.note(std::abs(s.s11[i] - s11));
      error.note(std::abs(s.s21[i] - s21));
      if (std::abs(s11) > 5e-4) of_its_own_size.note(std::abs(s.s11[i] / s11 - 1.0));
    }
    EXPECT_LT(error.value(), run.summary("/results/s/truncation_error") + discretisation_error(slab));
    EXPECT_LT(of_its_own_size.value(), 0.1);
    EXPECT_LT(seconds_of(run), 20e-9);
  }
}

/// A cavity between two mirrors in a parallel-plate line, in mm. A mirror is a quarter wave of a medium with
/// a low impedance and the speed of light, so the resonance comes from the geometry alone.
struct Etalon {
  double length;
  std::array<double, 2> impedances;

  Mesh mesh() const {
    DrawnGrid grid{{1, 1, 10}, [](const Point& /*at*/) { return 0; }};
    grid.region = [](const Point& at) { return is_within(at.z, 1, 3) ? 2 : is_within(at.z, 7, 9) ? 3 : 1; };
    grid.move = [&](const Point& at) {
      return 5.0 * at + Point{0, 0, (length / 4 - 5) * std::clamp(at.z - 3, 0.0, 4.0)};
    };
    return grid();
  }

  Complex s21(double hertz) const {
    Complex volts = 1, amperes = 1;
    for (const auto& [mm, impedance] :
         {std::pair(5.0, 1.0), {10, impedances[1]}, {length, 1}, {10, impedances[0]}, {5, 1}}) {
      const double angle = two_pi * hertz * 1e-3 * mm / si::c0;
      const Complex sine(0, std::sin(angle));
      std::tie(volts, amperes) = std::pair(std::cos(angle) * volts + sine * impedance * amperes,
                                           std::cos(angle) * amperes + sine / impedance * volts);
    }
    return 2.0 / (volts + amperes);
  }

  /// The share, from 0 to `most`, by which a lower resonance would best explain this S21.
  double best_lag(double hertz, Complex found, double most) const {
    const auto miss = [&](double lag) { return std::abs(s21(hertz * (1 + lag)) - found); };
    double best = 0;
    for (int i = 1; i <= 100; ++i) {
      if (miss(most * i / 100) < miss(best)) best = most * i / 100;
    }
    return best;
  }

  double peak_hertz() const {
    double peak = 7.5e9;
    for (int round = 0; round < 4; ++round) {
      const double centre = peak, spacing = 1e7 * std::pow(0.01, round);
      for (int i = -200; i <= 200; ++i) {
        if (std::abs(s21(centre + i * spacing)) > std::abs(s21(peak))) peak = centre + i * spacing;
      }
    }
    return peak;
  }
};

TEST_P(RingDownByPoles, FindsThePeakOfACavityWithUnequalCouplingsInSinglePrecision) {
  for (unsigned seed = 1; seed <= 12; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    std::uniform_real_distribution<double> uniform;
    const double quality = std::pow(10, 1 + 4 * uniform(random));
    const double open = std::sqrt(std::numbers::pi / 4 / quality);
    const double tight = std::max(open * std::pow(10, -3 * uniform(random)) / 2, 1e-5);
    const Etalon etalon{17 + 7 * uniform(random),
                        seed % 2 == 0 ? std::array{open, tight} : std::array{tight, open}};
    const double hertz = etalon.peak_hertz();
    const Outcome run(etalon.mesh(),
                      fmt::format(R"(
      length_unit = "mm"
      solver = {{ order = 4, precision = "single" }}
      material = [{{ regions = 1 }}, {{ regions = 2, permittivity = {}, permeability = {} }},
                  {{ regions = 3, permittivity = {}, permeability = {} }}]
      boundary = [{{ surfaces = ["xmin", "xmax"], type = "pmc" }}]
      port = [{{ type = "waveguide", surface = "zmin" }}, {{ type = "waveguide", surface = "zmax" }}]
      monitor = [{{ type = "s_parameters", name = "s", drive = [1], band = [5e9, 10e9], frequencies = [5e9, {}, 10e9] }}])",
                                  1 / etalon.impedances[0], etalon.impedances[0], 1 / etalon.impedances[1],
                                  etalon.impedances[1], hertz),
                      GetParam());
    const Complex found = first_column_of(run).s21.at(1);
    // Tensor cores truncate their sums, which lowers every frequency by about a part in a million.
    const double lag = GetParam() == Backend::cuda ? etalon.best_lag(hertz, found, 1.2e-6) : 0;
    fmt::print("Q = {:.2g}: the frequency is {:.1e} low\n", quality, lag);
    const Complex exact = etalon.s21(hertz * (1 + lag));
    EXPECT_NEAR(decibels(std::abs(found / exact)), 0, 0.2);
    constexpr double shift_by_the_mesh = 3e-7;
    EXPECT_LT(std::abs(found - exact),
              run.summary("/results/s/truncation_error") + 2 * quality * shift_by_the_mesh * std::abs(exact));
    EXPECT_LT(seconds_of(run), 5e-9);
  }
}

TEST_P(RingDownByPoles, CompletesSurfacesAndVolumesToo) {
  const NarrowLines slab{{{7e9, 2e4, 0.3}}};
  const Outcome run(NarrowLines::mesh(), slab.model() + R"(
    source = [{ type = "port", band = [5e9, 10e9] }]
    monitor = [{ type = "power", surface = "zmax", frequencies = [7e9] },
               { type = "spectrum", frequencies = [7e9] }])",
                    GetParam());
  EXPECT_THAT(run.warnings(), IsEmpty());
  EXPECT_LT(seconds_of(run), 20e-9);
  const Complex s21 = slab.exact(7e9).second;
  EXPECT_NEAR(run.table("power")["power_W"].at(0), std::norm(s21), 2e-3);

  const Point beyond{1e-3, 0.7e-3, 5e-3};
  const SavedFields fields(SavedFrame{run.file("spectrum.pvd")}, {beyond, beyond}, {"_real", "_imag"});
  const double volts = 2e-3 * std::hypot(fields.at(beyond, beyond, 0).E.y, fields.at(beyond, beyond, 1).E.y);
  EXPECT_NEAR(volts / std::sqrt(2 * si::z0), std::abs(s21), 2e-3);
}

TEST_P(RingDownByPoles, FindsAWeakLineInASpectrumThatAlsoHasAVeryLowFrequency) {
  const NarrowLines slab{{{7e9, 1e5, 0.05}}};
  const Outcome run(NarrowLines::mesh(), slab.model() + R"(
    source = [{ type = "port", band = [1e6, 10e9] }]
    monitor = [{ type = "spectrum", frequencies = [1e6, 7e9] }])",
                    GetParam());
  EXPECT_LT(seconds_of(run), 20e-9);
  const Point beyond{1e-3, 0.7e-3, 5e-3};
  const SavedFields fields(SavedFrame{run.file("spectrum.pvd")}, {beyond, beyond}, {"_real", "_imag"});
  const double volts = 2e-3 * std::hypot(fields.at(beyond, beyond, 0).E.y, fields.at(beyond, beyond, 1).E.y);
  EXPECT_NEAR(volts / std::sqrt(2 * si::z0), std::abs(slab.exact(7e9).second), 2e-3);
}

TEST_P(RingDownByPoles, ServesARunOfAGivenLength) {
  const NarrowLines slab{{{7e9, 1e4, 0.1}}};
  // The longer run outlasts the samples that are kept.
  for (const char* end : {"solver.end_time=4 ns", "solver.end_time=100 ns"}) {
    const Outcome run(NarrowLines::mesh(), slab.with_s_parameters(), GetParam(),
                      {end, "solver.order=2", "monitor[0].drive=[1]"});
    EXPECT_THAT(run.warnings(), IsEmpty());
    const Network s = first_column_of(run);
    Worst error;
    for (std::size_t i = 0; i < s.s21.size(); ++i) {
      error.note(std::abs(s.s21[i] - slab.exact(slab.frequencies().at(i)).second));
    }
    EXPECT_LT(error.shown_as("error in S21"), 5e-4);
  }
}

/// On elements this long, the scheme damps a wave as much as a loss tangent of 1% would.
constexpr const char* coarse_line = R"(
  length_unit = "mm"
  solver = { order = 1 }
  material = [{ regions = 1 }]
  boundary = [{ surfaces = ["xmin", "xmax"], type = "pmc" }]
  port = [{ type = "waveguide", surface = "zmin" }, { type = "waveguide", surface = "zmax" }]
  monitor = [{ type = "s_parameters", name = "s", band = [5e9, 10e9], frequencies = 11 }])";

TEST_P(RingDownByPoles, TakesTheSchemesDampingOutOfS) {
  for (const double conductivity : {0.0, 0.01}) {
    const Outcome run(guide(4, 4, {60}, {1, 1, 15}), coarse_line, GetParam(),
                      {fmt::format("material[0].conductivity={}", conductivity)});
    EXPECT_GT(run.summary("/results/s/numerical_loss"), 0.03);
    EXPECT_LT(run.summary("/results/s/power_balance"), 1e-3);
    const Network s = run.network("s.s2p");
    Worst error;
    for (const Complex s21 : s.s21) error.note(std::abs(s21) - std::exp(-0.06 * conductivity * si::z0 / 2));
    EXPECT_LT(error.shown_as("error in |S21|"), 2e-3);
  }
}

}  // namespace
}  // namespace curlew::test
