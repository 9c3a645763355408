#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/log.hpp"
#include "simulation/input_guard.hpp"

namespace curlew {

/// The folder of a study of orders, with a folder for each run. As with a run's, an earlier study stays whole
/// until this one is. For one rank only.
class StudyFolder {
 public:
  /// It changes no file.
  StudyFolder(const CaseSettings& settings, std::filesystem::path path, std::vector<int> orders);

  /// Where that run is to write.
  std::filesystem::path workplace(int order) const;
  /// A run has come to its end there, so a report beside it no longer holds.
  void note_a_run() const;
  /// Puts the runs in their places, moves the earlier study's other orders aside, and saves the report. If a
  /// run gave up, the checkpoints stay, so that the study can go on to a later end.
  void publish(const std::string& report, bool gave_up, Log& log) const;

 private:
  /// Clears away what studies that never ended have left of a run.
  void clear_staged(int order) const;

  InputGuard inputs_;
  std::filesystem::path path_, workplace_;
  std::vector<int> orders_, earlier_orders_;
  bool keeps_checkpoints_;
};

}  // namespace curlew
