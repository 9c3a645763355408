// Checkpoints that release 0.1 took in mid-pulse, and the choices that newer ones hold.
#include <fmt/format.h>

#include "simulation/case.hpp"
#include "simulation/model/approximations.hpp"
#include "simulation/storage/checkpoints.hpp"
#include "support/coupled_cases.hpp"
#include "support/runs.hpp"
#include "support/same_results.hpp"

namespace curlew::test {
namespace {

fs::path stored_case(const std::string& name) {
  return source_folder() / "tests/checkpoint/release_0.1" / name;
}

using Release = OnEachBackend;
CURLEW_ON_EACH_BACKEND(Release);

TEST_P(Release, CheckpointsOfZeroPointOneResumeToItsResults) {
  for (const char* name : {"antenna", "line"}) {
    for (int ranks = 1; const fs::path& checkpoint : checkpoints_in(stored_case(name))) {
      SCOPED_TRACE(checkpoint);
      const ScratchFolder folder;
      const fs::path out = folder / "out";
      Communicator::world().on_root([&] {
        fs::create_directories(out / "checkpoints");
        fs::copy(checkpoint, out / "checkpoints");
      });
      // The first piece saves one of today's format, which must still go on as the run started.
      const fs::path file = stored_case(name) / "case.toml";
      const int most = std::min(ranks, Communicator::world().size());
      run_on(most, {file, out, {backend_override(GetParam()), "checkpoint.wall_time_limit=1e-9"}, true});
      run_on(most, {file, out, {backend_override(GetParam())}, true});
      EXPECT_GT(number_in_summary(out, "resumed_from_step"), std::stoi(checkpoint.stem().string().substr(5)));
      if (Communicator::world().is_root()) {
        // The far field belongs to the first port's turn, and a later checkpoint leaves its file alone.
        const bool is_first_turn = ranks == 1;
        const fs::path expected = folder / "expected";
        fs::copy(stored_case(name) / "results", expected);
        if (!is_first_turn) fs::remove(expected / "far_field.csv");
        expect_same_results(expected, out, 2e-4);
      }
      ranks += 2;
    }
  }
}

TEST(NewCheckpoints, HoldTheirFitsAndTheirPulse) {
  const ScratchFolder folder;
  const Communicator ranks = Communicator::world();
  const fs::path file = stored_case("line") / "case.toml";
  run_on(1, {file, folder / "out", {backend_override(Backend::cpu), "checkpoint.wall_time_limit=1e-9"}});

  // A later release chooses otherwise.
  const CaseSettings today = load_case(file, {}, ranks);
  CaseSettings later = today;
  later.em.material_fits.replace({{0, PoleFit{.permittivity = 1}}}, later.em.materials);
  later.em.sources.front().waveform = {Pulse{{1, 2}}, {}};
  Log log;
  const Checkpoints checkpoints(today, folder / "out", true, ranks, log);
  const CaseSettings resumed = as_started(later, checkpoints.resumed().value());
  EXPECT_EQ(resumed.em.materials.at(0).material, today.em.materials.at(0).material);
  EXPECT_EQ(resumed.em.sources.front().waveform, today.em.sources.front().waveform);
  EXPECT_TRUE(resumed.em.sources.front().waveform.as<Pulse>()->is_baseband);
}

}  // namespace
}  // namespace curlew::test
