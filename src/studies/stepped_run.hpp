#pragma once

#include "studies/transient.hpp"

namespace curlew::studies {

/// A run on a mesh that rests between the steps that a program asks for. It takes one pass on one partition,
/// so that the fields stay where the program can see them. All ranks must make each call.
class SteppedRun : Immovable {
 public:
  /// The ranks and the log must outlive it.
  SteppedRun(simulation::CaseSettings settings, const std::filesystem::path& folder, bool resumes,
             const parallel::Communicator& ranks, Log& log);

  simulation::FieldSimulation& parts() { return study_.parts(); }
  std::int64_t instant() const { return instant_; }
  /// Where its results are, or are being written.
  std::filesystem::path folder() const {
    return has_ended() ? simulation::OutputFolder::last_workplace(storage_.folder()) : storage_.workplace();
  }

  /// Steps to a later instant. The run is concluded as soon as it reaches its end, fails or is stopped. The
  /// last two throw a SharedError.
  void advance_to(std::int64_t instant);
  bool has_ended() const { return loop_ == nullptr; }

 private:
  Stopwatch clock_;
  const parallel::Communicator& ranks_;
  Log& log_;
  simulation::CaseSettings given_;
  simulation::RunStorage storage_;
  simulation::CaseSettings started_;
  TransientStudy study_;
  simulation::TimeLoop* loop_ = nullptr;
  std::int64_t instant_ = 0;
};

}  // namespace curlew::studies
