#pragma once

#include <fcntl.h>

#include <filesystem>
#include <optional>

#include "io/files/descriptor.hpp"

namespace curlew::simulation {

/// Keeps other runs out of a folder, until it is destroyed or the process ends. It locks a file, since NFS
/// and Lustre lock a folder only within a node. On a file system without locks, the run goes unlocked.
class FolderLock : Immovable {
 public:
  explicit FolderLock(const std::filesystem::path& folder) : path_(folder / ".curlew.lock") {}
  ~FolderLock();

  // Each waits some seconds for another run, and then throws an Error.
  /// Creates nothing, so it leaves a folder free that no run holds.
  void take_if_present() { take(O_RDWR); }
  /// The folder must exist.
  void take() { take(O_RDWR | O_CREAT); }

 private:
  void take(int flags);

  std::filesystem::path path_;
  std::optional<io::Descriptor> file_;
};

}  // namespace curlew::simulation
