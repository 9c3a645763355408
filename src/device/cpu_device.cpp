#include <omp.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <cstring>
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

constexpr std::size_t cache_line = 64;

class CpuEvent final : public Event {
 public:
  void mark() { time_ = std::chrono::steady_clock::now(); }

  void synchronize() const override {}
  double seconds_since(const Event& earlier) const override {
    return std::chrono::duration<double>(time_ - dynamic_cast<const CpuEvent&>(earlier).time_).count();
  }

 private:
  std::chrono::steady_clock::time_point time_;
};

/// Shares the bytes among the threads as the kernels share their loops. A page lands on the NUMA node
/// of the thread that first touches it.
template <class Work>
void in_slices(std::size_t bytes, const Work& work) {
  constexpr std::size_t slice = 1 << 16;
#pragma omp parallel for schedule(static) if (bytes > 4 * slice)
  for (std::size_t start = 0; start < bytes; start += slice) work(start, std::min(slice, bytes - start));
}

class CpuStream final : public Stream {
 public:
  void copy(void* to, const void* from, std::size_t bytes) override {
    in_slices(bytes, [=](std::size_t start, std::size_t size) {
      std::memcpy(static_cast<char*>(to) + start, static_cast<const char*>(from) + start, size);
    });
  }
  void fill(void* to, unsigned char value, std::size_t bytes) override {
    in_slices(bytes, [=](std::size_t start, std::size_t size) {
      std::memset(static_cast<char*>(to) + start, value, size);
    });
  }
  void record(Event& event) override { dynamic_cast<CpuEvent&>(event).mark(); }
  void wait_for(const Event& /*event*/) override {}
  void synchronize() override {}
  bool is_idle() override { return true; }
};

class CpuDevice final : public Device {
 public:
  Backend backend() const override { return Backend::cpu; }
  std::string description() const override {
    return "CPU, " + counted(omp_get_max_threads(), "thread", "threads");
  }
  std::size_t free_bytes() const override { return free_host_bytes(); }
  Stream& stream() override { return stream_; }
  std::unique_ptr<Stream> make_stream() override { return std::make_unique<CpuStream>(); }
  std::unique_ptr<Event> make_event(Waiting /*waiting*/) override { return std::make_unique<CpuEvent>(); }

 private:
  void* try_allocate(std::size_t bytes, Memory /*memory*/) override {
    // Neighbours lie all over an array, and with small pages each would miss the address cache.
    constexpr std::size_t huge_page = 2 << 20;
    const bool is_large = bytes >= huge_page;
    void* address = nullptr;
    if (posix_memalign(&address, is_large ? huge_page : cache_line, bytes) != 0) return nullptr;
    if (is_large) madvise(address, bytes, MADV_HUGEPAGE);
    return address;
  }
  void deallocate(void* address, Memory /*memory*/) noexcept override { std::free(address); }

  CpuStream stream_;
};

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

std::unique_ptr<Device> open_cpu() { return std::make_unique<CpuDevice>(); }

}  // namespace curlew::device
