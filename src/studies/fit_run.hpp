#pragma once

#include "fit/fit_results.hpp"
#include "studies/job_log.hpp"

namespace curlew::studies {

/// The fits of a case, in rounds. All ranks must make each call.
class FitRun : Immovable {
 public:
  /// Reads the input. All arguments must outlive it, and all that `setup` refers to.
  FitRun(const fit::FitSettings& settings, const fit::FitSetup& setup, const parallel::Communicator& ranks,
         Log& log);

  /// Opens the drafts of the results.
  void open(const std::filesystem::path& folder) { results_.emplace(settings_, input_, folder, ranks_); }
  /// Returns false as soon as `goes_on` does, which it asks after each round.
  bool fit(std::vector<ParticleJob>& jobs, const std::function<bool()>& goes_on);
  std::int64_t tracks_done() const { return done_; }
  void serialize(const checkpoint::State& state);
  void commit() { results_->commit(); }

 private:
  const fit::FitSettings& settings_;
  fit::FitSetup setup_;
  const parallel::Communicator& ranks_;
  Log& log_;
  fit::FitInput input_;
  std::optional<fit::FitResults> results_;
  fit::FitCounts counts_;
  std::int64_t done_ = 0;
};

}  // namespace curlew::studies
