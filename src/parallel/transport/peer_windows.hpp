#pragma once

#include <optional>

#include "device/buffer.hpp"
#include "parallel/abandon.hpp"
#include "parallel/communicator.hpp"
#include "parallel/transport/peer_flag.hpp"

namespace curlew::parallel {

/// Memory into which the ranks of a node store for each other: CUDA IPC on GPUs, and shared memory on CPUs.
/// Each pair has a window at either end, which starts as zeros.
class PeerWindows : Immovable {
 public:
  /// This rank and its peers must make it together. A pair must ask for the same number of bytes.
  PeerWindows(device::Device& device, const Communicator& ranks, const std::vector<int>& peers,
              const std::vector<std::size_t>& bytes);

  /// Why a test store between this pair did not arrive, or nothing. Both ends agree on it.
  const std::string& obstacle(std::size_t peer) const { return pairs_[peer].obstacle; }
  /// Where this rank reads what the peer has stored.
  char* ours(std::size_t peer) const { return own_.get() + pairs_[peer].offset; }
  /// Where this rank stores for the peer.
  char* theirs(std::size_t peer) const { return pairs_[peer].theirs.get(); }
  /// For `await`.
  PeerFlag* abandoned() const { return abandoned_.data(); }

 private:
  struct Pair {
    std::size_t offset;
    std::shared_ptr<char> theirs;
    std::string obstacle;
  };

  std::string allocate(std::size_t bytes);
  std::shared_ptr<char> open(const std::string& handle, std::size_t bytes) const;

  device::Device& device_;
  std::shared_ptr<char> own_;
  std::vector<Pair> pairs_;
  device::Buffer<PeerFlag> abandoned_;
  std::optional<WaitRelease> release_;
};

}  // namespace curlew::parallel
