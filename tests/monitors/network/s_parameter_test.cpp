// Ports and S-parameters, against transmission lines.
#include <fmt/format.h>

#include "signal/band_filter.hpp"
#include "support/guides.hpp"
#include "support/worst.hpp"

namespace curlew::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

using SParameters = OnEachBackend;
CURLEW_ON_EACH_BACKEND(SParameters);

TEST_P(SParameters, OfAPlugAreExact) {
  const Outcome run(plugged_guide(5, {3, 2}), plug_case, GetParam());
  EXPECT_THAT(run.warnings(), IsEmpty());
  const Network network = run.network("plug.s2p");
  EXPECT_LT(plug_error(network, 2.25), 5e-3);
  EXPECT_EQ(network.hertz.front(), 8.2e9);
  EXPECT_LT(run.summary("/results/plug/reciprocity"), 1e-3);
  EXPECT_LT(run.summary("/results/plug/passivity"), 1e-3);
}

TEST_P(SParameters, OfALossyPlugAreExactAndBalance) {
  const Outcome run(plugged_guide(), plug_case, GetParam(),
                    {"solver.order=4", "material[1].permittivity=4.4", "material[1].conductivity=0.05"});
  EXPECT_LT(plug_error(run.network("plug.s2p"), 4.4, 0.05), 5e-3);
  EXPECT_LT(run.summary("/results/plug/power_balance"), 2e-3);
}

TEST_P(SParameters, BetweenTwoMediaAreUnitaryAndSymmetric) {
  const Outcome run(
      plugged_guide(), plug_case, GetParam(),
      {"solver.order=4", "material[2].permittivity=1.4", R"(monitor[0].band=["8 GHz", "10.8 GHz"])"});
  const Network s = run.network("plug.s2p");
  ASSERT_EQ(s.s22.size(), 43);
  Worst error;
  for (std::size_t i = 0; i < s.hertz.size(); ++i) {
    error.note(std::norm(s.s11[i]) + std::norm(s.s21[i]) - 1);
    error.note(std::norm(s.s22[i]) + std::norm(s.s12[i]) - 1);
    error.note(std::abs(s.s11[i] * std::conj(s.s12[i]) + s.s21[i] * std::conj(s.s22[i])));
    error.note(std::abs(s.s12[i] - s.s21[i]));
  }
  EXPECT_LT(error.shown_as("from unitary and symmetric"), 1e-3);
}

TEST_P(SParameters, WaitForThePulseToCrossLongLeads) {
  const Outcome run(plugged_guide(60, {2, 1}), plug_case, GetParam(),
                    {"port[0].reference_offset=60", "port[1].reference_offset=60"});
  EXPECT_LT(plug_error(run.network("plug.s2p"), 2.25), 5e-3);
}

using LongSParameters = WithModels<OnGpu>;

TEST_F(LongSParameters, WithLeadsOfHalfAMetre) {
  const Outcome run(plugged_guide(500, {5, 2}), plug_case, Backend::cuda,
                    {"port[0].reference_offset=500", "port[1].reference_offset=500"});
  EXPECT_THAT(run.warnings(), IsEmpty());
  EXPECT_LT(plug_error(run.network("plug.s2p"), 2.25), 5e-3);
}

