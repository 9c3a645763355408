#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <optional>

#include "core/text.hpp"
#include "device/device.hpp"

namespace curlew::device {
namespace {

/// The number that follows `key` in one of the kernel's tables, or without a key the file's only one.
std::optional<std::int64_t> number_in(const std::filesystem::path& file, std::string_view key = "") {
  std::ifstream table(file);
  for (std::string line; std::getline(table, line);) {
    const auto words = split_words(line);
    if (key.empty()) return to_integer(trim(line));
    if (words.size() > 1 && words[0] == key) return to_integer(words[1]);
  }
  return std::nullopt;
}

/// A scheduler or a container limits a job through its control group, or one above that.
std::int64_t within_control_groups(std::int64_t bytes) {
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool is_unified = line.starts_with("0::/");
    if (!is_unified && line.find(":memory:/") == std::string::npos) continue;
    const std::filesystem::path top = is_unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    for (std::filesystem::path group = line.substr(line.find('/') + 1); true; group = group.parent_path()) {
      if (const auto limit = number_in(top / group / (is_unified ? "memory.max" : "memory.limit_in_bytes"))) {
        bytes = std::min(
            bytes,
            *limit - number_in(top / group / "memory.stat", is_unified ? "anon" : "total_rss").value_or(0));
      }
      if (group.empty()) break;
    }
  }
  return bytes;
}

}  // namespace

std::size_t free_host_bytes() {
  constexpr std::int64_t kilobyte = 1024;
  // Unlike the count of free pages, MemAvailable includes the file cache.
  const std::optional<std::int64_t> available = number_in("/proc/meminfo", "MemAvailable:");
  std::int64_t bytes = available ? *available * kilobyte : sysconf(_SC_AVPHYS_PAGES) * sysconf(_SC_PAGESIZE);
  if (rlimit cap{}; getrlimit(RLIMIT_AS, &cap) == 0 && cap.rlim_cur != RLIM_INFINITY) {
    bytes = std::min(bytes, static_cast<std::int64_t>(cap.rlim_cur) -
                                number_in("/proc/self/status", "VmSize:").value_or(0) * kilobyte);
  }
  return std::max<std::int64_t>(within_control_groups(bytes), 0);
}

}  // namespace curlew::device
