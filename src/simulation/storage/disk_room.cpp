#include "simulation/storage/disk_room.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>

#include "core/text.hpp"
#include "io/files/files.hpp"
#include "io/vtk/frame_folder.hpp"
#include "simulation/case_requirements.hpp"

namespace curlew::simulation {
namespace {

namespace fs = std::filesystem;

/// Two are kept while the next is written.
constexpr int periodic_checkpoints = 3;

bool share_a_disk(const fs::path& a, const fs::path& b) {
  struct stat first {};
  struct stat second {};
  return stat(a.c_str(), &first) == 0 && stat(b.c_str(), &second) == 0 && first.st_dev == second.st_dev;
}

}  // namespace

DiskRoom::DiskRoom(const CaseSettings& settings, const config::RunSize& size, const fs::path& folder,
                   double checkpoint_bytes, const std::function<double(const std::string&)>& reusable_bytes)
    : features_(requirements_of(settings, size)),
      checkpoints_(settings.checkpoint.has_interval() ? periodic_checkpoints
                                                      : static_cast<int>(settings.checkpoint.is_given)) {
  disks_.push_back(
      {folder, io::free_disk_bytes(folder) + checkpoint_bytes, std::vector<double>(features_.size())});
  for (std::size_t i = 0; i < features_.size(); ++i) {
    disks_.front().bytes[i] += checkpoints_ * features_[i].checkpoint_bytes;
    for (const config::ResultFile& result : features_[i].results) {
      Disk& disk = disk_of(folder / result.name);
      disk.bytes[i] += result.bytes;
      if (reusable_bytes) disk.free_bytes += reusable_bytes(result.name);
    }
  }
}

DiskRoom::Disk& DiskRoom::disk_of(const fs::path& result) {
  const std::optional<io::FrameFolder> frames = io::FrameFolder::listed_by(result);
  if (!frames || !fs::is_directory(frames->frames_folder())) return disks_.front();
  const fs::path folder = frames->frames_folder();
  for (Disk& disk : disks_) {
    if (share_a_disk(disk.folder, folder)) return disk;
  }
  return disks_.emplace_back(
      Disk{folder, io::free_disk_bytes(folder), std::vector<double>(features_.size())});
}

double DiskRoom::needed_bytes() const {
  double bytes = 0;
  for (const Disk& disk : disks_) bytes += disk.needed_bytes();
  return bytes;
}

std::optional<std::string> DiskRoom::shortage() const {
  for (const Disk& disk : disks_) {
    if (disk.needed_bytes() <= disk.free_bytes) continue;
    const auto most = std::max_element(disk.bytes.begin(), disk.bytes.end());
    const config::Requirements& largest = features_[most - disk.bytes.begin()];
    return fmt::format(
        "too little room on the disk: the run would write about {}{}, and \"{}\" has {} free. {} of that is "
        "for {}. Ask for {}, or choose another folder with --out.",
        format_quantity(disk.needed_bytes(), "B"),
        checkpoints_ > 0 && &disk == &disks_.front() ? " with its checkpoints" : "", disk.folder.string(),
        format_quantity(disk.free_bytes, "B"), format_quantity(*most, "B"), largest.name, largest.remedy);
  }
  return std::nullopt;
}

bool DiskRoom::holds_periodic_checkpoints() const {
  double bytes = disks_.front().needed_bytes();
  for (const config::Requirements& feature : features_) {
    bytes += (periodic_checkpoints - checkpoints_) * feature.checkpoint_bytes;
  }
  return bytes <= disks_.front().free_bytes;
}

}  // namespace curlew::simulation
