// Follows the README and the tutorial: saves each block that names its file, and runs each command.
#include <fmt/format.h>

#include <sstream>

#include "core/constants.hpp"
#include "core/text.hpp"
#include "io/tables/touchstone.hpp"
#include "support/open_cases.hpp"
#include "support/worst.hpp"

namespace curlew::test {
namespace {

using testing::HasSubstr;

class Reader {
 public:
  explicit Reader(const std::string& page) {
    // ParaView's window would wait for a user.
    fs::create_directory(folder_ / "stand-ins");
    fs::permissions(folder_.write("stand-ins/paraview", "#!/bin/sh\ntest -f \"${1#--script=}\"\n"),
                    fs::perms::owner_all);
    fs::create_directory_symlink(program_folder().parent_path(), folder_ / "build");

    std::istringstream lines(content_of(source_folder() / page));
    for (std::string fence; std::getline(lines, fence);) {
      if (!fence.starts_with("```")) continue;
      std::string block;
      for (std::string line; std::getline(lines, line) && line != "```";) block += line + "\n";
      if (fence == "```sh") {
        run(block);
      } else if (fence != "```text") {  // what a command prints
        folder_.write(split_words(block).at(1), block);
      }
    }
  }

  fs::path operator/(const fs::path& name) const { return folder_ / name; }
  const std::string& output() const { return output_; }

 private:
  void run(const std::string& block) {
    std::istringstream lines(block);
    for (std::string command; std::getline(lines, command);) {
      if (command.starts_with("./quickstart")) {  // which runs these tests
        EXPECT_THAT(content_of(source_folder() / ".ci/run"),
                    HasSubstr(fmt::format("\n{} -D", trim(command.substr(0, command.find('#'))))));
        continue;
      }
      const ProgramResult result =
          run_in_shell("PATH=$PWD/stand-ins:$PWD/build/bin:$PATH\n" + command, folder_);
      EXPECT_EQ(result.status, 0) << command << '\n' << result.messages;
      output_ += result.output;
    }
  }

  ScratchFolder folder_;
  std::string output_;
};

using Manual = WithModels<testing::Test>;

TEST_F(Manual, TheReadmeGivesTheModesOfItsBox) {
  const Reader reader("README.md");
  EXPECT_THAT(reader.output(), testing::Not(HasSubstr("?"))) << "each result has an error bar";
  EXPECT_NEAR(read_csv(reader / "box.out/resonances.csv")["frequency_Hz"].at(0) /
                  (si::c0 / 2 * std::hypot(1 / 0.1, 1 / 0.08)),
              1, 1e-4);
}

TEST_F(Manual, TheTutorialGivesTheSParametersOfItsBead) {
  const Reader reader("docs/tutorial.md");
  EXPECT_EQ(occurrences(content_of(reader / "coax.sweep/sweep.csv"), ",finished,"), 2);
  Worst error;
  for (const NetworkPoint& point : read_touchstone(reader / "coax.out/bead.s2p", 2)) {
    const auto [s11, s21] =
        slab_in_a_line(1 / std::sqrt(2.1), two_pi * point.hertz * std::sqrt(2.1) * 0.01 / si::c0);
    error.note(std::abs(point.scattering[0] - s11));
    error.note(std::abs(point.scattering[2] - s21));
  }
  EXPECT_LT(error.shown_as("S"), 0.005);
}

}  // namespace
}  // namespace curlew::test