TEST_P(SParameters, OfAMatchedLineBetweenLumpedPorts) {
  // Plates 6 mm wide and 2 mm apart, between magnetic walls.
  const Outcome run(guide(6, 2, {30}, {2, 1, 8}),
                    fmt::format(R"(
    length_unit = "mm"
    boundary = [{{ surfaces = ["xmin", "xmax"], type = "pmc" }}]
    port = [{{ type = "lumped", surface = "zmin", resistance = {0} }}, {{ type = "lumped", surface = "zmax", resistance = {0} }}]
    monitor = [{{ type = "s_parameters", name = "line", band = [0, "15 GHz"], frequencies = 30 }}])",
                                si::z0 / 3),
                    GetParam());
  EXPECT_THAT(run.warnings(), IsEmpty());
  const Network s = run.network("line.s2p");
  ASSERT_EQ(s.s22.size(), 30);
  Worst error;
  for (std::size_t i = 0; i < s.hertz.size(); ++i) {
    const Complex delay = std::polar(1.0, -two_pi * s.hertz[i] * 0.03 / si::c0);
    for (const Complex own : {s.s11[i], s.s22[i], s.s21[i] - delay, s.s12[i] - delay}) {
      error.note(std::abs(own));
    }
  }
  EXPECT_LT(error.shown_as("error in S"), 1e-3);
  EXPECT_NEAR(run.table("line")["Z1_input_real_ohm"].back(), si::z0 / 3, 0.3);
}

TEST_P(SParameters, ALumpedPortInsideSeesBothWaysInParallel) {
  const Outcome run(TestBox{.cells = {8, 1, 1}, .bounds = {{0, 0, 0}, {32, 2, 6}}, .sheet_at_x = 12}(), R"(
    length_unit = "mm"
    boundary = [{ surfaces = ["zmin", "zmax"], type = "pmc" }, { surfaces = ["xmin", "xmax"], type = "absorbing" }]
    port = [{ type = "lumped", surface = 7 }]
    monitor = [{ type = "s_parameters", name = "tap", band = ["1 GHz", "10 GHz"], frequencies = 10 }])",
                    GetParam());
  const Network s = run.network("tap.s1p");
  ASSERT_EQ(s.s11.size(), 10);
  for (const Complex own : s.s11) EXPECT_LT(std::abs(own - (si::z0 / 6 - 50) / (si::z0 / 6 + 50)), 1e-3);
  EXPECT_LT(run.summary("/results/tap/power_balance"), 1e-3);
}

constexpr const char* coax_case = R"(
  length_unit = "mm"
  material = [{ regions = "first" }, { regions = "second" }]
  port = [{ type = "waveguide", surface = "in", reference_offset = 6 }, { type = "waveguide", surface = "out", reference_offset = 6 }]
  monitor = [{ type = "s_parameters", name = "step", band = [0, "10 GHz"], frequencies = 20 }])";

/// Between lines of two impedances, with a capacitance across the joint.
double step_error(const Outcome& run, double first, double second, double farads) {
  EXPECT_NEAR(run.table("step")["Z1_line_real_ohm"].at(0) / first, 1, 2e-3);
  EXPECT_NEAR(run.table("step")["Z2_line_real_ohm"].at(0) / second, 1, 2e-3);
  const Network s = run.network("step.s2p");
  Worst error;
  for (std::size_t i = 0; i < s.hertz.size(); ++i) {
    const Complex total(1 / first + 1 / second, two_pi * s.hertz[i] * farads);
    error.note(std::abs(s.s11[i] - (2 / first / total - 1.0)));
    error.note(std::abs(s.s22[i] - (2 / second / total - 1.0)));
    error.note(std::abs(s.s21[i] - 2 / std::sqrt(first * second) / total));
  }
  return error.shown_as("error in S");
}

double coax_impedance(double inner) { return si::z0 / two_pi * std::log(2.3 / inner); }

using Coax = WithModels<OnEachBackend>;
CURLEW_ON_EACH_BACKEND(Coax);

TEST_P(Coax, AStepInTheMedium) {
  const Outcome run("coarse_coax", coax_case, GetParam(),
                    {"solver.order=2", "material[1].permittivity=2.25"});
  EXPECT_LT(step_error(run, coax_impedance(1), coax_impedance(1) / 1.5, 0), 5e-3);
}

