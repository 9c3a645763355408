#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/log.hpp"
#include "simulation/storage/input_guard.hpp"

namespace curlew::studies {

/// The folder of an order study, with a subfolder for each run. An earlier study stays complete until this
/// one is. For one rank only.
class StudyFolder {
 public:
  /// It changes no file.
  StudyFolder(const simulation::CaseSettings& settings, std::filesystem::path path, std::vector<int> orders);

  /// Where the run at this order is to write.
  std::filesystem::path workplace(int order) const;
  /// Removes the workplace's report, which a newly finished run has made stale.
  void note_a_run() const;
  /// Puts the runs in their places, moves the earlier study's other orders aside, and saves the report. If a
  /// run gave up, the checkpoints stay, so that the study can go on to a later end.
  void publish(const std::string& report, bool gave_up, Log& log) const;

 private:
  /// Clears away what unfinished studies have left of the run at this order.
  void clear_staged(int order) const;

  simulation::InputGuard inputs_;
  std::filesystem::path path_, workplace_;
  std::vector<int> orders_, earlier_orders_;
  bool keeps_checkpoints_;
};

}  // namespace curlew::studies
