// A GPU and its memory as other processes see them. Only CUDA builds may call these.
#pragma once

#include <memory>
#include <string>

namespace curlew::device::gpu {

/// Device memory that other processes on this node can map, through CUDA IPC.
struct Exported {
  std::shared_ptr<char> memory;
  std::string handle;
};

// Both throw an Error if CUDA refuses.
Exported export_memory(std::size_t bytes);
std::shared_ptr<char> import_memory(const std::string& handle);

/// Whether the Multi-Process Service lets the kernels of several processes run at once.
bool is_under_mps();
int multiprocessors();

/// While the result lives, the host finds scratch memory at the addresses of this device buffer. A library
/// that mistakes it for host memory then moves the wrong bytes, and does not crash. Null if that fails.
std::shared_ptr<void> host_decoy(void* buffer, std::size_t bytes);

}  // namespace curlew::device::gpu
