// Emission from walls, and multipacting.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

#include "particles/energy_loss.hpp"
#include "particles/tracking/motion.hpp"
#include "support/coupled_cases.hpp"
#include "support/open_cases.hpp"
#include "support/runs.hpp"
#include "support/same_results.hpp"
#include "support/worst.hpp"

namespace curlew::test {
namespace {

using std::numbers::pi;
using testing::HasSubstr;

using Emission = OnEachBackend;
CURLEW_ON_EACH_BACKEND(Emission);

constexpr double charge_over_mass = si::c0 * si::c0 / electron_mass_ev;

/// Plates of 1 cm² that are 1 cm apart, with more keys for each.
std::string between_plates(const std::string& lower, const std::string& upper, int cells = 1) {
  return fmt::format(R"(
    mesh.box = {{ min = [0, 0, 0], max = [0.01, 0.01, 0.01], cells = [1, 1, {}] }}
    boundary = [{{ surfaces = ["xmin", "xmax", "ymin", "ymax"], type = "pmc", particles = "reflect" }},
                {{ surfaces = "zmin", type = "pec"{} }}, {{ surfaces = "zmax", type = "pec"{} }}]
  )",
                     cells, lower, upper);
}

double amperes_between(double from, double to, Columns hits) {
  double weight = 0;
  for (std::size_t i = 0; i < hits["id"].size(); ++i) {
    if (hits["time_s"][i] > from && hits["time_s"][i] < to && hits["kinetic_energy_eV"][i] > 1000) {
      weight += hits["weight"][i];
    }
  }
  return weight * si::elementary_charge / (to - from);
}

TEST_P(Emission, APlanarDiodeCarriesChildAndLangmuirsCurrent) {
  const Outcome run(as_in_the_case, between_plates("", ", potential = '10 kV'", 4) + R"(
    solver.end_time = "2.5 ns"
    particles = [{ species = "e-", surfaces = "zmin", emission = "space_charge_limited", count = 4000 }])",
                    GetParam());
  const double exact = 4 * si::eps0 / 9 * std::sqrt(2 * charge_over_mass) * 1e6;
  Worst error;
  error.note(amperes_between(1.5e-9, 2.5e-9, run.table("particles_hits")) / exact - 1);
  EXPECT_LT(error.shown_as("error of the current"), 0.02);
  EXPECT_LT(std::abs(run.summary("/energy_balance/remainder_J") / run.summary("/energy_balance/supplied_J")),
            0.01);
  EXPECT_NEAR(run.summary("/results/particles/particles"), 4000, 400);
}

using LongEmission = OnGpu;

// The radii are 2.5 and 10 mm, for which Langmuir and Blodgett's β² is 0.6671.
TEST_F(LongEmission, ACoaxialDiodeCarriesLangmuirAndBlodgettsCurrent) {
  const Outcome run(as_in_the_case, R"(
    length_unit = "mm"
    solver.end_time = "3 ns"
    model.solid = [{ name = "gap", cylinder = { axis = [0, 0, 3], radius = 10 } },
                   { name = "cathode", cylinder = { axis = [0, 0, 3], radius = 2.5 } }]
    material = [{ regions = "gap" }]
    boundary = [{ surfaces = "cathode", type = "pec", potential = "-5 kV" },
                { surfaces = ["zmin", "zmax"], type = "pmc", particles = "reflect" }]
    particles = [{ species = "e-", surfaces = "cathode", emission = "space_charge_limited", count = 100000 }])",
                    Backend::cuda);
  const double exact =
      8 * pi * si::eps0 / 9 * std::sqrt(2 * charge_over_mass) * std::pow(5e3, 1.5) * 0.3 / 0.6671;
  Worst error;
  error.note(amperes_between(1.5e-9, 3e-9, run.table("particles_hits")) / exact - 1);
  EXPECT_LT(error.shown_as("error of the current"), 0.03);
}

