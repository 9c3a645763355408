// Which pulse a case gets, and that its results do not change with it.
#include <fmt/format.h>

#include "support/assembled.hpp"
#include "support/guides.hpp"

namespace curlew::test {
namespace {

constexpr const char* narrow = R"(monitor[0].band=["9.98 GHz", "10.02 GHz"])";
constexpr const char* unlimited = R"(
  length_unit = "mm"
  solver.order = 2
  material = [{ regions = 1 }, { regions = 2 }, { regions = 3 }]
  boundary = [{ surfaces = ["xmin", "xmax"], type = "pmc" }]
  port = [{ type = "lumped", surface = "zmin", resistance = 377 }, { type = "lumped", surface = "zmax", resistance = 377 }]
  monitor = [{ type = "s_parameters", name = "s", band = ["9.98 GHz", "10.02 GHz"], frequencies = 5 }])";

/// For `unlimited`, whose pulse only the band itself limits.
Mesh short_line() { return guide(2, 2, {2, 2, 2}, {1, 1, 3}); }

std::string with_monitor(const std::string& keys) {
  std::string text = unlimited;
  return text.insert(text.size() - 1, ", { " + keys + " }");
}

using ShortPulses = OnEachBackend;
CURLEW_ON_EACH_BACKEND(ShortPulses);

TEST_P(ShortPulses, GiveANarrowBandsExactSParametersSoon) {
  for (const char* end : {"solver={}", "solver.end_time=4e-9"}) {
    const Outcome run(plugged_guide(), plug_case, GetParam(), {narrow, end});
    EXPECT_THAT(run.warnings(), testing::IsEmpty());
    EXPECT_LT(plug_error(run.network("plug.s2p"), 2.25), 5e-3);
    // The band's own pulse lasts 143 ns for each port.
    EXPECT_LT(run.summary("/steps") * run.summary("/time_step_s"), 20e-9);
  }
}

TEST_P(ShortPulses, GiveWhatTheBandsOwnPulseGivesWithFittedMediaAndWalls) {
  const std::vector<std::string> lossy{
      R"(monitor[0].band=["9 GHz", "11 GHz"])", "material[1].permittivity=4", "material[1].loss_tangent=0.05",
      R"(boundary=[{surfaces = ["xmin", "xmax"], type = "pmc"}, {surfaces = ["ymin", "ymax"], type = "impedance", conductivity = 1e5}])"};
  const Outcome shortened(short_line(), unlimited, GetParam(), lossy);
  const Outcome given(short_line(), with_monitor("type = 'energy'"), GetParam(), lossy);
  EXPECT_LT(shortened.summary("/steps"), given.summary("/steps") / 2);
  const Network own = shortened.network("s.s2p"), other = given.network("s.s2p");
  Worst difference;
  for (std::size_t i = 0; i < own.hertz.size(); ++i) {
    difference.note(std::abs(own.s11[i] - other.s11.at(i)));
    difference.note(std::abs(own.s21[i] - other.s21.at(i)));
  }
  EXPECT_LT(difference.shown_as("difference in S"), 5e-4);
}

TEST(ThePulse, WidensTheFitOfATableUnlessItStaysAsGiven) {
  const auto band_of_fit = [](const std::string& monitor) {
    const std::string text =
        fmt::format(R"(mesh.box = {{ min = [0, 0, 0], max = [1e-6, 1e-6, 1e-6], cells = [1, 1, 1] }}
      material = [{{ regions = 1, file = '{}' }}]
      source = [{{ type = 'dipole', position = [5e-7, 5e-7, 5e-7], direction = [0, 0, 1], band = [330e12, 660e12] }}]
      monitor = [{{ {} }}])",
                    (source_folder() / "examples/gold_sphere_nk.csv").string(), monitor);
    return parse_case(text, "case.toml", {}).em.material_fits.fits().at(0).second.band;
  };
  EXPECT_GT(band_of_fit("type = 'power', surface = 'zmax', frequencies = 3").high, 740e12);
  EXPECT_EQ(band_of_fit("type = 'energy'").high, 660e12);
}

TEST(ThePulse, StaysWhereAResultDependsOnIt) {
  EXPECT_LT(Assembled(short_line(), unlimited).pulse().duration(), 0.6e-9);
  for (const char* monitor : {"type = 'energy'", "type = 'probe', position = [1, 1, 1]",
                              "type = 'resonances'", "type = 'fields', every = 1", "type = 'port'"}) {
    EXPECT_TRUE(Assembled(short_line(), with_monitor(monitor)).has_the_given_pulse()) << monitor;
  }
  const std::string with_spectrum = with_monitor("type = 'spectrum', frequencies = 1");
  EXPECT_FALSE(Assembled(short_line(), with_spectrum).has_the_given_pulse());
  EXPECT_TRUE(Assembled(short_line(), with_spectrum, {"solver.end_time=2e-7"}).has_the_given_pulse());
}

