#include <fmt/format.h>

#include "core/constants.hpp"
#include "support/open_cases.hpp"
#include "support/runs.hpp"
#include "support/same_results.hpp"
#include "support/worst.hpp"

namespace curlew::test {
namespace {

using std::numbers::pi;
using testing::HasSubstr;

/// A quarter of a square cavity between two square pipes.
constexpr const char* cavity = R"(
  length_unit = "mm"
  solver = { order = 3 }
  model.solid = [{ name = "vacuum", box = { min = [0, 0, -20], max = [12, 12, 50] } },
                 { name = "vacuum", box = { min = [0, 0, 0], max = [45, 45, 30] } }]
  material = [{ regions = "vacuum" }]
  boundary = [{ surfaces = "xmin", type = "pmc", symmetry = true }, { surfaces = "ymin", type = "pmc", symmetry = true },
              { surfaces = ["zmin", "zmax"], type = "beam_pipe" }]
  monitor = [{ type = "wake", bunch_length = 25, length = 300 }])";

constexpr const char* pipe = R"(
  length_unit = "mm"
  solver = { order = 2 }
  model.solid = [{ name = "pipe", cylinder = { axis = [0, 0, 60], radius = 15 } }]
  material = [{ regions = "pipe" }]
  boundary = [{ surfaces = ["zmin", "zmax"], type = "beam_pipe" }]
  monitor = [{ type = "wake", bunch_length = 15, length = 200, offset = [3, 0] }])";

/// Over the peak of the first.
double difference(const Outcome& one, const Outcome& other, const std::string& column) {
  const std::vector<double> first = one.table("wake")[column], second = other.table("wake")[column];
  EXPECT_EQ(first.size(), second.size());
  Worst peak, error;
  for (std::size_t i = 0; i < first.size(); ++i) {
    peak.note(first[i]);
    error.note(first[i] - second.at(i));
  }
  return error.shown_as("difference of " + column) / peak.shown_as("its peak");
}

Columns modes_of_the_cavity(Backend backend, double beta, double top_hertz,
                            std::vector<std::string> overrides = {}) {
  overrides.insert(
      overrides.end(),
      {"solver.accuracy=0.5", "model.solid[0].box={min=[0, 0, -40], max=[12, 12, 70]}",
       fmt::format(
           "monitor=[{{type='resonances', band=[2e9, {}], beam_axis=[[0, 0, -40], [0, 0, 70]], beta={}}}]",
           top_hertz, beta)});
  return Outcome(as_in_the_case, cavity, backend, overrides).table("resonances");
}

using Wakes = OnEachBackend;
CURLEW_ON_EACH_BACKEND(Wakes);

TEST_P(Wakes, HaveTheLossAndTheImpedanceOfTheModes) {
  for (const double beta : {1.0, 0.8}) {
    Columns modes = modes_of_the_cavity(GetParam(), beta, 4e9);
    const Outcome run(as_in_the_case, cavity, GetParam(), {fmt::format("monitor[0].beta={}", beta)},
                      beta == 1 ? 3 : 1);
    double loss = 0;
    for (std::size_t i = 0; i < modes["Q"].size(); ++i) {
      const double omega = two_pi * modes["frequency_Hz"][i];
      loss += omega * modes["R_over_Q_ohm"][i] / 4 * std::exp(-std::pow(omega * 0.025 / (beta * si::c0), 2));
    }
    EXPECT_NEAR(run.summary("/results/wake/loss_factor_V_per_C") / loss, 1, 0.02) << beta;

    // The wake ends after two periods, but its pole is that of an endless ringing.
    Columns table = run.table("wake_impedance");
    const double hertz = modes["frequency_Hz"][0];
    const auto reactance_near = [&](double share) {
      const auto row =
          std::ranges::lower_bound(table["frequency_Hz"], share * hertz) - table["frequency_Hz"].begin();
      const double ratio = table["frequency_Hz"][row] / hertz;
      EXPECT_LT(std::abs(table["Zz_real_ohm"][row]), 0.05 * std::abs(table["Zz_imag_ohm"][row]));
      return std::pair(table["Zz_imag_ohm"][row], modes["R_over_Q_ohm"][0] / 2 / (1 / ratio - ratio));
    };
    const auto below = reactance_near(0.92), above = reactance_near(1.08);
    EXPECT_NEAR((below.first - above.first) / (below.second - above.second), 1, 0.05) << beta;
  }
}

