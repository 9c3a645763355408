// Resistive sheets, against a shunt resistor on a transmission line.
#include <fmt/format.h>

#include <random>

#include "core/constants.hpp"
#include "mesh/topology/bend.hpp"
#include "support/drawn_grid.hpp"
#include "support/open_cases.hpp"
#include "support/worst.hpp"

namespace curlew::test {
namespace {

using std::numbers::pi;

/// A square cell of a plane wave, which travels along z. The film is surface 10, and region 2 lies behind it.
Mesh cell_with_a_film(int length, double film_at) {
  return DrawnGrid{{1, 1, length},
                   [=](const Point& at) { return at.z == film_at ? 10 : 0; },
                   [=](const Point& at) { return at.z < film_at ? 1 : 2; }}();
}

constexpr const char* line = R"(
  length_unit = "mm"
  solver = { order = 3 }
  material = [{ regions = 1 }, { regions = 2 }]
  boundary = [{ surfaces = 10, type = "resistive", resistance_per_square = 188.4 },
              { surfaces = ["xmin", "xmax"], type = "pmc" }]
  port = [{ type = "waveguide", surface = "zmin", reference_offset = 2 },
          { type = "waveguide", surface = "zmax", reference_offset = 2 }]
  monitor = [{ type = "s_parameters", name = "s", band = ["2 GHz", "20 GHz"], frequencies = 5 }])";

using ResistiveSheets = OnEachBackend;
CURLEW_ON_EACH_BACKEND(ResistiveSheets);

TEST_P(ResistiveSheets, OfHalfTheImpedanceOfVacuumAbsorbHalfOfAPlaneWave) {
  const Outcome run(cell_with_a_film(4, 2), line, GetParam(), {}, 3);
  const Network s = run.network("s.s2p");
  ASSERT_EQ(s.s21.size(), 5);
  Worst error;
  for (std::size_t i = 0; i < s.s21.size(); ++i) {
    error.note(1 - std::norm(s.s11[i]) - std::norm(s.s21[i]) - 0.5);
  }
  EXPECT_LT(error.shown_as("error of the absorbed share"), 2e-4);
  EXPECT_LT(run.summary("/results/s/power_balance"), 1e-3) << "the sheet's heat is counted";
  EXPECT_THAT(run.warnings(), testing::IsEmpty());
}

TEST_P(ResistiveSheets, OfAnyResistanceAreAShuntBetweenAnyTwoMedia) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the test is to be repeatable
  std::uniform_real_distribution<double> uniform;
  Worst error, imbalance;
  for (int trial = 0; trial < 6; ++trial) {
    const double ohms = std::pow(10, trial - 1 + uniform(random)), index = 1 + uniform(random);
    const Outcome run(cell_with_a_film(4, 2), line, GetParam(),
                      {fmt::format("boundary[0].resistance_per_square={}", ohms),
                       fmt::format("material[1].permittivity={}", index * index)},
                      1 + trial % 3);
    const Network s = run.network("s.s2p");
    const double passed = 2 / (1 + index + si::z0 / ohms);
    for (std::size_t i = 0; i < s.s21.size(); ++i) {
      error.note(std::abs(s.s11[i] - (passed - 1)));
      error.note(std::abs(s.s21[i] - passed * std::sqrt(index)));
    }
    imbalance.note(run.summary("/results/s/power_balance"));
  }
  EXPECT_LT(error.shown_as("error in S"), 1e-3);
  EXPECT_LT(imbalance.shown_as("power balance"), 1e-3);
}

TEST_P(ResistiveSheets, AreRightOnCurvedElementsWithLocalTimeSteps) {
  // The cells shrink towards the film, whose faces stay in their plane but are bent within it.
  const Mesh mesh =
      DrawnGrid{.cells = {1, 1, 12},
                .surface = [](const Point& at) { return at.z == 6 ? 10 : 0; },
                .region = [](const Point& at) { return at.z < 6 ? 1 : 2; },
                .move =
                    [](const Point& at) {
                      const double from_film = at.z - 6;
                      return Point{at.x, at.y, std::abs(from_film) < 1.5 ? 0.05 * from_film : from_film};
                    }}();
  const auto sideways = [](const Point& at) { return Point{at.x + 0.2 * at.x * (1 - at.x), at.y, at.z}; };
  const Outcome run(bent(mesh, 2, sideways), line, GetParam(), {"solver.stepping=local"}, 2);
  EXPECT_GT(run.summary("/time_levels"), 1);
  Worst error;
  for (const Complex passed : run.network("s.s2p").s21) error.note(std::abs(passed) - 0.5);
  EXPECT_LT(error.shown_as("error in S21"), 1e-3);
  EXPECT_LT(run.summary("/results/s/power_balance"), 1e-3);
}

TEST(ResistiveSheetInput, IsRefusedAtThePmlAndUnderAMonitor) {
  const auto refusal = [](const std::string& change) {
    return input_error_of(
        [&] { const Outcome run(cell_with_a_film(4, 2), line, Backend::cpu, {change}, 7); });
  };
  EXPECT_THAT(refusal("material[1].pml=true"), testing::HasSubstr("in or on the PML"));
  EXPECT_THAT(
      refusal(
          R"(monitor=[{ type = "s_parameters", band = [2e9, 2e10] }, { type = "power", surface = 10, frequencies = 3 }])"),
      testing::HasSubstr("lies on a sheet"));
}

/// Half a wave stands along z.
constexpr const char* cavity = R"toml(
  length_unit = "mm"
  solver = { order = 4, precision = "double", end_time = "1 ns" }
  boundary = [{ surfaces = 10, type = "resistive", resistance_per_square = "100 kohm" },
              { surfaces = ["xmin", "xmax"], type = "pmc" }]
  initial.E = [0, "sin(pi * z / 4)", 0]
  monitor = [{ type = "resonances", band = ["30 GHz", "45 GHz"], save_fields = true }])toml";

TEST_P(ResistiveSheets, SetTheQOfACavity) {
  Columns modes = Outcome(cell_with_a_film(4, 2), cavity, GetParam(), {}, 2).table("resonances");
  ASSERT_EQ(modes["Q"].size(), 1);
  const double exact = pi / 2 * 1e5 / si::z0;
  EXPECT_NEAR(modes["Q"][0] / exact, 1, 1e-3);
  EXPECT_NEAR(modes["Q_of_decay"][0] / exact, 1, 1e-2);
}

TEST_P(ResistiveSheets, OnAnOuterFaceAreAWallOfThatImpedance) {
  Columns modes = Outcome(cell_with_a_film(4, 4), cavity, GetParam(), {"boundary[0].resistance_per_square=1"})
                      .table("resonances");
  ASSERT_EQ(modes["Q"].size(), 1);
  const double exact = pi / 2 * si::z0;
  EXPECT_NEAR(modes["Q"][0] / exact, 1, 1e-3);
  EXPECT_NEAR(modes["Q_of_decay"][0] / exact, 1, 1e-2);
}

}  // namespace
}  // namespace curlew::test
