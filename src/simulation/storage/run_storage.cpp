#include "simulation/storage/run_storage.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "simulation/storage/disk_room.hpp"

namespace curlew::simulation {
namespace {

/// A run whose checkpoints stay must save its end, or the next --resume would go back to an earlier one.
CheckpointSettings as_resumed(CheckpointSettings settings, const Checkpoints& checkpoints) {
  settings.is_given = checkpoints.are_asked_for() || (settings.outlast_the_run && checkpoints.resumed());
  return settings;
}

}  // namespace

RunStorage::RunStorage(const CaseSettings& settings, const std::filesystem::path& folder, bool resumes,
                       const Stopwatch& clock, const parallel::Communicator& ranks, Log& log,
                       const std::optional<std::filesystem::path>& home)
    : settings_(settings),
      ranks_(ranks),
      log_(log),
      output_(settings, folder, ranks, log),
      checkpoints_(settings, home.value_or(folder), resumes, ranks, log),
      schedule_(as_resumed(settings.checkpoint, checkpoints_), clock) {}

void RunStorage::claim(const config::RunSize& size) {
  const bool is_resumed = checkpoints_.resumed().has_value();
  bool lacks_room_for_checkpoints = false;
  ranks_.on_root([&] {
    // A resumed run with a mesh keeps its series so far, and `size` already leaves them out.
    const DiskRoom room(settings_, size, folder(), checkpoints_.bytes(), [&](const std::string& result) {
      return is_resumed && settings_.mesh ? 0 : output_.reusable_bytes(result);
    });
    if (const std::optional<std::string> shortage = room.shortage()) throw Error(*shortage);
    if (constexpr double noticeable = 1e8; room.needed_bytes() > noticeable) {
      log_.info(fmt::format("disk: the run will write about {}", format_quantity(room.needed_bytes(), "B")));
    }
    lacks_room_for_checkpoints = !settings_.checkpoint.has_interval() && !room.holds_periodic_checkpoints();
  });
  if (ranks_.max(lacks_room_for_checkpoints ? 1 : 0) > 0) {
    log_.warn("the disk has no room for checkpoints beside the results, so the run saves none as it goes.");
    schedule_.forgo_automatic_checkpoints();
  }
  output_.claim(checkpoints_.run(), is_resumed);
  checkpoints_.tidy();
}

void RunStorage::finish(bool gave_up) {
  output_.publish();
  if (gave_up || checkpoints_.are_asked_for() || settings_.checkpoint.outlast_the_run) return;
  ranks_.on_root([&] { Checkpoints::remove_all_in(checkpoints_.home()); });
}

}  // namespace curlew::simulation
