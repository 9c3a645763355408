#include <fmt/format.h>

#include <cstdlib>

#include "core/error.hpp"
#include "core/text.hpp"
#include "device/gpu_runtime.hpp"

namespace curlew::device {
namespace {

using gpu::check;

class GpuEvent final : public Event {
 public:
  GpuEvent(int ordinal, Waiting waiting) : ordinal_(ordinal) {
    check(cudaEventCreateWithFlags(&event_,
                                   waiting == Waiting::sleep ? cudaEventBlockingSync : cudaEventDefault),
          "create an event");
  }
  ~GpuEvent() override { cudaEventDestroy(event_); }

  void synchronize() const override {
    // A new thread would otherwise open a context on the first GPU.
    check(cudaSetDevice(ordinal_), "select the GPU");
    check(cudaEventSynchronize(event_), "finish its work");
  }
  double seconds_since(const Event& earlier) const override {
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, native(earlier), event_), "read a timer");
    return 1e-3 * milliseconds;
  }

  static cudaEvent_t native(const Event& event) { return dynamic_cast<const GpuEvent&>(event).event_; }

 private:
  int ordinal_;
  cudaEvent_t event_ = nullptr;
};

class GpuStream final : public Stream {
 public:
  /// A lower priority goes first.
  explicit GpuStream(int priority = 0) {
    check(cudaStreamCreateWithPriority(&stream_, cudaStreamNonBlocking, priority), "create a stream");
  }
  ~GpuStream() override { cudaStreamDestroy(stream_); }

  void copy(void* to, const void* from, std::size_t bytes) override {
    if (bytes > 0) check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_), "copy memory");
  }
  void fill(void* to, unsigned char value, std::size_t bytes) override {
    if (bytes > 0) check(cudaMemsetAsync(to, value, bytes, stream_), "fill memory");
  }
  void record(Event& event) override {
    check(cudaEventRecord(GpuEvent::native(event), stream_), "record an event");
  }
  void wait_for(const Event& event) override {
    check(cudaStreamWaitEvent(stream_, GpuEvent::native(event), 0), "wait for an event");
  }
  void synchronize() override { check(cudaStreamSynchronize(stream_), "finish its work"); }
  bool is_idle() override {
    const cudaError_t result = cudaStreamQuery(stream_);
    if (result != cudaErrorNotReady) check(result, "finish its work");
    return result == cudaSuccess;
  }

  cudaStream_t native() const { return stream_; }

 private:
  cudaStream_t stream_ = nullptr;
};

/// The calling thread must have selected the GPU.
class GpuDevice final : public Device {
 public:
  GpuDevice(int ordinal, std::string description) : ordinal_(ordinal), description_(std::move(description)) {}

  Backend backend() const override { return Backend::cuda; }
  std::string description() const override { return description_; }
  std::size_t free_bytes() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "report its memory");
    return free;
  }
  Stream& stream() override { return stream_; }
  std::unique_ptr<Stream> make_stream() override { return std::make_unique<GpuStream>(-1); }
  std::unique_ptr<Event> make_event(Waiting waiting) override {
    return std::make_unique<GpuEvent>(ordinal_, waiting);
  }

 private:
  void* try_allocate(std::size_t bytes, Memory memory) override {
    void* address = nullptr;
    const cudaError_t result =
        memory == Memory::device ? cudaMalloc(&address, bytes) : cudaMallocHost(&address, bytes);
    if (result == cudaErrorMemoryAllocation) {
      cudaGetLastError();
      return nullptr;
    }
    check(result, "allocate memory");
    return address;
  }
  void deallocate(void* address, Memory memory) noexcept override {
    cudaDeviceSynchronize();  // queued work may still use the memory
    memory == Memory::device ? cudaFree(address) : cudaFreeHost(address);
  }

  int ordinal_;
  std::string description_;
  GpuStream stream_;
};

GpuSearch no_gpu(std::string obstacle) {
  cudaGetLastError();
  return {nullptr, std::move(obstacle)};
}

}  // namespace

GpuSearch open_gpu(int rank_on_node) {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) {
    return no_gpu("no NVIDIA driver is installed");
  }
  int count = 0;
  if (const cudaError_t result = cudaGetDeviceCount(&count); result != cudaSuccess || count == 0) {
    return no_gpu(cudaGetErrorString(result == cudaSuccess ? cudaErrorNoDevice : result));
  }

  const int ordinal = rank_on_node % count;
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, ordinal), "describe itself");
  // Under a scheduler every rank may see its own GPU as number 0; the bus tells them apart.
  const std::string description = fmt::format("GPU {} ({}, bus {:04x}:{:02x})", ordinal, &properties.name[0],
                                              properties.pciDomainID, properties.pciBusID);
  if (const cudaError_t result = cudaSetDevice(ordinal); result != cudaSuccess) {
    return no_gpu(fmt::format("{} cannot be opened: {}", description, cudaGetErrorString(result)));
  }
  if (const cudaError_t result = gpu::find_kernel_image(); result != cudaSuccess) {
    return no_gpu(fmt::format("{}, an sm_{}{}, cannot run this build: {}", description, properties.major,
                              properties.minor, cudaGetErrorString(result)));
  }
  return {std::make_unique<GpuDevice>(ordinal, description), ""};
}

namespace gpu {

void check(cudaError_t result, const char* action) {
  if (result != cudaSuccess) {
    throw Error(fmt::format("CUDA could not {}: {}.", action, cudaGetErrorString(result)));
  }
}

cudaStream_t native_stream(Stream& stream) { return dynamic_cast<GpuStream&>(stream).native(); }

int attribute(cudaDeviceAttr which) {
  int ordinal = 0;
  int value = 0;
  check(cudaGetDevice(&ordinal), "name the GPU");
  check(cudaDeviceGetAttribute(&value, which, ordinal), "describe the GPU");
  return value;
}

int shared_bytes_per_block() {
  const std::int64_t own = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  const char* const cap = std::getenv("CURLEW_SHARED_KB");  // NOLINT(concurrency-mt-unsafe)
  if (cap == nullptr) return static_cast<int>(own);
  const std::optional<std::int64_t> kilobytes = to_integer(cap);
  if (kilobytes.value_or(0) <= 0) throw Error("CURLEW_SHARED_KB must be a whole number above 0.");
  return static_cast<int>(std::min(*kilobytes, own / 1024) * 1024);
}

}  // namespace gpu
}  // namespace curlew::device
