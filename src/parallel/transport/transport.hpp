#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "device/device.hpp"
#include "parallel/communicator.hpp"

namespace curlew::parallel {

/// What a rank and one peer send each other. All sizes are in bytes, and are multiples of 8.
struct Link {
  struct Share {
    std::size_t outgoing = 0, incoming = 0;
  };

  int rank;
  std::size_t offset;  ///< of its messages, in the outgoing and the incoming buffer alike
  /// One for each pattern of exchange. The last is the largest, and is the same both ways.
  std::vector<Share> shares;

  std::size_t capacity() const { return shares.back().outgoing; }
};

/// One exchange. The buffers are in the device's memory.
struct Messages {
  int pattern;
  const char* outgoing;
  char* incoming;
};

struct TransportSetup {
  device::Device& device;
  const Communicator& ranks;
  std::vector<Link> links;
  int blocks;  ///< that a GPU's transport may launch, while the main kernel has the other multiprocessors
};

/// Carries the messages of some links. Both ends of a link must make the same exchanges, in the same order.
class Transport : Immovable {
 public:
  explicit Transport(std::vector<Link> links) : links_(std::move(links)), obstacles_(links_.size()) {}
  virtual ~Transport() = default;

  /// Whether `receive` makes the host wait. If not, an exchange can be part of a CUDA graph.
  virtual bool needs_host() const = 0;

  /// Starts an exchange, once the stream has filled the outgoing buffer. It never waits for a peer.
  virtual void send(const Messages& messages, device::Stream& stream) = 0;
  /// The stream's later work sees the incoming messages.
  virtual void receive(const Messages& messages, device::Stream& stream) = 0;
  /// Both, for a caller that has nothing to do in between.
  virtual void exchange(const Messages& messages, device::Stream& stream) {
    send(messages, stream);
    receive(messages, stream);
  }
  /// For a CPU, between `send` and `receive`: most MPIs move a long message only while they are being called.
  virtual void make_progress() {}

  /// Ends an exchange that hangs, and with it the transport.
  virtual void give_up() {}

  /// Stops using a link.
  virtual void drop(std::size_t link, const std::string& reason) {
    obstacles_[link] = reason;
    links_[link].shares.assign(links_[link].shares.size(), {});
  }
  const std::vector<Link>& links() const { return links_; }
  /// Why a link was dropped, or nothing.
  const std::string& obstacle(std::size_t link) const { return obstacles_[link]; }

 private:
  std::vector<Link> links_;
  std::vector<std::string> obstacles_;
};

// All ranks must call each maker, even without links. A link that cannot be set up is dropped at both ends.
std::unique_ptr<Transport> make_peer_transport(const TransportSetup& setup);
std::unique_ptr<Transport> make_nccl_transport(const TransportSetup& setup);
std::unique_ptr<Transport> make_mpi_transport(const TransportSetup& setup, bool stages_on_host);

/// Why this process cannot use NCCL, if it cannot.
std::optional<std::string> nccl_obstacle();

}  // namespace curlew::parallel
