#pragma once

#include <filesystem>
#include <functional>
#include <numeric>
#include <vector>

#include "config/requirements.hpp"
#include "simulation/case.hpp"

namespace curlew::simulation {

/// Compares what a run will write with the free disk space. A result's frames may be linked to another disk.
/// For one rank only.
class DiskRoom {
 public:
  /// The folder need not exist yet. `checkpoint_bytes` and `reusable_bytes` are the sizes of the old
  /// checkpoints and of each old result that the run will delete there.
  DiskRoom(const CaseSettings& settings, const config::RunSize& size, const std::filesystem::path& folder,
           double checkpoint_bytes = 0, const std::function<double(const std::string&)>& reusable_bytes = {});

  /// The total, including the checkpoints that the case asks for.
  double needed_bytes() const;
  /// The message for the user, if the output cannot fit.
  std::optional<std::string> shortage() const;
  /// Whether checkpoints at intervals fit beside the results.
  bool holds_periodic_checkpoints() const;

 private:
  struct Disk {
    std::filesystem::path folder;
    double free_bytes;
    std::vector<double> bytes;  // of each feature

    double needed_bytes() const { return std::accumulate(bytes.begin(), bytes.end(), 0.0); }
  };

  Disk& disk_of(const std::filesystem::path& result);

  std::vector<config::Requirements> features_;
  int checkpoints_;          // how many exist at one time
  std::vector<Disk> disks_;  // the folder's own comes first
};

}  // namespace curlew::simulation
