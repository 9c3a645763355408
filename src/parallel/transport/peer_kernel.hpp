// The exchange through peer memory, as host and device see it.
//
// A window has a flag for each of the sender's blocks, and two buffers that are filled in turn. A sender
// cannot overwrite what is unread: before it reuses a buffer, it has received the peer's next message, which
// the peer sent after reading that buffer. The counts of the exchanges live on the device, so a graph can be
// replayed.
#pragma once

#include "parallel/transport/peer_flag.hpp"

namespace curlew::device {
class Stream;
}

namespace curlew::parallel {

/// One link in one pattern of exchange. The sizes are in words.
struct PeerLink {
  using Word = std::uint64_t;
  static constexpr int most_blocks = 16;

  Word *theirs, *ours;  ///< the windows
  std::int64_t offset, capacity, outgoing, incoming;
  int their_blocks;

  CURLEW_HOST_DEVICE bool takes_part() const { return outgoing + incoming > 0; }
  CURLEW_HOST_DEVICE Word* buffer(Word* window, PeerFlag turn) const {
    return window + most_blocks + (turn % 2 == 0 ? 0 : capacity);
  }
};

struct PeerExchange {
  const PeerLink* links;
  int link_count;
  PeerFlag* turns;  ///< the exchanges so far, as [block][link]
  const PeerLink::Word* outgoing;
  PeerLink::Word* incoming;
  PeerFlag* abandoned;
  bool sends, receives;
};

/// Its few blocks may spin. A kernel that filled a shared GPU must not, since its peer could then never run.
void launch_peer_exchange(const PeerExchange& exchange, int blocks, device::Stream& stream);

}  // namespace curlew::parallel
