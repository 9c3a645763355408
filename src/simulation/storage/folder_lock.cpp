#include "simulation/storage/folder_lock.hpp"

#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <thread>

#include "core/stopwatch.hpp"
#include "io/files/files.hpp"

namespace curlew::simulation {
namespace {

bool still_has_its_name(const io::Descriptor& file, const std::filesystem::path& path) {
  struct stat opened {};
  struct stat named {};
  return fstat(file.number(), &opened) == 0 && stat(path.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
}

}  // namespace

FolderLock::~FolderLock() {
  if (file_) unlink(path_.c_str());
}

void FolderLock::take(int flags) {
  constexpr double patience = 10;  // the ranks of a killed job may linger
  for (const Stopwatch clock; !file_;) {
    if (!file_.emplace(path_, flags).is_open()) {
      const int reason = errno;
      file_.reset();
      if ((flags & O_CREAT) == 0) return;
      io::throw_write_error(path_, reason);
    }
    const bool is_held = flock(file_->number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    // A run that has just ended has removed the file, and a third may have made another.
    if (!is_held && still_has_its_name(*file_, path_)) return;
    file_.reset();
    if (clock.seconds() > patience) {
      throw Error(
          fmt::format("another run is writing to \"{}\". Wait for it, or choose another folder with --out.",
                      path_.parent_path().string()));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

}  // namespace curlew::simulation
