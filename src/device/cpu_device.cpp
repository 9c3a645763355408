#include <omp.h>
#include <sys/mman.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <cstring>

#include "core/text.hpp"
#include "device/device.hpp"

namespace curlew::device {
namespace {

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

std::unique_ptr<Device> open_cpu() { return std::make_unique<CpuDevice>(); }

}  // namespace curlew::device
