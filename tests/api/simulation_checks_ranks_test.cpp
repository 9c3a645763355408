// A Simulation is held to what a run is.
#include <sstream>

#include "core/constants.hpp"
#include "curlew/curlew.hpp"
#include "parallel/threaded_rows.hpp"
#include "support/environment.hpp"

namespace curlew::test {
namespace {

using testing::HasSubstr;

/// An even current between two plates with magnetic side walls only charges them, so that E is -∫J dt / ε0.
Case capacitor(const std::string& waveform) {
  return Case::from_text(R"(
      mesh.box = { min = [0, 0, 0], max = [1, 1, 1], cells = [1, 1, 2] }
      solver = { order = 1, precision = "double", backend = "cpu" }
      boundary = [{ surfaces = ["xmin", "xmax", "ymin", "ymax"], type = "pmc" }]
      source = [{ type = "current", density = [0, 0, 1], waveform = ")" +
                         waveform + R"(" }])");
}

double charge_per_area(const Simulation& simulation) {
  return -si::eps0 * simulation.sample_at({0.4, 0.3, 0.2}).E[2];
}

std::string log_of(const Case& setup, const std::function<void(Simulation&)>& use = {}) {
  std::ostringstream text;
  Simulation simulation(setup, {&text});
  if (use) use(simulation);
  std::string messages = text.str();
  Communicator::world().broadcast(messages);
  return messages;
}

TEST(Simulations, FollowWaveformsThatTheMeshsStepWouldMiss) {
  const double end = 1e-9;
  for (const auto& [waveform, exact] :
       {std::pair{"exp(-((t - 0.5e-9) / 1e-11)^2)", 1e-11 * std::sqrt(std::numbers::pi)},
        {"(t > 5.03e-10 && t < 6.15e-10) ? 1 : 0", 1.12e-10},
        {"t > 0.5e-9", 0.5e-9}}) {
    SCOPED_TRACE(waveform);
    Simulation at_once(capacitor(waveform), {nullptr}), in_pieces(capacitor(waveform), {nullptr}),
        with_an_end(capacitor(waveform).set("solver.end_time", 4 * end), {nullptr});
    at_once.step_to(end);
    for (int piece = 1; piece <= 10; ++piece) in_pieces.step_to(end * piece / 10);
    with_an_end.step_to(4 * end);
    EXPECT_NEAR(charge_per_area(at_once) / exact, 1, 1e-4);
    EXPECT_NEAR(charge_per_area(in_pieces) / exact, 1, 1e-4);
    const double later = waveform[0] == 't' ? 3 * end : 0;
    EXPECT_NEAR(charge_per_area(with_an_end) / (exact + later), 1, 2e-3);
  }
}

TEST(Simulations, RefuseWhatARunRefuses) {
  EXPECT_THAT(input_error_of([] { Simulation(capacitor("t > 1").set("solver.end_time", 1e-9), {nullptr}); }),
              HasSubstr("drives nothing"));

  Simulation ending(capacitor("sqrt(1 - t / 3e-9)^8"), {nullptr});
  ending.step_to(2e-9);
  ending.step_to(2.5e-9);
  EXPECT_THAT(input_error_of([&] { ending.step_to(4e-9); }), HasSubstr("not finite"));

  Simulation linear(capacitor("t > 1e-9").set("solver.integrator", "linear54"), {nullptr});
  EXPECT_THAT(input_error_of([&] { linear.step_to(2e-9); }), HasSubstr("covers the stepping"));

  Case copper = capacitor("1").set("material", "[{ regions = 1, conductivity = 5.8e7 }]");
  EXPECT_THAT(log_of(copper), HasSubstr("this medium is stiff"));
  EXPECT_THAT(input_error_of([&] { Simulation(copper, {nullptr}).step_to(1e-11); }), HasSubstr("stiff"));
}

TEST(Simulations, PointOutWhatTheMeshCannotResolve) {
  EXPECT_THAT(log_of(capacitor("1").set("source[0].band", "[1e9, 2e9]")), HasSubstr("points per wavelength"));
  const auto log_of_a_wave = [](double radians_per_metre) {
    return log_of(capacitor("1"), [&](Simulation& simulation) {
      simulation.set_fields([&](const Vector& at) { return Fields{{std::cos(radians_per_metre * at[2])}}; });
    });
  };
  EXPECT_THAT(log_of_a_wave(30), HasSubstr("does not resolve"));
  EXPECT_THAT(log_of_a_wave(0.1), testing::Not(HasSubstr("does not resolve")));
}

}  // namespace
}  // namespace curlew::test
