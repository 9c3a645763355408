#pragma once

#include "device/buffer.hpp"
#include "parallel/halo_messages.hpp"

namespace curlew::dg {

/// Takes a GPU's halo through the host, for an MPI that cannot reach the GPU's memory. A peer on the same
/// node copies its faces straight out of this rank's memory, and their messages only signal that the faces
/// are ready.
class HaloStaging : Immovable {
 public:
  HaloStaging(device::Device& device, parallel::Communicator ranks,
              const std::vector<parallel::HaloPeer>& peers, std::size_t bytes_per_face);

  /// This rank and its peers must call it before their first exchange. It does nothing after that.
  void meet_peers();

  // The steps of one exchange. Both copies go into one stream, and the first must have ended before the
  // messages start.
  void copy_out(device::Stream& stream, const void* outgoing, const std::vector<parallel::HaloShare>& shares);
  void start(parallel::HaloMessages& messages, std::vector<parallel::HaloShare> shares) const;
  void copy_in(device::Stream& stream, void* incoming, const std::vector<parallel::HaloShare>& shares) const;

 private:
  /// The shared memory is double buffered. A peer's message shows that it has read the previous exchange.
  struct Link {
    int rank;
    std::size_t offset, bytes;  ///< in this rank's buffers; twice as much in what it shares
    /// The peer's two places for this rank; null if the faces travel in the messages.
    std::shared_ptr<char> theirs;
    int turn = 0;
  };

  parallel::Communicator ranks_;
  std::size_t bytes_per_face_;
  std::vector<Link> links_;
  device::Buffer<char> outgoing_, incoming_;
  std::shared_ptr<char> own_;
  bool has_met_peers_ = false;
};

}  // namespace curlew::dg
