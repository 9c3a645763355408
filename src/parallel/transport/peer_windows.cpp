#include "parallel/transport/peer_windows.hpp"

#include <algorithm>

#include "device/gpu_sharing.hpp"
#include "parallel/archive.hpp"
#include "parallel/shared_memory.hpp"

namespace curlew::parallel {
namespace {

/// Each window follows this many bytes, which take the test store and keep it aligned.
constexpr std::int64_t header_bytes = 256;

struct Offer {
  std::string handle, obstacle;
  std::size_t bytes, offset;

  friend void serialize(auto& archive, Offer& own) {
    archive(own.handle, own.obstacle, own.bytes, own.offset);
  }
};

/// Does the work unless there is an obstacle already. Its error becomes the obstacle.
void attempt(std::string& obstacle, const std::function<void()>& work) {
  try {
    if (obstacle.empty()) work();
  } catch (const Error& error) {
    obstacle = error.what();
    if (obstacle.ends_with('.')) obstacle.pop_back();
  }
}

}  // namespace

std::string PeerWindows::allocate(std::size_t bytes) {
  if constexpr (device::built_with_cuda) {
    if (device_.backend() == device::Backend::cuda) {
      const device::gpu::Exported exported = device::gpu::export_memory(bytes);
      own_ = exported.memory;
      device_.stream().fill(own_.get(), 0, bytes);
      device_.stream().synchronize();
      return exported.handle;
    }
  }
  std::string name = name_for_shared_memory();
  own_ = create_shared_memory(name, bytes);
  if (own_) return name;
  forget_shared_memory(name);
  throw Error("there is no room in /dev/shm");
}

std::shared_ptr<char> PeerWindows::open(const std::string& handle, std::size_t bytes) const {
  if constexpr (device::built_with_cuda) {
    if (device_.backend() == device::Backend::cuda) return device::gpu::import_memory(handle);
  }
  std::shared_ptr<char> memory = open_shared_memory(handle, bytes);
  if (!memory) throw Error("the peer's shared memory cannot be opened");
  return memory;
}

PeerWindows::PeerWindows(device::Device& device, const Communicator& ranks, const std::vector<int>& peers,
                         const std::vector<std::size_t>& bytes)
    : device_(device), abandoned_(device, 1, device::Memory::pinned) {
  *abandoned() = 0;
  if (peers.empty()) return;
  release_.emplace([this] { publish(*abandoned(), 1); });
  Offer own{.bytes = 0};
  for (const std::size_t size : bytes) {
    pairs_.push_back({own.bytes + header_bytes});
    own.bytes += header_bytes + (size + header_bytes - 1) / header_bytes * header_bytes;
  }
  attempt(own.obstacle, [&] { own.handle = allocate(own.bytes); });

  std::vector<std::string> messages;
  messages.reserve(pairs_.size());
  for (const Pair& pair : pairs_) {
    messages.push_back(to_message(Offer{own.handle, own.obstacle, own.bytes, pair.offset}));
  }
  messages = ranks.exchange(peers, messages);
  const auto agree = [&] {
    std::ranges::transform(pairs_, messages.begin(), &Pair::obstacle);
    messages = ranks.exchange(peers, messages);
    for (std::size_t i = 0; i < pairs_.size(); ++i) {
      pairs_[i].obstacle = std::max(pairs_[i].obstacle, messages[i]);
    }
  };

  device::Stream& stream = device.stream();
  const int token = ranks.rank() + 1;
  for (std::size_t i = 0; i < pairs_.size(); ++i) {
    const auto offer = from_message<Offer>(messages[i]);
    pairs_[i].obstacle = std::max(own.obstacle, offer.obstacle);
    attempt(pairs_[i].obstacle, [&] {
      const std::shared_ptr<char> whole = open(offer.handle, offer.bytes);
      pairs_[i].theirs = {whole, whole.get() + offer.offset};
      stream.copy(theirs(i) - header_bytes, &token, sizeof(token));
      stream.synchronize();
    });
  }
  agree();
  if (own_ && device.backend() == device::Backend::cpu) forget_shared_memory(own.handle);

  for (std::size_t i = 0; i < pairs_.size(); ++i) {
    attempt(pairs_[i].obstacle, [&] {
      int found = 0;
      stream.copy(&found, ours(i) - header_bytes, sizeof(found));
      stream.synchronize();
      if (found != peers[i] + 1) throw Error("a test store did not arrive");
    });
  }
  agree();
}

}  // namespace curlew::parallel
