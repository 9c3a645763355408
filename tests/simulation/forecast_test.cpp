// How long a run that ends by itself is said to take.
#include "simulation/model/forecast.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "support/assembled.hpp"
#include "support/guides.hpp"

namespace curlew::test {
namespace {

using testing::HasSubstr;

constexpr const char* ringing_box = R"(
  length_unit = "mm"
  solver.order = 2
  source = [{ type = "dipole", position = [31, 42, 53], direction = [1, 1, 1], band = [2e9, 3e9] }]
  monitor = [{ type = "resonances" }])";

Mesh box() { return guide(100, 90, {80}, {2, 2, 2}); }

TEST(TheTransit, IsThatOfAGuidesSlowestGroupVelocity) {
  Assembled empty(plugged_guide(), plug_case, {"material[1].permittivity=1", "monitor[0].band=[7e9, 9e9]"});
  const double group_velocity = si::c0 * std::sqrt(1 - std::pow(1e3 * si::c0 / (2 * wr90_width) / 7e9, 2));
  const double diagonal = 1e-3 * std::hypot(wr90_width, wr90_height, 20);
  EXPECT_NEAR(empty.run().timescales()->crossing * group_velocity / diagonal, 1, 0.015);
}

TEST(TheTransit, IsThatOfAPlasmasGroupVelocity) {
  Assembled plasma(
      box(), ringing_box,
      {"material=[{regions = 1, poles = [{type = 'drude', plasma_frequency = 1.8e9, damping = 1e6}]}]",
       "source[0].band=[2e9, 2.02e9]"});
  const double group_velocity = si::c0 * std::sqrt(1 - 0.9 * 0.9);
  EXPECT_NEAR(plasma.run().timescales()->crossing * group_velocity / std::hypot(0.1, 0.09, 0.08), 1, 0.01);
}

TEST(AForecast, SaysWhyThereCanBeNone) {
  const auto obstacle = [](const Mesh& mesh, const char* toml, const std::vector<std::string>& overrides) {
    return forecast_of(Assembled(mesh, toml, overrides).run()).value().obstacle.value_or("none");
  };
  const std::string lossy = "material=[{regions = 1, conductivity = 1e-4}]";
  const std::string spectrum = "monitor=[{type = 'spectrum', frequencies = 1}]";
  EXPECT_THAT(obstacle(plugged_guide(), plug_case, {"monitor[0].band=[6.6e9, 9e9]"}),
              HasSubstr("cutoff of port 1"));
  EXPECT_THAT(obstacle(plugged_guide(), plug_case, {"monitor[0].band=[9e9, 14e9]"}),
              HasSubstr("higher mode"));
  EXPECT_THAT(obstacle(box(), ringing_box, {lossy, "monitor=[{type = 'energy'}]"}), HasSubstr("their Q"));
  EXPECT_THAT(obstacle(box(), ringing_box, {lossy, spectrum, "source[0].band=[4e9, 8e9]"}),
              HasSubstr("Weyl"));
  EXPECT_EQ(obstacle(box(), ringing_box, {lossy, spectrum}), "none");
  EXPECT_FALSE(forecast_of(Assembled(box(), ringing_box, {"solver.end_time=1e-7"}).run()));
}

/// Checks a case, and then runs it.
void expect_the_forecast_to_hold(const Mesh& mesh, const std::string& toml, const std::string& change) {
  const ScratchFolder folder;
  folder.write("model.msh", Model(mesh).text);
  folder.write("case.toml", toml);
  const ProgramResult check =
      run_program(1,
                  {"check", "case.toml", "--json", "--set", "mesh.file=model.msh", "--set",
                   "solver.backend=cpu", "--set", "solver.order=2", "--set", change},
                  folder);
  ASSERT_EQ(check.status, 0) << check.messages;
  const auto report = nlohmann::json::parse(check.output);
  ASSERT_FALSE(report.contains("no_forecast"));

  const Outcome run(mesh, toml, Backend::cpu, {"solver.order=2", change});
  const double seconds = run.summary("/steps") * run.summary("/time_step_s") / report["passes"].get<double>();
  const auto [least, most] = report["simulated_time_range_s"].get<std::array<double, 2>>();
  fmt::print("{:.3g} s, forecast as {:.3g} to {:.3g}\n", seconds, least, most);
  EXPECT_GE(seconds, least * (1 - 1e-9));
  EXPECT_LE(seconds, most);
  EXPECT_LT(std::abs(std::log(report["simulated_time_s"].get<double>() / seconds)), std::log(3));
}

TEST(AForecast, HoldsForAGuideFarFromItsCutoffAndCloseToIt) {
  for (const char* band : {"[8.2e9, 12.4e9]", "[9.9e9, 10.1e9]", "[6.8e9, 9e9]"}) {
    expect_the_forecast_to_hold(plugged_guide(), plug_case, fmt::format("monitor[0].band={}", band));
  }
}

TEST(AForecast, HoldsForACavitysResonances) {
  expect_the_forecast_to_hold(box(), ringing_box, "monitor[0].band=[2.1e9, 2.4e9]");
}

}  // namespace
}  // namespace curlew::test