TEST_P(Emission, AFlatCathodeFollowsFowlerAndNordheim) {
  for (const auto& [work, enhancement, field] : {std::array{4.5, 100.0, 5e7}, {2.0, 1.0, 9e8}}) {
    const Outcome run(
        as_in_the_case,
        between_plates(
            fmt::format(", field_emission = {{ work_function = {}, enhancement = {}, count = 3000 }}", work,
                        enhancement),
            fmt::format(", potential = {}, field_emission = {{ work_function = 2, count = 1 }}",
                        field * 0.01)) +
            "solver.end_time = 1e-10",
        GetParam(), {}, work > 3 ? 1 : 3);
    const double local = enhancement * field, exact = 1.541434e-6 * local * local / work *
                                                      std::exp(-6.83089e9 * std::pow(work, 1.5) / local);
    Worst error;
    error.note(-run.summary("/results/field_emission/emitted_charge_C") / (exact * 1e-4 * 1e-10) - 1);
    EXPECT_LT(error.shown_as("error of the emitted charge"), 0.01);
  }
}

struct Released {
  double yield, mean_energy, mean_cosine, fast_share;
};

/// What one impact releases, with no field.
Released released_by(double energy, double angle, const std::string& model, Backend backend) {
  constexpr int count = 20000;
  const double speed = si::c0 * std::sqrt(1 - std::pow(1 + energy / electron_mass_ev, -2));
  Columns ends = Outcome(as_in_the_case,
                         between_plates(", secondary_emission = " + model, "") +
                             fmt::format(R"(
    solver = {{ order = 1, end_time = {} }}
    particles = [{{ species = "e-", position = [0.004, 0.005, 1e-5], kinetic_energy = {}, direction = [{}, 0, {}], count = {} }}])",
                                         2e-5 / (speed * std::cos(angle)), energy, std::sin(angle),
                                         -std::cos(angle), count),
                         backend)
                     .table("particles");
  Released sums{};
  for (std::size_t i = count; i < ends["id"].size(); ++i) {
    const Point momentum{ends["px_eV"][i], ends["py_eV"][i], ends["pz_eV"][i]};
    const double kinetic = kinetic_energy(momentum, electron_mass_ev);
    sums = {sums.yield + 1, sums.mean_energy + kinetic, sums.mean_cosine + momentum.z / norm(momentum),
            sums.fast_share + (kinetic > 0.95 * energy ? 1 : 0)};
    EXPECT_LE(kinetic, energy * (1 + 1e-6));
  }
  return {sums.yield / count, sums.mean_energy / sums.yield, sums.mean_cosine / sums.yield,
          sums.fast_share / sums.yield};
}

TEST_P(Emission, SecondariesHaveTheYieldsAndSpectraOfTheirModels) {
  const std::string vaughan = "{ peak_yield = 2, peak_energy = 312.5 }";
  const Released at_the_peak = released_by(312.5, 0, vaughan, GetParam());
  EXPECT_NEAR(at_the_peak.yield, 2, 1e-3);
  EXPECT_NEAR(at_the_peak.mean_energy, 4, 0.05);
  EXPECT_NEAR(at_the_peak.mean_cosine, 2.0 / 3, 0.005);
  EXPECT_NEAR(released_by(72.5, 0, vaughan, GetParam()).yield, 2 * std::pow(0.2 * std::exp(0.8), 0.56), 0.01);
  EXPECT_NEAR(released_by(3012.5, 0, vaughan, GetParam()).yield, 2.25 / std::pow(10, 0.35), 0.01);
  EXPECT_NEAR(released_by(312.5 * (1 + 1 / two_pi), 1, vaughan, GetParam()).yield, 2 * (1 + 1 / two_pi),
              0.01);

  // At copper's peak, the elastic yield is 0.0255, and the rediffused one 0.1835 with a spectrum of √E.
  const Released copper =
      released_by(271, 0, "{ model = 'furman_pivi', peak_yield = 2.1, peak_energy = 271 }", GetParam());
  EXPECT_NEAR(copper.yield, 2.094, 0.01);
  EXPECT_NEAR(copper.fast_share, (0.0255 + 0.1835 * (1 - std::pow(0.95, 1.5))) / 2.094, 0.002);
  constexpr std::array means{3.75, 5.775, 2.5, 9.375, 23.8, 14.95, 3.75, 4.5, 3.75, 4.5};
  const double p = 0.18848 / (1 - 0.0255 - 0.1835);
  double of_true_ones = 0, chance = std::pow(1 - p, 9);
  for (int others = 0; others < 10; ++others) {
    of_true_ones += chance * means[others];
    chance *= p / (1 - p) * (9 - others) / (others + 1);
  }
  EXPECT_NEAR(copper.mean_energy, (0.0255 * 269.4 + 0.1835 * 0.6 * 271 + 1.8848 * of_true_ones) / 2.094, 0.8);
}

