#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "core/immovable.hpp"

namespace curlew::device {

enum class Backend { cpu, cuda };
inline const std::vector<std::string> backend_names{"cpu", "cuda"};

inline constexpr bool built_with_cuda = CURLEW_WITH_CUDA != 0;

enum class Memory {
  device,  ///< where kernels run fastest
  pinned,  ///< on the host, where kernels and asynchronous copies can reach it
};

/// How a thread passes the time until an event: spinning wakes sooner, sleeping frees the core.
enum class Waiting { spin, sleep };

/// A point in a stream's work.
class Event : Immovable {
 public:
  virtual ~Event() = default;

  /// Returns once the stream has got this far. Any thread may call it.
  virtual void synchronize() const = 0;
  /// Both events must have been reached.
  virtual double seconds_since(const Event& earlier) const = 0;
};

/// An ordered queue of work. A GPU's runs behind the host; the CPU's does each thing at once.
class Stream : Immovable {
 public:
  virtual ~Stream() = default;

  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  virtual void fill(void* to, unsigned char value, std::size_t bytes) = 0;
  virtual void record(Event& event) = 0;
  /// Holds this stream's later work, but not the host, until the event.
  virtual void wait_for(const Event& event) = 0;
  virtual void synchronize() = 0;
  /// Whether all its work is done. This does not wait.
  virtual bool is_idle() = 0;
};

/// What one rank computes on: its share of the CPU, or a GPU.
class Device : Immovable {
 public:
  virtual ~Device() = default;

  virtual Backend backend() const = 0;
  virtual std::string description() const = 0;
  virtual std::size_t free_bytes() const = 0;

  /// The stream that all kernels run on.
  virtual Stream& stream() = 0;
  /// Its work goes before the main stream's where the two compete.
  virtual std::unique_ptr<Stream> make_stream() = 0;
  virtual std::unique_ptr<Event> make_event(Waiting waiting) = 0;

  /// For Buffer. Throws an Error if the memory is not there.
  void* allocate(std::size_t bytes, Memory memory);
  void release(void* address, std::size_t bytes, Memory memory) noexcept;

  /// How many ranks compute on this GPU.
  int sharers() const { return sharers_; }
  void set_sharers(int count) { sharers_ = count; }

  /// The most device memory that buffers have held at one time, since the last reset.
  std::size_t peak_bytes() const { return peak_bytes_; }
  void reset_peak_bytes() { peak_bytes_ = held_bytes_; }

 private:
  /// Null if the memory is not there.
  virtual void* try_allocate(std::size_t bytes, Memory memory) = 0;
  virtual void deallocate(void* address, Memory memory) noexcept = 0;

  int sharers_ = 1;
  std::size_t held_bytes_ = 0;
  std::size_t peak_bytes_ = 0;
};

std::unique_ptr<Device> open_cpu();

/// Host memory that could be had without swapping.
std::size_t free_host_bytes();

/// A GPU, or else the reason why there is none to use.
struct GpuSearch {
  std::unique_ptr<Device> device;
  std::string obstacle;
};

/// Ranks take the visible GPUs in turn, and share them if there are too few.
GpuSearch open_gpu(int rank_on_node);

}  // namespace curlew::device
