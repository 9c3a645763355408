#pragma once

#include "studies/refinement_state.hpp"
#include "studies/transient.hpp"

namespace curlew::studies {

/// One pass of an adaptive run. It is a whole run, whose errors are sharpened by its change from the pass
/// before. It ends `unconverged` unless they meet the accuracy.
class RefinementPass final : public Study {
 public:
  /// What the next pass follows from, on the root.
  struct Findings {
    std::optional<RefinementState::Pass> pass;  ///< none unless the fields have converged
    std::map<std::string, RefinementState::Result> results;
    std::vector<simulation::ErrorIndicator> indicators;
    double error_of_the_mesh = 0, error_of_geometry = 0,
           allowed = 0;  ///< of the result that is furthest from its goal
    double device_bytes = 0;
    bool wants_finer_mesh = false;
  };

  /// `state` counts on the root only. All must outlive it.
  RefinementPass(const simulation::CaseSettings& settings, const RefinementState& state,
                 const std::filesystem::path& output, simulation::Checkpoints& checkpoints,
                 const parallel::Communicator& ranks, Log& log);

  device::Backend backend() const override { return solve_.backend(); }
  config::RunSize size() const override { return solve_.size(); }
  ExitStatus run(simulation::RunStorage& storage) override;
  std::int64_t steps() const override { return solve_.steps(); }
  std::string describe_effort(double wall_seconds) const override {
    return solve_.describe_effort(wall_seconds);
  }
  void add_to(results::Json& summary) const override;
  std::vector<results::Dataset> results() const override { return solve_.results(); }
  std::vector<results::Chapter> chapters() const override;

  /// In place of `run`: judges the electrodes' field alone, and writes nothing.
  ExitStatus judge_the_static_field();
  const Findings& findings() const { return findings_; }

 private:
  /// Returns whether the accuracy is met.
  bool judge();
  std::vector<RefinementState::Pass> history() const;

  const simulation::CaseSettings& settings_;
  const RefinementState& state_;
  const std::filesystem::path& output_;
  const parallel::Communicator& ranks_;
  Log& log_;
  Stopwatch clock_;
  TransientStudy solve_;
  Findings findings_;
};

}  // namespace curlew::studies
