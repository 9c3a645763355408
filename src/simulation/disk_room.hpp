#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "config/requirements.hpp"

#include "simulation/case.hpp"

namespace curlew {

/// What a run will write, against the room on its disks. Frames may be linked to another than the folder's.
/// For one rank only.
class DiskRoom {
 public:
  /// The folder need not exist yet. The run will clear away checkpoints of so many bytes there, and so many
  /// of each result.
  DiskRoom(const CaseSettings& settings, const RunSize& size, const std::filesystem::path& folder,
           double checkpoint_bytes = 0, const std::function<double(const std::string&)>& reusable_bytes = {});

  /// With the checkpoints that the case asks for.
  double needed_bytes() const;
  /// What to tell the user, if that cannot fit.
  std::optional<std::string> shortage() const;
  /// Whether checkpoints at intervals fit beside the results.
  bool holds_periodic_checkpoints() const;

 private:
  struct Disk {
    std::filesystem::path folder;
    double free_bytes;
    std::vector<double> bytes;  // of each feature

    double needed_bytes() const;
  };

  Disk& disk_of(const std::filesystem::path& result);

  std::vector<Requirements> features_;
  int checkpoints_;          // that are there at one time
  std::vector<Disk> disks_;  // the folder's own comes first
};

}  // namespace curlew
