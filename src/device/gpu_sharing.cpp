#include "device/gpu_sharing.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <map>

#include "device/gpu_runtime.hpp"

namespace curlew::device::gpu {
namespace {

/// Exported blocks that are not in use, by size. A block must outlast its mappings in other processes, and a
/// destructor cannot wait for those, so it is reused and never freed.
std::multimap<std::size_t, char*>& idle_blocks() {
  static std::multimap<std::size_t, char*> blocks;
  return blocks;
}

/// The caller falls back on something else, so the error must not resurface at the next launch.
void check_and_clear(cudaError_t result, const char* action) {
  if (result != cudaSuccess) cudaGetLastError();
  check(result, action);
}

}  // namespace

Exported export_memory(std::size_t bytes) {
  std::size_t size = std::size_t{1} << 21;  // CUDA exports whole pages of this size
  while (size < bytes) size *= 2;
  char* block = nullptr;
  if (const auto idle = idle_blocks().extract(size)) {
    block = idle.mapped();
  } else {
    check_and_clear(cudaMalloc(reinterpret_cast<void**>(&block), size), "allocate memory");
  }
  Exported exported{{block, [size](char* own) {
                       cudaDeviceSynchronize();
                       idle_blocks().emplace(size, own);
                     }}};
  cudaIpcMemHandle_t handle{};
  check_and_clear(cudaIpcGetMemHandle(&handle, block), "export memory");
  exported.handle.assign(reinterpret_cast<const char*>(&handle), sizeof(handle));
  return exported;
}

std::shared_ptr<char> import_memory(const std::string& handle) {
  cudaIpcMemHandle_t native{};
  std::memcpy(&native, handle.data(), sizeof(native));
  void* address = nullptr;
  check_and_clear(cudaIpcOpenMemHandle(&address, native, cudaIpcMemLazyEnablePeerAccess),
                  "map a peer's memory");
  return {static_cast<char*>(address), [](char* own) {
            cudaDeviceSynchronize();  // queued kernels may still store there
            cudaIpcCloseMemHandle(own);
          }};
}

bool is_under_mps() {
#if CUDART_VERSION >= 12030
  int ordinal = 0, is_on = 0;
  check(cudaGetDevice(&ordinal), "name the GPU");
  if (cudaDeviceGetAttribute(&is_on, cudaDevAttrMpsEnabled, ordinal) == cudaSuccess) return is_on != 0;
  cudaGetLastError();  // an older driver does not know the question
#endif
  return false;
}

int multiprocessors() { return attribute(cudaDevAttrMultiProcessorCount); }

// The driver reserves a device buffer's addresses on the host too, as pages without access.
std::shared_ptr<void> host_decoy(void* buffer, std::size_t bytes) {
  const std::size_t into_page = reinterpret_cast<std::uintptr_t>(buffer) % sysconf(_SC_PAGESIZE);
  void* const start = static_cast<char*>(buffer) - into_page;
  const std::size_t length = into_page + bytes;
  if (mprotect(start, length, PROT_READ | PROT_WRITE) != 0) return nullptr;
  return {start, [length](void* pages) {
            madvise(pages, length, MADV_DONTNEED);
            mprotect(pages, length, PROT_NONE);
          }};
}

}  // namespace curlew::device::gpu