constexpr double gap = 0.01, omega = two_pi * 5e8, emission_energy = 2;

/// The least and the greatest voltage at which a stable phase carries electrons over in so many half periods.
std::array<double, 2> zone_of(int halves) {
  const double start = std::sqrt(2 * charge_over_mass * emission_energy), turn = halves * pi;
  std::array<double, 2> zone{INFINITY, 0};
  for (int i = -1500; i < 1500; ++i) {
    const double phase = 1e-3 * i,
                 swing = (omega * gap - turn * start) / (turn * std::cos(phase) + 2 * std::sin(phase));
    bool holds =
        swing > 0 && std::abs(start + turn * swing * std::sin(phase)) < start + 2 * swing * std::cos(phase);
    for (int j = 1; holds && j < 400; ++j) {
      const double later = turn * j / 400, height = (start + swing * std::cos(phase)) * later -
                                                    swing * (std::sin(phase + later) - std::sin(phase));
      holds = height > 0 && height < omega * gap;
    }
    const double volts = swing * omega * gap / charge_over_mass;
    if (holds) zone = {std::min(zone[0], volts), std::max(zone[1], volts)};
  }
  return zone;
}

std::string rf_gap(const ScratchFolder& folder, double yield, double threshold) {
  const fs::path table = folder.write("yield.csv", fmt::format("energy_eV,yield\n{2},0\n{1},{0}\n1e5,{0}\n",
                                                               yield, threshold, threshold - 1));
  const std::string wall = fmt::format(
      ", secondary_emission = {{ file = '{}', smoothness = 0, emission_energy = {}, spread = false }}",
      table.string(), emission_energy);
  return between_plates(wall, wall) + "solver.order = 1\n";
}

// The yield is 0 for the slow electrons that have slipped out of phase. Beyond the second zone's limit of
// stability, orbits of twice the period go on for another 12%, as the map from one impact to the next shows.
TEST_P(Emission, ElectronsMultiplyBetweenPlatesWithinTheZonesOfResonance) {
  constexpr double yield = 1.1;
  for (const int halves : {1, 3}) {
    const ScratchFolder folder;
    const auto [low, high] = zone_of(halves);
    const std::array levels{0.95 * low, 1.02 * low, 0.98 * high, (halves == 1 ? 1.05 : 1.15) * high};
    const std::string study = fmt::format(R"case(
    applied_field = [{{ E = [0, 0, "{} * sin({} * t)"] }}]
    monitor = [{{ type = "multipacting", frequency = 5e8, count = 200, levels = [{}] }}])case",
                                          1 / gap, omega, fmt::join(levels, ", "));
    Columns found =
        Outcome(as_in_the_case, rf_gap(folder, yield, halves == 1 ? 250 : 70) + study, GetParam(), {}, 2)
            .table("multipacting");
    const std::vector<double>& gains = found["gain_per_period"];
    fmt::print("at {:.0f} V, the gains are {:.3f}\n", fmt::join(levels, ", "), fmt::join(gains, ", "));
    const auto does_not_grow =
        testing::Lt(1 + 1e-9);  // A few electrons may swing between the plates for ever.
    const auto is_in_step = testing::DoubleNear(std::pow(yield, 2.0 / halves), 0.025);
    EXPECT_THAT(gains, testing::ElementsAre(does_not_grow, is_in_step, is_in_step, does_not_grow));
    EXPECT_EQ(found["order"].at(1), (halves + 1) / 2);
    EXPECT_EQ(found["points"].at(2), 2);
  }
}

