// Resistors, inductors and capacitors, against their circuits.
#include <random>

#include "support/cross_sections.hpp"
#include "support/resumed.hpp"

namespace curlew::test {
namespace {

using testing::HasSubstr;

using LumpedParts = OnEachBackend;
CURLEW_ON_EACH_BACKEND(LumpedParts);

/// Plates between magnetic walls, with a part across their end or their middle, which has no parasitics.
std::string plates_with(const std::string& surface, const std::string& keys) {
  return fmt::format(R"(
    length_unit = "mm"
    solver.order = 2
    boundary = [{{ surfaces = ["xmin", "xmax"], type = "pmc" }}, {{ surfaces = {}, type = "lumped", {} }}]
    port = [{{ type = "waveguide", surface = "zmin", reference_offset = 3 }}]
    monitor = [{{ type = "s_parameters", name = "s", band = [1e9, 10e9], frequencies = 37 }}])",
                     surface, keys);
}
constexpr double line_ohms = si::z0 / 4;

struct Circuit {
  std::array<std::optional<double>, 3> values;  // R, L and C
  bool is_series;

  std::string keys() const {
    std::string text = fmt::format("circuit = '{}'", is_series ? "series" : "parallel");
    for (const auto* value = values.begin(); const char* key : {"resistance", "inductance", "capacitance"}) {
      if (const std::optional<double> own = *value++) text += fmt::format(", {} = {}", key, *own);
    }
    return text;
  }

  Complex impedance(double hertz) const {
    const Complex s(0, two_pi * hertz);
    const std::array ohms{Complex(values[0].value_or(1)), s * values[1].value_or(1),
                          1.0 / (s * values[2].value_or(1))};
    Complex sum = 0;
    for (int i = 0; i < 3; ++i) sum += !values[i] ? 0 : is_series ? ohms[i] : 1.0 / ohms[i];
    return is_series ? sum : 1.0 / sum;
  }
};

TEST_P(LumpedParts, OfAnyValuesMatchTheirCircuitsAndKeepTheTimeStep) {
  std::vector<Circuit> circuits;
  circuits.reserve(36);
  for (int corner = 0; corner < 8; ++corner) {
    circuits.push_back({{corner % 3 == 0 ? std::nullopt : std::optional(50.0),
                         (corner & 1) != 0 ? 1e-6 : 1e-12, (corner & 2) != 0 ? 1e-6 : 1e-15},
                        corner < 4});
  }
  std::mt19937 random(7);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the test is to be repeatable
  const auto between = [&](double low, double high) {
    return low * std::pow(high / low, std::uniform_real_distribution<double>()(random));
  };
  for (int trial = 0; trial < 28; ++trial) {
    Circuit& own = circuits.emplace_back(Circuit{
        {between(1, 1e4), between(1e-12, 1e-6), between(1e-15, trial < 14 ? 1e-6 : 1e-11)}, trial % 2 == 0});
    for (int i = 0; i < 3; ++i) own.values[i] = (trial % 7 >> i & 1) != 0 ? std::nullopt : own.values[i];
  }
  const Mesh mesh = guide(4, 1, {3}, {2, 1, 2});
  const double step =
      Outcome(mesh, plates_with("'zmax'", "resistance = 50"), GetParam()).summary("/time_step_s");
  Worst error;
  for (int trial = 0; const Circuit& circuit : circuits) {
    const Outcome run(mesh, plates_with("'zmax'", circuit.keys()), GetParam(), {}, trial++ % 9 == 0 ? 2 : 1);
    Worst own;
    for (const auto& [hertz, s] : scattering_of(run, 1)) {
      own.note(std::abs(s(0, 0) -
                        (circuit.impedance(hertz) - line_ohms) / (circuit.impedance(hertz) + line_ohms)));
    }
    EXPECT_LT(own.value(), 5e-3) << circuit.keys();
    EXPECT_EQ(run.summary("/time_step_s"), step);
    EXPECT_LT(run.summary("/results/s/power_balance"), 1e-3) << circuit.keys();
    error.note(own.value());
  }
  error.shown_as("error of S11");
}

/// Surface 10 lies across the middle.
Mesh uneven_plates() {
  return drawn_line(
      {{{0, 2, 4}, {0, 1}, {0, 2.6, 3, 3.3, 6}}}, [](const Point& at) { return at.z == 2 ? 10 : 0; },
      one_region);
}

TEST_P(LumpedParts, InsideALineAreAShunt) {
  const Circuit trap{{5, 2e-9, 0.4e-12}, true};
  const Outcome run(uneven_plates(), plates_with("10", trap.keys()), GetParam(), {}, 3);
  Worst error;
  for (const auto& [hertz, s] : scattering_of(run, 1)) {
    const Complex ohms = 1.0 / (1.0 / trap.impedance(hertz) +
                                1.0 / Complex(0, line_ohms * std::tan(3e-3 * wave_number(hertz))));
    error.note(std::abs(s(0, 0) - (ohms - line_ohms) / (ohms + line_ohms)));
  }
  EXPECT_LT(error.shown_as("error of S11"), 1e-3);
  expect_to_resume_alike(uneven_plates(), plates_with("10", trap.keys()), GetParam());
}

TEST_P(LumpedParts, LetNoEnergyGrow) {
  for (const char* keys :
       {"capacitance = 1e-15", "inductance = 1e-12, capacitance = 1e-15, circuit = 'series'",
        "inductance = 1e-10, capacitance = 1e-14"}) {
    const Outcome run(uneven_plates(), plates_with("10", keys), GetParam(),
                      {"solver.end_time=10e-9", "monitor=[{type='energy', every=1e-10}]",
                       "source=[{type='port', band=[10e9, 40e9]}]"});
    EXPECT_LT(largest_rise(run, 0.5e-9), 1e-8) << keys;
  }
}

TEST(LumpedPart, PointsOutAValueWithoutItsUnit) {
  const Outcome run(uneven_plates(), plates_with("10", "capacitance = 1"), device::Backend::cpu,
                    {"solver.order=1"});
  if (Communicator::world().is_root()) {
    EXPECT_THAT(run.warnings(), testing::Contains(HasSubstr("A bare number is in henries or farads")));
  }
}

TEST(LumpedPart, IsRefusedWithoutValuesOrTerminals) {
  EXPECT_THAT(refusal_of(uneven_plates(), plates_with("10", "circuit = 'series'")),
              HasSubstr("give a \"resistance\""));
  EXPECT_THAT(refusal_of(uneven_plates(), plates_with("10", "capacitance = '1 nH'")),
              HasSubstr("a capacitance"));
  EXPECT_THAT(refusal_of(uneven_plates(), plates_with("10", "inductance = '1 nH'"),
                         {"boundary[0].surfaces=['xmin', 'xmax', 'ymax']"}),
              HasSubstr("touches only one"));
}

}  // namespace
}  // namespace curlew::test
