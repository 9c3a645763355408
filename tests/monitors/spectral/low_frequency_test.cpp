// Pulses, walls and loss tangents at frequencies far below the top of their band.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <random>

#include "core/constants.hpp"
#include "signal/band_filter.hpp"
#include "support/open_cases.hpp"
#include "support/worst.hpp"

namespace curlew::test {
namespace {

constexpr double width = 10e-3, gap = 4e-3, length = 12e-3;

/// The impedances into a pair of plates, which are shorted at their far end unless a boundary says otherwise.
std::vector<Complex> impedances(const std::vector<double>& hertz, const std::string& boundary,
                                Backend backend, const std::vector<std::string>& overrides = {}) {
  const Outcome run(guide(width, gap, {length}, {1, 1, 1}),
                    fmt::format(R"(
      solver.order = 2
      boundary = [{{ surfaces = ["xmin", "xmax"], type = "pmc" }}, {}]
      port = [{{ type = "lumped", surface = "zmin" }}]
      monitor = [{{ type = "s_parameters", name = "z", band = [{}, 3e9], frequencies = [{}] }}])",
                                boundary, hertz.front(), fmt::join(hertz, ", ")),
                    backend, overrides);
  EXPECT_THAT(run.warnings(), testing::IsEmpty());
  Columns table = run.table("z");
  std::vector<Complex> values(hertz.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = {table["Z1_input_real_ohm"].at(i), table["Z1_input_imag_ohm"].at(i)};
  }
  return values;
}

const std::string open_end = R"({ surfaces = "zmax", type = "pmc" })";

using LowEdge = OnEachBackend;
CURLEW_ON_EACH_BACKEND(LowEdge);

TEST_P(LowEdge, GivesACapacitorsImpedance) {
  Worst worst;
  for (const double hertz : {1e2, 3e4, 7e5, 1e6, 1e7}) {
    const Complex exact(0, -si::z0 * gap / width / std::tan(two_pi * hertz * length / si::c0));
    worst.note(std::abs(impedances({hertz}, open_end, GetParam()).front() / exact - 1.0));
  }
  EXPECT_LT(worst.shown_as("impedance"), 2e-3);
}

TEST_P(LowEdge, GivesTheSkinEffectsResistanceInARunFarShorterThanAPeriod) {
  std::mt19937 random(7);
  std::uniform_real_distribution<double> share;
  Worst worst;
  for (const bool ends_by_itself : {true, false, true, false}) {
    const double conductivity = 6e7 * std::pow(0.02, share(random)),
                 lowest = 1e7 * std::pow(0.01, share(random));
    const std::vector<double> hertz{lowest, 3 * lowest, 4e7, 1e8};
    const std::vector<Complex> found = impedances(
        hertz,
        fmt::format(R"({{ surfaces = ["ymin", "ymax"], type = "impedance", conductivity = {} }})",
                    conductivity),
        GetParam(),
        ends_by_itself ? std::vector<std::string>{} : std::vector<std::string>{"solver.end_time=2e-8"});
    for (std::size_t i = 0; i < hertz.size(); ++i) {
      const Complex s(0, two_pi * hertz[i]);
      const Complex series = (s * si::mu0 * gap + 2.0 * std::sqrt(s * si::mu0 / conductivity)) / width;
      const Complex shunt = s * si::eps0 * width / gap;
      const Complex exact = std::sqrt(series / shunt) * std::tanh(std::sqrt(series * shunt) * length);
      worst.note(found[i].real() / exact.real() - 1);
      worst.note(found[i].imag() / exact.imag() - 1);
    }
  }
  EXPECT_LT(worst.shown_as("resistance and reactance"), 0.01);
}

TEST_P(LowEdge, GivesTheLossOfAThroughLine) {
  const Network network = Outcome(guide(width, gap, {length}, {1, 1, 1}), R"(
      solver.order = 2
      boundary = [{ surfaces = ["xmin", "xmax"], type = "pmc" }, { surfaces = ["ymin", "ymax"], type = "impedance", conductivity = 1e4 }]
      port = [{ type = "lumped", surface = "zmin" }, { type = "lumped", surface = "zmax" }]
      monitor = [{ type = "s_parameters", name = "s", band = [5e6, 3e9], frequencies = [5e6] }])",
                                  GetParam())
                              .network("s.s2p");
  const double ohms = 2 * std::sqrt(two_pi * 5e6 * si::mu0 / (2 * 1e4)) * length / width;
  EXPECT_NEAR((1 - std::norm(network.s11.at(0)) - std::norm(network.s21.at(0))) / (ohms / 50), 1, 0.02);
}

TEST_P(LowEdge, FollowsARelaxationThatOutlastsTheRun) {
  Worst worst;
  for (const double relaxation : {1e-8, 1e-7, 1e-6}) {
    const double omega = two_pi * 1e6;
    const Complex index = std::sqrt(2.0 + 1.0 / Complex(1, omega * relaxation));
    const Complex exact =
        si::z0 * gap / width / index / std::tanh(Complex(0, omega * length / si::c0) * index);
    const Complex found =
        impedances({1e6}, open_end, GetParam(),
                   {fmt::format("material=[{{regions = 1, permittivity = 2, poles = [{{type = 'debye', "
                                "strength = 1, relaxation_time = {}}}]}}]",
                                relaxation)})
            .front();
    worst.note(found.real() / exact.real() - 1);
    worst.note(found.imag() / exact.imag() - 1);
  }
  EXPECT_LT(worst.shown_as("resistance and reactance"), 0.02);
}

TEST_P(LowEdge, HoldsALossTangent) {
  const Complex found = impedances({5e6}, open_end, GetParam(),
                                   {"material=[{regions = 1, permittivity = 4, loss_tangent = 0.02}]"})
                            .front();
  EXPECT_NEAR(-found.real() / found.imag(), 0.02, 1e-3);
}

}  // namespace
}  // namespace curlew::test
