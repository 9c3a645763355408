#include "device/buffer.hpp"
#include "parallel/transport/transport.hpp"

namespace curlew::parallel {
namespace {

/// Non-blocking MPI, on the device's buffers or on pinned copies of them.
class MpiTransport final : public Transport {
 public:
  MpiTransport(const TransportSetup& setup, bool stages_on_host)
      : Transport(setup.links),
        ranks_(setup.ranks),
        is_on_gpu_(setup.device.backend() == device::Backend::cuda),
        sent_(setup.device.make_event(device::Waiting::spin)),
        requests_(2 * links().size(), MPI_REQUEST_NULL) {
    if (!stages_on_host || links().empty()) return;
    const std::size_t bytes = links().back().offset + links().back().capacity();
    outgoing_ = device::Buffer<char>(setup.device, bytes, device::Memory::pinned);
    incoming_ = device::Buffer<char>(setup.device, bytes, device::Memory::pinned);
  }

  bool needs_host() const override { return true; }

  void send(const Messages& messages, device::Stream& stream) override {
    if (is_staged()) {
      copy(outgoing_.data(), messages.outgoing, messages.pattern, &Link::Share::outgoing, stream);
    }
    // A GPU's host must first queue the kernel that hides the exchange, and only then wait for the packing.
    is_on_gpu_ ? stream.record(*sent_) : start(messages);
  }

  void make_progress() override {
    int are_complete = 0;
    MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &are_complete, MPI_STATUSES_IGNORE);
  }

  void receive(const Messages& messages, device::Stream& stream) override {
    if (is_on_gpu_) {
      sent_->synchronize();
      start(messages);
    }
    MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
    if (is_staged()) {
      copy(messages.incoming, incoming_.data(), messages.pattern, &Link::Share::incoming, stream);
    }
  }

 private:
  bool is_staged() const { return outgoing_.size() > 0; }

  /// Joins the copies that follow each other in memory, since each costs microseconds.
  void copy(char* to, const char* from, int pattern, std::size_t Link::Share::*size,
            device::Stream& stream) const {
    std::size_t begin = 0, end = 0;
    for (const Link& link : links()) {
      if (link.offset != end) {
        stream.copy(to + begin, from + begin, end - begin);
        begin = link.offset;
      }
      end = link.offset + link.shares[pattern].*size;
    }
    stream.copy(to + begin, from + begin, end - begin);
  }

  void start(const Messages& messages) {
    constexpr int halo_tag = 2;
    const char* const from = is_staged() ? outgoing_.data() : messages.outgoing;
    char* const to = is_staged() ? incoming_.data() : messages.incoming;
    for (MPI_Request* request = requests_.data(); const Link& link : links()) {
      const auto [outgoing, incoming] = link.shares[messages.pattern];
      if (incoming > 0) {
        MPI_Irecv(to + link.offset, static_cast<int>(incoming / 8), MPI_UINT64_T, link.rank, halo_tag,
                  ranks_.native(), request++);
      }
      if (outgoing > 0) {
        MPI_Isend(from + link.offset, static_cast<int>(outgoing / 8), MPI_UINT64_T, link.rank, halo_tag,
                  ranks_.native(), request++);
      }
    }
  }

  Communicator ranks_;
  bool is_on_gpu_;
  std::unique_ptr<device::Event> sent_;
  std::vector<MPI_Request> requests_;
  device::Buffer<char> outgoing_, incoming_;
};

}  // namespace

std::unique_ptr<Transport> make_mpi_transport(const TransportSetup& setup, bool stages_on_host) {
  return setup.ranks.make_together([&] { return std::make_unique<MpiTransport>(setup, stages_on_host); });
}

}  // namespace curlew::parallel