TEST_P(Emission, AnAvalancheStaysBoundedAndKeepsItsChargeOnAnyRanksAndAfterAResume) {
  const ScratchFolder folder;
  const auto [low, high] = zone_of(1);
  const fs::path file =
      folder.write("case.toml", rf_gap(folder, 2.5, 30) + fmt::format(R"case(
    solver.end_time = "12 ns"
    applied_field = [{{ E = [0, 0, "{} * sin({} * t)"] }}]
    particles = [{{ species = "e-", regions = "box", density = 1e9, count = 200 }}]
    monitor = [{{ type = "census", every = "1 ns" }}, {{ type = "screens", z = [0.005] }}])case",
                                                                      (low + high) / (2 * gap), omega));
  std::vector<std::string> keys{backend_override(GetParam()), "boundary[1].secondary_emission.population=300",
                                "boundary[2].secondary_emission.spread=true"};
  run_on(1, {file, folder / "one", keys});
  keys.emplace_back("checkpoint.every_steps=400");
  run_on(5, {file, folder / "five", keys});
  Communicator::world().on_root([&] { fs::remove(checkpoints_in(folder / "five").back()); });
  run_on(2, {file, folder / "five", keys, true});
  EXPECT_GT(number_in_summary(folder / "five", "resumed_from_step"), 0);
  if (Communicator::world().is_root()) expect_same_results(folder / "one", folder / "five", 1e-10);

  const std::vector<double> weights = read_csv(folder / "five/particles.csv")["weight"];
  const double all = std::reduce(weights.begin(), weights.end()), first = 1e9 * 1e-6;
  EXPECT_GT(all, 1000 * first);
  EXPECT_NEAR((first - number_in_summary(folder / "five", "emitted_charge_C") / si::elementary_charge) / all,
              1, 1e-13);
  EXPECT_LT(largest_of(read_csv(folder / "five/census.csv")["alive"]), 1000);
}

// Fields of the solver's own are scaled as applied ones are.
TEST_P(Emission, TheLevelsScaleALiveFieldToo) {
  const auto [low, high] = zone_of(1);
  const std::string wall =
      ", secondary_emission = { peak_yield = 1.3, peak_energy = 500, emission_energy = 2, spread = false }";
  // A line that is half a wavelength long between open ends has the whole voltage there, and no B.
  Columns found = Outcome(as_in_the_case,
                          between_plates(wall, wall) + fmt::format(R"case(
    solver.order = 2
    initial.E = [0, 0, "100 * cos({} * x)"]
    monitor = [{{ type = "multipacting", frequency = 5e8, count = 300, periods = 10, levels = [{}, {}] }}])case",
                                                                   omega / si::c0, 0.1 * low, high),
                          GetParam(),
                          {fmt::format("mesh.box={{min=[0, 0, 0], max=[{}, 0.1, 0.01], cells=[3, 1, 1]}}",
                                       pi * si::c0 / omega)})
                      .table("multipacting");
  EXPECT_THAT(found["gain_per_period"], testing::ElementsAre(testing::Lt(1.01), testing::Gt(1.2)));
  EXPECT_EQ(found["periods_per_flight"].at(1), 0.5);
  EXPECT_GT(std::abs(std::cos(omega / si::c0 * found["x_m"][1])), 0.5);
}

TEST(Emitters, ThatCannotWorkAreRefused) {
  const std::string diode = between_plates("", ", potential = 100") + "solver.steps = 1\n";
  const std::string cathode = "particles=[{species='e-', emission='space_charge_limited', ",
                    study = "monitor=[{type='multipacting', levels=1, frequency=1e9}]";
  for (const auto& [key, message] : std::vector<std::pair<std::string, std::string>>{
           {cathode + "surfaces='xmin', count=1000}]", "only metal"},
           {cathode + "surfaces='zmin', count=10}]", "Use a count of 1000"},
           {cathode + "surfaces='zmin', count=1000, coupling='one_way'}]", "drives the field"},
           {"boundary[1].field_emission={work_function='4.5 keV'}", "Check the unit"},
           {"boundary[1].secondary_emission={peak_yield=2, peak_energy=0.3}", "above the"},
           {"boundary[0].secondary_emission={peak_yield=2, peak_energy=300}", "reflects"},
           {study, "would scale the electrodes"}}) {
    EXPECT_THAT(refusal_of(as_in_the_case, diode, {key}), HasSubstr(message)) << key;
  }
  EXPECT_THAT(refusal_of(as_in_the_case, between_plates("", ""), {study, "initial.E=[0, 0, 1]"}),
              HasSubstr("no wall releases"));
}

}  // namespace
}  // namespace curlew::test
