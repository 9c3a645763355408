#pragma once

#include "config/requirements.hpp"
#include "simulation/storage/checkpoint_schedule.hpp"
#include "simulation/storage/checkpoints.hpp"
#include "simulation/storage/output_folder.hpp"

namespace curlew::simulation {

/// All that a run has on the disk: its results and its checkpoints. A run claims it, begins, and finishes
/// unless it is stopped or fails. All ranks must make each call.
class RunStorage : Immovable {
 public:
  /// Changes no file. The settings and the clock must outlive it. The checkpoints belong to the output folder
  /// `home`, if that is another.
  RunStorage(const CaseSettings& settings, const std::filesystem::path& folder, bool resumes,
             const Stopwatch& clock, const parallel::Communicator& ranks, Log& log,
             const std::optional<std::filesystem::path>& home = std::nullopt);

  Checkpoints& checkpoints() { return checkpoints_; }
  CheckpointSchedule& schedule() { return schedule_; }
  const std::filesystem::path& folder() const { return output_.path(); }
  /// Where the results are to be written, once it has been claimed.
  const std::filesystem::path& workplace() const { return output_.workplace(); }

  /// Call it once the input has passed its checks. Throws an Error if the run cannot fit on the disk. It
  /// touches no earlier result, and only drafts may be written until `begin`.
  void claim(const config::RunSize& size);
  void begin() {
    output_.begin();
    has_begun_ = true;
  }
  bool has_begun() const { return has_begun_; }
  /// Publishes the results, and removes the automatic checkpoints. A run that gave up unconverged keeps them,
  /// so that it can be resumed with a later end.
  void finish(bool gave_up = false);

 private:
  const CaseSettings& settings_;
  const parallel::Communicator& ranks_;
  Log& log_;
  OutputFolder output_;
  Checkpoints checkpoints_;
  CheckpointSchedule schedule_;
  bool has_begun_ = false;
};

}  // namespace curlew::simulation
