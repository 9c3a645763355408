#include "dg/halo/halo_staging.hpp"

#include <tuple>
#include <utility>

#include "device/pinning.hpp"
#include "parallel/archive.hpp"
#include "parallel/shared_memory.hpp"

namespace curlew::dg {
namespace {

/// Where a peer finds its faces.
struct Offer {
  std::string name;
  std::size_t bytes, offset;

  friend void serialize(auto& archive, Offer& own) { archive(own.name, own.bytes, own.offset); }
};

std::shared_ptr<char> pinned(const std::shared_ptr<char>& memory, std::size_t bytes) {
  if constexpr (device::built_with_cuda) return device::gpu::pinned(memory, bytes);
  return memory;
}

/// Joins the copies that follow each other in memory, since each costs microseconds.
class Copies {
 public:
  explicit Copies(device::Stream& stream) : stream_(stream) {}

  void add(char* to, const char* from, std::size_t bytes) {
    if (to != to_ + bytes_ || from != from_ + bytes_) {
      finish();
      std::tie(to_, from_) = std::pair(to, from);
    }
    bytes_ += bytes;
  }
  void finish() { stream_.copy(to_, from_, std::exchange(bytes_, 0)); }

 private:
  device::Stream& stream_;
  char* to_ = nullptr;
  const char* from_ = nullptr;
  std::size_t bytes_ = 0;
};

}  // namespace

HaloStaging::HaloStaging(device::Device& device, parallel::Communicator ranks,
                         const std::vector<parallel::HaloPeer>& peers, std::size_t bytes_per_face)
    : ranks_(std::move(ranks)), bytes_per_face_(bytes_per_face) {
  std::size_t bytes = 0;
  for (const parallel::HaloPeer& peer : peers) {
    links_.push_back({peer.rank, bytes, peer.faces * bytes_per_face});
    bytes += links_.back().bytes;
  }
  outgoing_ = device::Buffer<char>(device, bytes, device::Memory::pinned);
  incoming_ = device::Buffer<char>(device, bytes, device::Memory::pinned);
}

void HaloStaging::meet_peers() {
  if (std::exchange(has_met_peers_, true) || links_.empty()) return;
  const std::string name = parallel::name_for_shared_memory();
  const std::size_t bytes = 2 * outgoing_.bytes();
  own_ = pinned(parallel::create_shared_memory(name, bytes), bytes);

  std::vector<int> peers;
  std::vector<std::string> messages;
  for (const Link& link : links_) {
    peers.push_back(link.rank);
    messages.push_back(parallel::to_message(Offer{name, bytes, 2 * link.offset}));
  }
  messages = ranks_.exchange(peers, messages);
  for (std::size_t i = 0; i < links_.size(); ++i) {
    const auto offer = parallel::from_message<Offer>(messages[i]);
    const std::shared_ptr<char> whole =
        own_ ? pinned(parallel::open_shared_memory(offer.name, offer.bytes), offer.bytes) : nullptr;
    if (whole) links_[i].theirs = {whole, whole.get() + offer.offset};
    messages[i] = whole ? "yes" : "no";
  }
  messages = ranks_.exchange(peers, messages);
  for (std::size_t i = 0; i < links_.size(); ++i) {
    if (messages[i] != "yes") links_[i].theirs = nullptr;
  }
  parallel::forget_shared_memory(name);
}

void HaloStaging::copy_out(device::Stream& stream, const void* outgoing,
                           const std::vector<parallel::HaloShare>& shares) {
  Copies copies(stream);
  for (auto share = shares.begin(); Link & link : links_) {
    if (share->outgoing + share->incoming > 0) link.turn ^= 1;
    copies.add(
        link.theirs ? own_.get() + 2 * link.offset + link.turn * link.bytes : outgoing_.data() + link.offset,
        static_cast<const char*>(outgoing) + link.offset, share++->outgoing * bytes_per_face_);
  }
  copies.finish();
}

void HaloStaging::start(parallel::HaloMessages& messages, std::vector<parallel::HaloShare> shares) const {
  for (auto link = links_.begin(); parallel::HaloShare & share : shares) {
    if (link++->theirs && share.outgoing + share.incoming > 0) share = {1, 1};
  }
  messages.start(outgoing_.data(), incoming_.data(), shares);
}

void HaloStaging::copy_in(device::Stream& stream, void* incoming,
                          const std::vector<parallel::HaloShare>& shares) const {
  Copies copies(stream);
  for (auto share = shares.begin(); const Link& link : links_) {
    copies.add(static_cast<char*>(incoming) + link.offset,
               link.theirs ? link.theirs.get() + link.turn * link.bytes : incoming_.data() + link.offset,
               share++->incoming * bytes_per_face_);
  }
  copies.finish();
}

}  // namespace curlew::dg
