#include "core/constants.hpp"
#include "results/error_bar.hpp"
#include "results/summary_file.hpp"
#include "support/open_cases.hpp"
#include "support/worst.hpp"

namespace curlew::test {
namespace {

using std::numbers::pi;
using testing::HasSubstr;

constexpr const char* box = R"toml(
  mesh.box = { min = [0, 0, 0], max = [1, 1, 1], cells = [2, 2, 2] }
  solver = { end_time = "60 ns", backend = "cpu" }
  initial.E = [0, 0, "sin(pi * x) * sin(pi * y)"]
  monitor = [{ type = "probe", position = [0.4, 0.3, 0.6], every = "7 ns" }, { type = "resonances", band = [1.5e8, 2.5e8] }])toml";

TEST(Converge, ItsErrorBarsHoldTheExactAnswers) {
  const ScratchFolder folder;
  const ProgramResult result =
      run_program(2, {"converge", folder.write("box.toml", box), "--orders", "5,3,4", "--json"}, folder);
  ASSERT_EQ(result.status, 0) << result.messages;
  EXPECT_EQ(result.output, content_of(folder / "box.converge/convergence.json"));
  std::map<std::string, Json> bars;
  for (const Json study = Json::parse(result.output); const Json& bar : study["results"]) {
    bars[bar["quantity"]] = bar;
  }

  const double hertz = si::c0 / std::sqrt(2);
  const Json& frequency = bars.at("frequency_Hz");
  EXPECT_LT(std::abs(frequency["value"].get<double>() - hertz), frequency["error"].get<double>());
  EXPECT_LT(frequency["relative_error"].get<double>(), 1e-4);

  Columns probe = read_csv(folder / "box.converge/order_5/probe.csv");
  Worst error;
  for (std::size_t i = 0; i < probe["time_s"].size(); ++i) {
    error.note(probe["Ez_V_per_m"][i] -
               std::sin(0.4 * pi) * std::sin(0.3 * pi) * std::cos(two_pi * hertz * probe["time_s"][i]));
  }
  EXPECT_LT(error.shown_as("Ez"), bars.at("E_V_per_m")["error"].get<double>());
  EXPECT_LT(bars.at("E_V_per_m")["error"].get<double>(), 0.01);
}

TEST(Converge, SaysWhatItCannotCompare) {
  const ScratchFolder folder;
  const std::string file = folder.write("box.toml", box);
  for (const auto& [arguments, complaint] : std::vector<std::pair<std::vector<std::string>, std::string>>{
           {{"converge", file, "--orders", "2,3,3"}, "three orders"},
           {{"converge", file, "--set", "solver.steps=9"}, "end at different times"},
           {{"converge", file, "--set", "monitor=[{type = 'fields'}]"}, "no result to compare"},
           {{"converge", source_folder() / "examples/tally.toml"}, "has no order"}}) {
    const ProgramResult result = run_program(1, arguments, folder);
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.messages, HasSubstr(complaint));
  }
}

TEST(ErrorBar, CoversWhatASlowSeriesHasYetToMove) {
  const std::array orders{2, 3, 4};
  for (const double power : {0.8, 1.0, 1.33, 2.0, 6.0, 12.0}) {
    const auto error_at = [&](int order) { return std::pow(order, -power); };
    const std::array changes{error_at(2) - error_at(3), error_at(3) - error_at(4)};
    const double bar = remaining_error(orders, changes, 0);
    EXPECT_GE(bar, 0.93 * error_at(4)) << power;
    EXPECT_LE(bar, std::max(1.01 * error_at(4), changes[1])) << power;
  }
  EXPECT_TRUE(std::isnan(remaining_error(orders, std::array{1.0, 1.1}, 0.1)));
  EXPECT_EQ(remaining_error(orders, std::array{1.0, 1.1}, 2), 1.1);
  EXPECT_EQ(remaining_error(orders, std::array{0.0, 0.0}, 0), 0);
}

}  // namespace
}  // namespace curlew::test