TEST(ThePulse, StaysUnlessPulsesThatAreAlikeDriveAllTheFields) {
  const auto stays_with = [](const std::string& change) {
    return Assembled(
               short_line(), unlimited,
               {"monitor=[{type = 'spectrum', frequencies = [1e10]}]",
                "source=[{type = 'port', band = [9e9, 11e9]}, {type = 'port', port = 2, band = [9e9, 11e9]}]",
                change})
        .has_the_given_pulse();
  };
  EXPECT_FALSE(stays_with("source[1].power=2"));
  EXPECT_TRUE(stays_with("source[1].band=[9e9, 12e9]"));
  EXPECT_TRUE(stays_with("initial.E=[0, 1, 0]"));
  EXPECT_TRUE(stays_with("monitor=[]"));
}

TEST(ThePulse, AvoidsAGuidesCutoffsAndIsMatchedAtItsPorts) {
  const double cutoff = 1e3 * si::c0 / (2 * wr90_width);
  for (const double centre : {7e9, 10e9, 12.5e9}) {
    Assembled guide(plugged_guide(), plug_case,
                    {fmt::format("monitor[0].band=[{}, {}]", centre - 1e7, centre + 1e7)});
    const Pulse pulse = guide.pulse();
    // At 7 GHz the levels allow no less than 11.7 ns, and the ladder of spreads adds up to 5%.
    EXPECT_LT(pulse.duration(), 12.3e-9);
    EXPECT_LT(guide.level_at(cutoff), 1.1e-4);
    EXPECT_LT(guide.level_at(2 * cutoff), 1.1e-2);

    const PortLine& line = guide.run().model().excitations->ports.at(0).lines().front();
    Worst echo;
    for (int i = 1; i < 200; ++i) {
      const double hertz = std::lerp(cutoff, pulse.highest_frequency(), i / 200.0);
      echo.note(line.echo(hertz) * pulse.spectrum(hertz));
    }
    EXPECT_LT(echo.shown_as("echo over the pulse's peak"), 1e-3);
  }
}

TEST(ThePulse, AvoidsAMediumsLineAndItsPlasmaFrequency) {
  const Assembled line(
      short_line(), unlimited,
      {"material[1].poles=[{type = 'lorentz', strength = 1e-4, frequency = 12e9, damping = 1e6}]"});
  EXPECT_LE(line.level_at(12e9), 1e-2);
  EXPECT_LT(line.pulse().duration(), 2e-9);
  const Assembled plasma(short_line(), unlimited,
                         {"material[1].poles=[{type = 'drude', plasma_frequency = 7e9, damping = 1e6}]"});
  EXPECT_LE(plasma.level_at(7e9), 1e-2);
  EXPECT_LT(plasma.pulse().duration(), 2e-9);
}

TEST(ThePulse, IsResolvedByTheMeshAndItsSteps) {
  // At order 1, cells whose longest edge is 10.4 mm have 2.5 points per wavelength at 11.5 GHz.
  Assembled coarse(guide(2, 2, {10, 10, 10}, {1, 1, 3}), unlimited, {"solver.order=1"});
  EXPECT_LT(coarse.level_at(12e9), 0.1);
  EXPECT_LT(coarse.pulse().duration(), 2e-9);
  EXPECT_LT(2 * coarse.pulse().highest_frequency() * coarse.run().grid().step, 1);
}

TEST(ThePulse, ExcitesFewOfAClosedModelsModes) {
  const Assembled box(guide(100, 90, {80}, {4, 4, 4}), R"(
    length_unit = "mm"
    material = [{ regions = 1, conductivity = 1e-4 }]
    source = [{ type = "dipole", position = [31, 42, 53], direction = [0, 0, 1], band = [4.99e9, 5.01e9] }]
    monitor = [{ type = "spectrum", frequencies = 1 }])");
  int modes = 0;
  for (int index = 0; index < 1000; ++index) {
    const std::array<int, 3> orders{index % 10, index / 10 % 10, index / 100};
    const double hertz = si::c0 / 2 * std::hypot(orders[0] / 0.1, orders[1] / 0.09, orders[2] / 0.08);
    const auto polarisations = std::max<int>(0, 2 - static_cast<int>(std::ranges::count(orders, 0)));
    if (box.pulse().strong_band().contains(hertz)) modes += polarisations;
  }
  EXPECT_THAT(modes, testing::AllOf(testing::Ge(12), testing::Le(28)));
}

TEST(ThePulse, AvoidsTheGratingOrdersOfAPeriodicCell) {
  const Assembled cell(guide(24, 4, {16}, {4, 1, 4}), R"(
    length_unit = "mm"
    boundary = [{ surfaces = ["xmin", "xmax"], type = "periodic" }, { surfaces = ["zmin", "zmax"], type = "absorbing" }]
    source = [{ type = "dipole", position = [5, 1.3, 7], direction = [0, 1, 0], band = [9.98e9, 10.02e9] }]
    monitor = [{ type = "spectrum", frequencies = 1 }])");
  EXPECT_LE(cell.level_at(si::c0 / 0.024), 1e-2);
  EXPECT_LT(cell.pulse().duration(), 2.5e-9);
}

}  // namespace
}  // namespace curlew::test
