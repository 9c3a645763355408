#include <fmt/format.h>
#include <rapidcheck.h>

#include "io/files/files.hpp"
#include "report/figures.hpp"
#include "report/svg.hpp"
#include "results/result_table.hpp"
#include "support/open_cases.hpp"

namespace curlew::test {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr const char* box = R"(
  solver = { order = 1, steps = 20 }
  initial.E = [0, 0, "x"]
  particles = [{ species = "gamma", position = [0.5, 0.5, 0.5], momentum = [1, 2, 3] }]
  tally = [{ particles = ["particles"] }]
  monitor = [{ type = "energy", name = "<b onclick='x'>&", every = 1 }])";

TEST(Report, HoldsTheRunAndKeepsNamesAsText) {
  const Outcome run(TestBox{.cells = {2, 2, 2}, .bounds = {{0, 0, 0}, {1, 1, 1}}}(), box, Backend::cpu,
                    {"monitor[0].name=\"R&D 'a'\""});
  const std::string page = content_of(run.file("report.html"));
  EXPECT_THAT(page, HasSubstr("<h3>R&#38;D &#39;a&#39;</h3>"));
  EXPECT_THAT(page, HasSubstr("flux per m²"));
  EXPECT_THAT(page, HasSubstr("gdof_per_s"));
  EXPECT_THAT(page, HasSubstr("steps = 20"));
  EXPECT_EQ(occurrences(page, R"(class="warning")"), run.warnings().size());
  for (const char* unwanted :
       {"R&D", "<script", "http:", "https:", "src=", "href=", "nan", "cannot be shown"}) {
    EXPECT_THAT(page, Not(HasSubstr(unwanted)));
  }
}

TEST(Report, IsWrittenForRunsThatStopOrFail) {
  const ScratchFolder folder;
  const std::string file = source_folder() / "examples/box_mode.toml";
  EXPECT_EQ(
      run_program(1, {"run", file, "--out", "a", "--set", "checkpoint.wall_time_limit=1e-9"}, folder).status,
      3);
  EXPECT_THAT(content_of(folder / "a/report.html"), HasSubstr("stopped with a checkpoint"));
  EXPECT_EQ(run_program(1, {"run", file, "--out", "b", "--set", "initial.E[2]=3e38"}, folder).status, 1);
  EXPECT_THAT(content_of(folder / "b/report.html"), HasSubstr("stopped being finite"));
}

TEST(Chart, AnyValuesStayWithinTheDrawing) {
  EXPECT_TRUE(rc::check([] {
    const auto some = [] {
      const double scale = std::pow(10, *rc::gen::inRange(-320, 309));
      const double offset = *rc::gen::element(0.0, 1.0, 1e12);
      return *rc::gen::container<std::vector<double>>(
          5, rc::gen::map(rc::gen::element<double>(0, 1, -1, 0.3, NAN, INFINITY),
                          [=](double share) { return scale * (offset + share); }));
    };
    const std::string figure = html_of(Chart{"a", {"x", "s"}, {"y", ""}, {{"b", some(), some()}}});
    RC_ASSERT(figure.size() < 10'000U);
    RC_ASSERT(occurrences(figure, "nan") + occurrences(figure, "inf") + occurrences(figure, "M-") +
                  occurrences(figure, "L-") ==
              0);
  }));
}

TEST(Chart, ALongLineKeepsItsPeaks) {
  Series noise;
  for (int i = 0; i < 1'000'000; ++i) {
    noise.x.push_back(i);
    noise.y.push_back(i == 777'777 ? 4 : i % 2);
  }
  const std::string figure = html_of(Chart{"a", {"x", ""}, {"y", ""}, {noise}});
  EXPECT_LT(figure.size(), 40'000);
  EXPECT_THAT(figure, HasSubstr(fmt::format("L{:.1f} {:.1f}", Frame::left + 0.777778 * Frame::most_width,
                                            Frame::top)));
}

TEST(ResultTable, FindsAndSamplesTheRowsOfALargeFile) {
  const ScratchFolder folder;
  std::string text = "x_m,number\n";
  for (int i = 0; i < 100'000; ++i) text += fmt::format("{},{}\n", i / 100, i);
  folder.write("large.csv", text);
  const ResultTable table(folder / "", "large");
  for (const double wanted : {0, 417, 999}) {
    int found = 0, seen = 0;
    table.for_each_row({"x_m"}, table.rows_around("x_m", wanted - 0.5, wanted + 0.5),
                       [&](std::span<const double> row) {
                         found += row[0] == wanted ? 1 : 0;
                         ++seen;
                       });
    EXPECT_EQ(found, 100);
    EXPECT_LT(seen, 6000);
  }
  const std::vector<double> sample = table.read({"number"}, table.bytes() / 10)[0];
  EXPECT_NEAR(static_cast<double>(sample.size()), 10'000, 300);
  EXPECT_GT(sample.back(), 99'000);
}

}  // namespace
}  // namespace curlew::test
