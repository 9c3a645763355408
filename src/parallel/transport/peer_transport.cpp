#include <algorithm>

#include "parallel/archive.hpp"
#include "parallel/transport/peer_kernel.hpp"
#include "parallel/transport/peer_windows.hpp"
#include "parallel/transport/transport.hpp"

namespace curlew::parallel {
namespace {

using Word = PeerLink::Word;

template <class Value>
std::vector<Value> for_each_link(const std::vector<Link>& links, const auto& value_of) {
  std::vector<Value> values(links.size());
  std::ranges::transform(links, values.begin(), value_of);
  return values;
}

std::size_t window_bytes(const Link& link) {
  return PeerLink::most_blocks * sizeof(PeerFlag) + 2 * link.capacity();
}

/// What the kernel does, as one block.
void exchange_on_cpu(const PeerExchange& job) {
  for (int i = 0; i < job.link_count; ++i) {
    const PeerLink& link = job.links[i];
    if (!job.sends || !link.takes_part()) continue;
    std::copy_n(job.outgoing + link.offset, link.outgoing, link.buffer(link.theirs, job.turns[i] + 1));
    publish(*link.theirs, job.turns[i] + 1);
  }
  for (int i = 0; i < job.link_count; ++i) {
    const PeerLink& link = job.links[i];
    if (!job.receives || !link.takes_part()) continue;
    await(*link.ours, ++job.turns[i], *job.abandoned);
    std::copy_n(link.buffer(link.ours, job.turns[i]), link.incoming, job.incoming + link.offset);
  }
}

/// Stores each message in the peer's memory, and sets a flag there; see peer_kernel.hpp.
class PeerTransport final : public Transport {
 public:
  explicit PeerTransport(const TransportSetup& setup)
      : Transport(setup.links),
        device_(setup.device),
        blocks_(is_on_gpu() ? std::min(setup.blocks, PeerLink::most_blocks) : 1),
        windows_(device_, setup.ranks, for_each_link<int>(links(), &Link::rank),
                 for_each_link<std::size_t>(links(), window_bytes)),
        turns_(device::Buffer<PeerFlag>::zeros(device_, blocks_ * links().size())) {
    for (const std::string& message : setup.ranks.exchange(
             for_each_link<int>(links(), &Link::rank), std::vector(links().size(), to_message(blocks_)))) {
      their_blocks_.push_back(from_message<int>(message));
    }
    for (std::size_t link = 0; link < links().size(); ++link) {
      if (!windows_.obstacle(link).empty()) Transport::drop(link, windows_.obstacle(link));
    }
    upload_table();
  }

  bool needs_host() const override { return !is_on_gpu(); }

  void send(const Messages& messages, device::Stream& stream) override { run(messages, true, false, stream); }
  void receive(const Messages& messages, device::Stream& stream) override {
    run(messages, false, true, stream);
  }
  void exchange(const Messages& messages, device::Stream& stream) override {
    run(messages, true, true, stream);
  }

  void give_up() override { publish(*windows_.abandoned(), 1); }

  void drop(std::size_t link, const std::string& reason) override {
    Transport::drop(link, reason);
    upload_table();
  }

 private:
  bool is_on_gpu() const { return device_.backend() == device::Backend::cuda; }

  void upload_table() {
    if (links().empty()) return;
    const auto words = [](std::size_t bytes) { return static_cast<std::int64_t>(bytes / sizeof(Word)); };
    std::vector<PeerLink> table;
    for (std::size_t pattern = 0; pattern < links().front().shares.size(); ++pattern) {
      for (std::size_t i = 0; const Link& link : links()) {
        table.push_back({reinterpret_cast<Word*>(windows_.theirs(i)),
                         reinterpret_cast<Word*>(windows_.ours(i)), words(link.offset),
                         words(link.capacity()), words(link.shares[pattern].outgoing),
                         words(link.shares[pattern].incoming), their_blocks_[i]});
        ++i;
      }
    }
    table_ = {device_, table};
  }

  void run(const Messages& messages, bool sends, bool receives,
           [[maybe_unused]] device::Stream& stream) const {
    if (links().empty()) return;
    const PeerExchange job{table_.data() + messages.pattern * links().size(),
                           static_cast<int>(links().size()),
                           turns_.data(),
                           reinterpret_cast<const Word*>(messages.outgoing),
                           reinterpret_cast<Word*>(messages.incoming),
                           windows_.abandoned(),
                           sends,
                           receives};
    if constexpr (device::built_with_cuda) {
      if (is_on_gpu()) return launch_peer_exchange(job, blocks_, stream);
    }
    exchange_on_cpu(job);
  }

  device::Device& device_;
  int blocks_;
  PeerWindows windows_;
  std::vector<int> their_blocks_;
  device::Buffer<PeerFlag> turns_;
  device::Buffer<PeerLink> table_;  // [pattern][link]
};

}  // namespace

std::unique_ptr<Transport> make_peer_transport(const TransportSetup& setup) {
  return std::make_unique<PeerTransport>(setup);
}

}  // namespace curlew::parallel