TEST_F(LongSParameters, AStepInTheInnerConductor) {
  // Somlo's formula (1967), which is good to 0.03 pF for each metre of the outer circumference.
  const double gap_ratio = (2.3 - 1.6) / (2.3 - 1), squared = gap_ratio * gap_ratio;
  const double farads_per_metre =
      si::eps0 / std::numbers::pi *
          ((squared + 1) / gap_ratio * std::log((1 + gap_ratio) / (1 - gap_ratio)) -
           2 * std::log(4 * gap_ratio / (1 - squared))) +
      1.11e-13 * (1 - gap_ratio) * (2.3 - 1);
  const Outcome run("coaxial_step", coax_case, Backend::cuda);
  EXPECT_THAT(run.warnings(), IsEmpty());
  EXPECT_LT(step_error(run, coax_impedance(1), coax_impedance(1.6), two_pi * 2.3e-3 * farads_per_metre),
            5e-3);
}

TEST(Ports, SayWhenTheBandIsNotThatOfOneMode) {
  const Outcome run(plugged_guide(), plug_case, Backend::cpu,
                    {R"(monitor[0].band=["6 GHz", "14 GHz"])", "solver.end_time=1e-9"});
  EXPECT_THAT(run.warnings(), Contains(HasSubstr("port 1 is below cutoff up to 6.55")));
  EXPECT_EQ(run.table("plug")["unlisted_power1"].size(), 43) << "the second mode starts at 13.1 GHz";
}

TEST(Ports, ASquareGuideTakesThePolarisationThatIsAskedFor) {
  const std::vector<std::string> empty{"material[1].permittivity=1", "port[0].polarization=[1,0,0]"};
  const auto passed = [&](const std::string& polarization) {
    std::vector<std::string> overrides = empty;
    overrides.push_back("port[1].polarization=" + polarization);
    return Outcome(guide(20, 20, {5, 5, 5}, {2, 2, 3}), plug_case, Backend::cpu, overrides)
        .network("plug.s2p")
        .s21.at(20);
  };
  EXPECT_NEAR(std::abs(passed("[1,0,0]")), 1, 0.01);
  EXPECT_NEAR(std::abs(passed("[0,1,0]")), 0, 0.01);
}

TEST(Ports, LaunchThePowerThatIsAskedFor) {
  const Outcome run(plugged_guide(), plug_case, Backend::cpu,
                    {"material[1].permittivity=1", "solver.end_time=5e-9",
                     R"(source=[{type = "port", port = 1, power = 2, frequency = 7.5e9, ramp = 2e-9}])",
                     R"(monitor=[{type = "probe", position = [11.43, 5, 9]}])"});
  const std::vector<double> field = run.table("probe")["Ey_V_per_m"];
  const double peak = largest_of(std::span(field).last(field.size() / 10));
  const double impedance = two_pi * 7.5e9 * si::mu0 / wr90_propagation(7.5e9, 1).imag();
  EXPECT_NEAR(peak * peak * 1e-6 * wr90_width * wr90_height / (4 * impedance), 2, 0.02);
}

TEST(Ports, WhatCannotWorkIsRefused) {
  const auto refusal = [](const std::string& change) {
    return refusal_of(plugged_guide(), plug_case, {change});
  };
  EXPECT_THAT(refusal("material[2].permittivity=[[2,0,1],[0,2,0],[1,0,2]]"),
              HasSubstr("no principal axis along the line"));
  EXPECT_THAT(refusal("port[0].polarization=[1,0,0]"), HasSubstr("no E along"));
  EXPECT_THAT(refusal("monitor[0].theta=0.1"), HasSubstr("for Floquet ports"));
  EXPECT_THAT(refusal("monitor[0].reference_impedance=[50,60,70]"), HasSubstr("each of the 2 modes"));
  EXPECT_THAT(refusal("port[1].surface=zmin"), HasSubstr("zmin"));
  EXPECT_THAT(refusal("material[2].pml=true"), HasSubstr("lies in the PML"));
  EXPECT_THAT(refusal("port=[]"), HasSubstr("no [[port]]"));
}

}  // namespace
}  // namespace curlew::test