// The modes' kicks come from the force itself, and the wake's from Ez by the Panofsky-Wenzel theorem.
TEST_P(Wakes, KickAsTheDipoleModesDo) {
  constexpr double offset = 1e-3, rms = 0.032;  // so long that modes above 5 GHz hardly ring
  Columns modes = modes_of_the_cavity(GetParam(), 1, 5e9, {"boundary[0].type='pec'"});
  Columns wake = Outcome(as_in_the_case, cavity, GetParam(),
                         {"boundary[0].type='pec'", "monitor[0].offset=[1, 0]", "monitor[0].bunch_length=32"})
                     .table("wake");
  Worst error, peak;
  for (std::size_t row = 0; row < wake["s_m"].size(); ++row) {
    if (wake["s_m"][row] < 5 * rms) continue;
    double kick = 0;
    for (std::size_t i = 0; i < modes["Q"].size(); ++i) {
      const double k = two_pi * modes["frequency_Hz"][i] / si::c0;
      kick += offset * si::c0 * k * k * modes["transverse_R_over_Q_ohm"][i] / 2 *
              std::exp(-k * k * rms * rms / 2) * std::sin(k * wake["s_m"][row]);
    }
    peak.note(kick);
    error.note(wake["Wx_V_per_C"][row] - kick);
  }
  EXPECT_LT(error.shown_as("error"), 0.02 * peak.shown_as("peak"));
}

Outcome step_between(int first, int second, int length, Backend backend) {
  return {as_in_the_case,
          cavity,
          backend,
          {fmt::format("model.solid[0].box={{min=[0, 0, {0}], max=[{1}, {1}, 0]}}", -length, first),
           fmt::format("model.solid[1].box={{min=[0, 0, 0], max=[{1}, {1}, {0}]}}", length, second),
           "monitor[0].bunch_length=10", "monitor[0].length=60"}};
}

TEST_P(Wakes, OfAStepDoNotDependOnThePipesAndPayForTheBunchsField) {
  const Outcome out = step_between(12, 24, 10, GetParam()), in = step_between(24, 12, 10, GetParam());
  EXPECT_LT(difference(step_between(12, 24, 50, GetParam()), out, "Wz_V_per_C"), 0.02);
  // Both radiate alike, and the field in the wider pipe holds more energy.
  const double of_the_field = std::log(2.0) / (two_pi * si::eps0) / (2 * std::sqrt(pi) * 0.01);
  const auto loss_of = [](const Outcome& run) { return run.summary("/results/wake/loss_factor_V_per_C"); };
  EXPECT_NEAR((loss_of(out) - loss_of(in)) / (2 * of_the_field), 1, 0.02);
}

TEST_P(Wakes, OfAResistivePipeAreThoseOfAThickWall) {
  Columns table = Outcome(as_in_the_case, pipe, GetParam(),
                          {"boundary[1]={surfaces='pipe', type='impedance', conductivity=5.8e7}"}, 2)
                      .table("wake_impedance");
  constexpr double radius = 0.015, offset = 0.003, square = offset * offset / (radius * radius);
  Worst along, across;
  for (std::size_t row = 100; row < 600; ++row) {
    const double hertz = table["frequency_Hz"].at(row);
    const Complex wall = Complex(1, 1) * std::sqrt(pi * hertz * si::mu0 / 5.8e7) * 0.06 / (two_pi * radius);
    along.note(std::abs(Complex(table["Zz_real_ohm"][row], table["Zz_imag_ohm"][row]) / wall * (1 - square) /
                            (1 + square) -
                        1.0));
    const Complex kick = wall * si::c0 / (pi * hertz) * offset / std::pow(radius * (1 - square), 2);
    across.note(std::abs(Complex(table["Zx_real_ohm"][row], table["Zx_imag_ohm"][row]) / kick - 1.0));
  }
  EXPECT_LT(along.shown_as("error of Zz"), 0.02);
  EXPECT_LT(across.shown_as("error of Zx"), 0.05);
}

TEST_P(Wakes, LeaveAProbeTheTotalField) {
  const Outcome run(as_in_the_case, pipe, GetParam(),
                    {"monitor[1]={type='probe', position=[-7, 0, 30]}", "monitor[0].charge='-2 pC'"});
  // The bunch's image lies at 75 mm.
  const double exact = 2e-12 / (two_pi * si::eps0 * std::sqrt(two_pi) * 0.015) * (1 / 0.01 - 1 / 0.082);
  EXPECT_NEAR(std::ranges::max(run.table("probe")["Ex_V_per_m"]) / exact, 1, 0.01);
  EXPECT_LT(std::abs(run.summary("/results/wake/loss_factor_V_per_C")), 1e6);
}

