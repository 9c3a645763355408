#include <dlfcn.h>
#include <fmt/format.h>
#include <nccl.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

#include "device/gpu_runtime.hpp"
#include "parallel/abandon.hpp"
#include "parallel/transport/transport.hpp"

namespace curlew::parallel {
namespace {

/// The library is loaded on demand. It is large, and a program must also start on a machine without it.
class Nccl {
  void* library_ = dlopen("libnccl.so.2", RTLD_NOW);
  bool is_whole_ = library_ != nullptr;

  template <class Function>
  Function* find(const char* name) {
    void* const address = is_whole_ ? dlsym(library_, name) : nullptr;
    is_whole_ = address != nullptr;
    return reinterpret_cast<Function*>(address);
  }

 public:
  static const Nccl& library() {
    static const Nccl own;
    return own;
  }
  bool is_whole() const { return is_whole_; }

#define CURLEW_FROM_NCCL(member, name) decltype(name)* const member = find<decltype(name)>(#name)
  CURLEW_FROM_NCCL(unique_id, ncclGetUniqueId);
  CURLEW_FROM_NCCL(init, ncclCommInitRankConfig);
  CURLEW_FROM_NCCL(destroy, ncclCommDestroy);
  CURLEW_FROM_NCCL(abort, ncclCommAbort);
  CURLEW_FROM_NCCL(start_group, ncclGroupStart);
  CURLEW_FROM_NCCL(end_group, ncclGroupEnd);
  CURLEW_FROM_NCCL(send, ncclSend);
  CURLEW_FROM_NCCL(receive, ncclRecv);
  CURLEW_FROM_NCCL(describe, ncclGetErrorString);
#undef CURLEW_FROM_NCCL
};

/// NCCL's sends and receives, in the order of the stream.
class NcclTransport final : public Transport {
 public:
  explicit NcclTransport(const TransportSetup& setup) : Transport(setup.links) {
    const Communicator users = setup.ranks.split(links().empty() ? 0 : 1);
    if (links().empty()) return;
    const std::vector<int> members = users.all_gather(setup.ranks.rank());
    for (const Link& link : links()) {
      peers_.push_back(static_cast<int>(std::ranges::find(members, link.rank) - members.begin()));
    }
    try {
      connect(users, setup.blocks);
    } catch (const SharedError& error) {
      give_up();
      for (std::size_t link = 0; link < links().size(); ++link) drop(link, error.what());
    }
  }

  ~NcclTransport() override {
    if (std::uncaught_exceptions() > 0) give_up();
    if (ncclComm* const own = communicator_->exchange(nullptr)) {
      cudaDeviceSynchronize();
      nccl().destroy(own);
    }
  }

  bool needs_host() const override { return false; }

  /// One kernel does both, so all the work is in `receive`.
  void send(const Messages& /*messages*/, device::Stream& /*stream*/) override {}

  void receive(const Messages& messages, device::Stream& stream) override {
    if (*communicator_ == nullptr) return;
    auto* const queue = device::gpu::native_stream(stream);
    check(nccl().start_group());
    for (auto next = peers_.begin(); const Link& link : links()) {
      const auto [outgoing, incoming] = link.shares[messages.pattern];
      const int peer = *next++;
      if (outgoing > 0) {
        check(nccl().send(messages.outgoing + link.offset, outgoing, ncclInt8, peer, *communicator_, queue));
      }
      if (incoming > 0) {
        check(
            nccl().receive(messages.incoming + link.offset, incoming, ncclInt8, peer, *communicator_, queue));
      }
    }
    check(nccl().end_group());
  }

  /// The abort ends NCCL's kernels at once, but may then wait for the graphs that hold them.
  void give_up() override {
    if (ncclComm* const own = communicator_->exchange(nullptr)) std::thread(nccl().abort, own).detach();
  }

 private:
  static const Nccl& nccl() { return Nccl::library(); }

  static void check(ncclResult_t result) {
    if (result != ncclSuccess) throw Error(fmt::format("NCCL reports \"{}\"", nccl().describe(result)));
  }

  /// NCCL connects two ranks at their first message, so this sends one to each peer.
  static void greet(const std::vector<int>& peers, ncclComm* communicator) {
    void* bytes = nullptr;
    device::gpu::check(cudaMalloc(&bytes, peers.size() + 1), "allocate memory");
    const std::unique_ptr<char, decltype(&cudaFree)> buffer(static_cast<char*>(bytes), cudaFree);
    check(nccl().start_group());
    for (char* place = buffer.get(); const int peer : peers) {
      check(nccl().send(buffer.get(), 1, ncclInt8, peer, communicator, cudaStreamPerThread));
      check(nccl().receive(++place, 1, ncclInt8, peer, communicator, cudaStreamPerThread));
    }
    check(nccl().end_group());
    device::gpu::check(cudaStreamSynchronize(cudaStreamPerThread), "finish its work");
  }

  /// With a wrong network interface or a firewall, NCCL waits for ever. So a thread connects, and may be left
  /// behind.
  void connect(const Communicator& users, int blocks) {
    ncclUniqueId id{};
    users.on_root([&] { check(nccl().unique_id(&id)); });
    id = users.all_gather(id).front();
    ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
    config.minCTAs = 1;
    config.maxCTAs = static_cast<int>(users.min(blocks));  // both ends must cut a message alike
    users.together([&] {
      int ordinal = 0;
      device::gpu::check(cudaGetDevice(&ordinal), "name the GPU");
      std::packaged_task<void()> work([id, config, ordinal, size = users.size(), rank = users.rank(),
                                       peers = peers_, result = communicator_]() mutable {
        device::gpu::check(cudaSetDevice(ordinal), "select the GPU");
        ncclComm* own = nullptr;
        check(nccl().init(&own, size, id, rank, &config));
        *result = own;
        greet(peers, own);
      });
      std::future<void> done = work.get_future();
      std::thread(std::move(work)).detach();
      constexpr std::chrono::minutes patience(2);
      if (done.wait_for(patience) != std::future_status::ready) {
        throw Error("NCCL did not connect in two minutes");
      }
      done.get();
    });
  }

  std::vector<int> peers_;  // NCCL's rank for each link
  std::shared_ptr<std::atomic<ncclComm*>> communicator_ = std::make_shared<std::atomic<ncclComm*>>();
  WaitRelease release_{[this] { give_up(); }};
};

}  // namespace

std::optional<std::string> nccl_obstacle() {
  if (Nccl::library().is_whole()) return std::nullopt;
  return "no libnccl.so.2 of version 2.17 or later can be loaded";
}

std::unique_ptr<Transport> make_nccl_transport(const TransportSetup& setup) {
  return std::make_unique<NcclTransport>(setup);
}

}  // namespace curlew::parallel
