// Formulas in t, however narrow, fast or abrupt.
#include <fmt/format.h>

#include <numbers>
#include <random>

#include "core/constants.hpp"
#include "signal/waveform.hpp"
#include "support/open_cases.hpp"
#include "support/worst.hpp"

namespace curlew::test {
namespace {

using std::numbers::pi;
using testing::HasSubstr;

WaveformSurvey survey_of(const std::string& text, double end_time = 2e-9) {
  return survey_waveform(Formula(text, {}), end_time, 2e-10);
}

TEST(WaveformSurvey, AsksForARadianOfASineWhereverItHides) {
  EXPECT_NEAR(survey_of("sin(1e11 * t)").longest_step * 1e11, 1, 0.05);
  EXPECT_NEAR(survey_of("sin(1e13 * t) * exp(-((t - 0.7e-6) / 3e-12)^2)", 1e-6).longest_step * 1e13, 1, 0.15);
  EXPECT_EQ(survey_of("1 + 1e9 * t").longest_step, INFINITY);
}

TEST(WaveformSurvey, DoesNotChaseTheTipOfARoot) {
  for (const char* root :
       {"sqrt(t / 1e-9)", "(t / 1e-9)^0.3 * exp(-t / 1e-9)", "sqrt(max(0, 1 - ((t - 1e-9) / 5e-10)^2))"}) {
    EXPECT_GT(survey_waveform(Formula(root, {}), 2e-9, 8e-12).longest_step, 3e-13) << root;
  }
}

TEST(WaveformSurvey, GoesByWhatAFormulaDoesAndNotByItsText) {
  for (const char* smooth :
       {"t > 1 ? 0 : sin(1e9 * t)", "t < 1e-9 ? 1e9 * t : 1", "sin(1e10 * (t - 1e-9)) / (t - 1e-9)"}) {
    const WaveformSurvey survey = survey_of(smooth);
    EXPECT_THAT(survey.jumps, testing::IsEmpty()) << smooth;
    EXPECT_GT(survey.longest_step, 1e-10) << smooth;
  }
  for (const char* abrupt :
       {"sign(t - 1e-9)", "abs(t - 1e-9) / (t - 1e-9)", "2 * atan(1 / (t - 1e-9)) / pi"}) {
    const WaveformSurvey survey = survey_of(abrupt);
    ASSERT_EQ(survey.jumps.size(), 1) << abrupt;
    EXPECT_NEAR(survey.jumps[0].after, 1e-9, 1e-20) << abrupt;
    EXPECT_NEAR(survey.jumps[0].height, 2, 1e-6) << abrupt;
  }
  EXPECT_EQ(survey_of("sign(sin(2 * pi * 1e10 * t + 1))").jumps.size(), 40);
}

/// A uniform current between two plates charges them, so that E is the waveform's integral over -ε0.
double integral_by_a_run(const std::string& waveform, Backend backend) {
  const Outcome run(TestBox{.cells = {1, 1, 1}}(),
                    fmt::format(R"(
      solver = {{ order = 1, end_time = 1e-8, precision = "double" }}
      boundary = [{{ surfaces = ["ymin", "ymax", "zmin", "zmax"], type = "pmc" }}]
      source = [{{ type = "current", density = [1, 0, 0], waveform = "{}" }}]
      monitor = [{{ type = "probe", position = [0.4, 0.5, 0.7], every = 1 }}])",
                                waveform),
                    backend);
  return -si::eps0 * run.table("probe")["Ex_V_per_m"].back();
}

using FormulaWaveforms = OnEachBackend;
CURLEW_ON_EACH_BACKEND(FormulaWaveforms);

TEST_P(FormulaWaveforms, OfAnyWidthAndPlaceDeliverTheirCharge) {
  std::mt19937 random(19);
  std::uniform_real_distribution<double> share;
  Worst worst;
  for (int trial = 0; trial < 6; ++trial) {
    const double width = 1e-9 * std::pow(0.02, share(random)), middle = 4e-9 + 2e-9 * share(random);
    const std::string x = fmt::format("((t - {}) / {})", middle, width);
    for (const auto& [shape, area] : std::initializer_list<std::pair<const char*, double>>{
             {"exp(-{0}^2)", std::sqrt(pi)},
             {"abs({0}) < 0.5", 1},
             {"max(0, 1 - abs({0}))", 1},
             {"sqrt(max(0, 1 - {0}^2))", pi / 2},
             {"tanh(10 * ({0} + 1)) - tanh(10 * {0})", 2},
             {"({0} > 0 && {0} < 3) ? exp(-{0}) : 0", 1 - std::exp(-3)}}) {
      worst.note(integral_by_a_run(fmt::format(fmt::runtime(shape), x), GetParam()) / (area * width) - 1);
    }
  }
  EXPECT_LT(worst.shown_as("charge"), 2e-3);
}

TEST_P(FormulaWaveforms, JumpAtTheirTrueTimes) {
  for (const double start : {0.0, 1e-13, 1e-10, 3.21e-9}) {
    EXPECT_NEAR(integral_by_a_run(fmt::format("t > {}", start), GetParam()), 1e-8 - start, 1e-12) << start;
  }
}

TEST_P(FormulaWaveforms, MayEndWithinTheFirstStep) {
  EXPECT_NEAR(integral_by_a_run("t > 0 && t < 1e-12", GetParam()) / 1e-12, 1, 2e-2);
}

TEST_P(FormulaWaveforms, ThatAreTooFastForAModeLeaveItAtRest) {
  // A current of the mode's shape gives it the energy |J(ω)|² V / (8 ε0).
  const auto energy = [](const std::string& waveform) {
    return Outcome(guide(0.1, 0.05, {0.08}, {3, 1, 2}),
                   fmt::format(R"toml(
        solver = {{ order = 3, end_time = 0.9e-9 }}
        source = [{{ type = "current", density = [0, "sin(pi * x / 0.1) * sin(pi * z / 0.08)", 0], waveform = "{}" }}]
        monitor = [{{ type = "energy", every = 1 }}])toml",
                               waveform),
                   GetParam())
        .table("energy")["field_J"]
        .back();
  };
  const double omega = pi * si::c0 * std::hypot(1 / 0.1, 1 / 0.08), unit = 0.1 * 0.05 * 0.08 / (8 * si::eps0);
  const double narrow = unit * pi * 1e-24, box = unit * std::pow(2 / omega * std::sin(omega * 6e-12), 2);
  EXPECT_NEAR(energy("exp(-((t - 0.5e-9) / 1e-12)^2)") / narrow, 1, 5e-3);
  EXPECT_NEAR(energy("(t > 5.03e-10 && t < 5.15e-10) ? 1 : 0") / box, 1, 5e-3);
  EXPECT_LT(energy("sin(2 * pi * 3e11 * t) * exp(-((t - 0.45e-9) / 1e-10)^2)"), 1e-6 * narrow);
}

TEST(Waveform, ThatWouldMakeTheRunEndlessIsRefused) {
  for (const char* waveform : {"sin(1e20 * t)", "sin(1e30 * t)", "exp(-((t - 5e-9) * 1e16)^2)"}) {
    EXPECT_THAT(input_error_of([&] { integral_by_a_run(waveform, Backend::cpu); }),
                HasSubstr("changes so fast"));
  }
}

TEST(InitialField, IsCheckedLikeABand) {
  const auto warnings = [](int half_waves) {
    return Outcome(TestBox{.cells = {3, 1, 3}}(),
                   fmt::format(R"toml(solver.steps = 1
        initial.E = [0, "sin({0} * pi * x) * sin(pi * z)", 0])toml",
                               half_waves),
                   Backend::cpu)
        .warnings();
  };
  EXPECT_THAT(warnings(2), testing::IsEmpty());
  for (const int half_waves : {7, 9, 18}) {
    EXPECT_THAT(warnings(half_waves), testing::Contains(HasSubstr("does not resolve the [initial] field")));
  }
}

}  // namespace
}  // namespace curlew::test