TEST_P(Wakes, LoseToAPortWhatItsSignalCarries) {
  // A resistor across a gap in the pipe's wall, as in a wall current monitor.
  const Outcome run(as_in_the_case, cavity, GetParam(),
                    {"model.solid[1].box={min=[0, 0, 10], max=[24, 24, 20]}",
                     "model.sheet=[{name='load', rectangle={min=[20, 4, 10], max=[20, 14, 20]}}]",
                     "port=[{type='lumped', surface='load', resistance=100}]", "monitor[0].length=500",
                     "monitor[1]={type='port'}"});
  Columns signal = run.table("port");
  double joules = 0;
  for (const double volts : signal["voltage_V"]) joules += 4 * volts * volts / 100 * signal["time_s"].at(1);
  EXPECT_NEAR(joules / 1e-18 / run.summary("/results/wake/loss_factor_V_per_C"), 1, 0.02);
}

TEST_P(Wakes, AreTheSameInAMovingWindow) {
  const auto run_with = [&](bool window, int ranks) {
    return Outcome(
        as_in_the_case, cavity, GetParam(),
        {"model.solid[0].box.max=[12, 12, 330]", "model.solid[1].box={min=[0, 0, 20], max=[18, 18, 280]}",
         "solver.order=2", "boundary[3]={surfaces='vacuum', type='impedance', conductivity=1e5}",
         "monitor[0].bunch_length=12", "monitor[0].length=66", fmt::format("monitor[0].window={}", window)},
        ranks);
  };
  const double change = difference(run_with(false, 2), run_with(true, 3), "Wz_V_per_C");
  EXPECT_GT(change, 0);
  EXPECT_LT(change, 1e-4);
}

TEST(WakeRuns, TakeAProfileFromATableAndGoOnAfterACheckpoint) {
  const ScratchFolder folder;
  std::string table = "s_mm,density\n";
  for (int s = -120; s <= 120; s += 2) table += fmt::format("{},{}\n", 40 - s, 7 * std::exp(-s * s / 1250.0));
  folder.write("bunch.csv", table);
  const fs::path file = folder.write("case.toml", cavity);
  const auto run = [&](int ranks) {
    run_on(ranks, {file,
                   folder / "out",
                   {"solver.backend=cpu", "solver.order=2", "checkpoint.every_steps=90",
                    "monitor[0]={type='wake', profile='bunch.csv', length=300}"},
                   true});
    return std::ranges::min(read_csv(folder / "out/wake.csv")["Wz_V_per_C"]);
  };
  const double whole = run(1);
  Communicator::world().barrier();
  Communicator::world().on_root([&] { fs::remove(checkpoints_in(folder / "out").back()); });
  EXPECT_NEAR(run(2) / whole, 1, 1e-5);
  const Outcome gaussian(as_in_the_case, cavity, Backend::cpu, {"solver.order=2"});
  EXPECT_NEAR(whole / std::ranges::min(gaussian.table("wake")["Wz_V_per_C"]), 1, 5e-3);
}

TEST(WakeRuns, GiveNoKickFactorWhereAMirrorCancelsTheDipole) {
  const Outcome run(as_in_the_case, cavity, Backend::cpu, {"solver.order=2", "monitor[0].offset=[1, 0]"});
  EXPECT_GT(run.summary("/results/wake/loss_factor_V_per_C"), 0);
  EXPECT_TRUE(std::isnan(run.summary("/results/wake/kick_factor_V_per_C_per_m")));
}

TEST(WakeRuns, RefuseWhatCannotWork) {
  const Mesh box = TestBox{.cells = {2, 2, 2}}();
  const auto refusal_with = [&](const std::string& change) {
    return refusal_of(box, R"(boundary = [{ surfaces = ["zmin", "zmax"], type = "beam_pipe" }]
                              monitor = [{ type = "wake", bunch_length = 0.5, offset = [0.4, 0.5] }])",
                      {change});
  };
  EXPECT_THAT(refusal_with("boundary[0].surfaces='zmin'"), HasSubstr("has no way out"));
  EXPECT_THAT(refusal_with("monitor[0].offset=[0, 0.5]"), HasSubstr("symmetry = true"));
  EXPECT_THAT(refusal_with("monitor[0].test_offset=[2, 0.5]"), HasSubstr("test_offset"));
  EXPECT_THAT(refusal_of(as_in_the_case, pipe,
                         {"model.sheet=[{name='foil', disk={center=[0, 0, 30], normal=[0, 0, 1], radius=8}}]",
                          "boundary[1]={surfaces='foil', type='pec'}"}),
              HasSubstr("meets a wall"));
  EXPECT_THAT(refusal_with("material=[{regions=1, permittivity=2}]"), HasSubstr("holds vacuum"));
  EXPECT_THAT(refusal_with("solver.end_time=1e-9"), HasSubstr("this wake takes until"));
  EXPECT_THAT(refusal_with("monitor[1]={type='energy'}"), HasSubstr("takes only these monitors"));
  EXPECT_THAT(refusal_with("monitor[1]={type='wake', name='other', bunch_length=0.3}"),
              HasSubstr("one bunch"));
}

}  // namespace
}  // namespace curlew::test
