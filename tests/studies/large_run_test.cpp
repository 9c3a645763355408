// Runs that are large in their fields, or in their ranks.
#include <fmt/format.h>

#include "core/constants.hpp"
#include "support/open_cases.hpp"
#include "support/same_results.hpp"
#include "support/worst.hpp"

namespace curlew::test {
namespace {

using std::numbers::pi;

constexpr std::array<Point, 4> probes{
    {{0.04, 0.05, 0.01}, {0.96, 0.04, 0.5}, {0.45, 0.55, 0.4}, {0.95, 0.96, 0.99}}};

/// A mode with so many half waves along x and y.
std::string cube(int cells, int order, int half_waves, const char* backend) {
  std::string text = fmt::format(R"toml(
    mesh.box = {{ min = [0, 0, 0], max = [1, 1, 1], cells = [{0}, {0}, {0}] }}
    solver = {{ order = {1}, steps = 40, backend = "{3}" }}
    initial.E = [0, 0, "sin({2} * pi * x) * sin({2} * pi * y)"]
    monitor = [{{ type = "energy", every = 1 }})toml",
                                 cells, order, half_waves, backend);
  for (int i = 0; const Point& at : probes) {
    text +=
        fmt::format(R"(, {{ type = "probe", name = "{}", position = [{}, {}, {}] }})", i++, at.x, at.y, at.z);
  }
  return text + "]";
}

using LongRun = OnGpu;

TEST_F(LongRun, MoreThanTwoBillionValuesAreRight) {
  static_assert(6LL * 90 * 90 * 90 * 84 * 6 > 1LL << 31);
  const ScratchFolder folder;
  const ProgramResult result =
      run_program(1, {"run", folder.write("large.toml", cube(90, 6, 12, "cuda"))}, folder);
  ASSERT_EQ(result.status, 0) << result.messages;
  Worst error;
  for (int i = 0; const Point& at : probes) {
    Columns probe = read_csv(folder / fmt::format("large.out/{}.csv", i++));
    const double phase = 12 * std::sqrt(2) * pi * si::c0 * probe["time_s"].back();
    EXPECT_GT(phase, 0.3);
    error.note(probe["Ez_V_per_m"].back() -
               std::sin(12 * pi * at.x) * std::sin(12 * pi * at.y) * std::cos(phase));
  }
  error.note(read_csv(folder / "large.out/energy.csv")["field_J"].back() / (si::eps0 / 8) - 1);
  EXPECT_LT(error.shown_as("E, and the energy"), 2e-5);
}

TEST(ManyRanks, GiveTheAnswerOfOne) {
  const ScratchFolder folder;
  const std::string file = folder.write("cube.toml", cube(5, 2, 1, "cpu"));
  for (const int ranks : {1, 64}) {
    const ProgramResult result = run_program(
        ranks, {"run", file, "--out", std::to_string(ranks), "--set", "solver.precision=double"}, folder);
    ASSERT_EQ(result.status, 0) << result.messages;
  }
  fmt::print("{:.1e}\n", expect_same_results(folder / "1", folder / "64"));
}

}  // namespace
}  // namespace curlew::test
