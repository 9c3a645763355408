#include <dlfcn.h>
#include <fmt/format.h>
#include <nccl.h>

#include <algorithm>
#include <atomic>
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
    members_ = users.all_gather(setup.ranks.rank());
    try {
      connect(users, setup.blocks);
    } catch (const SharedError& error) {
      give_up();
      for (std::size_t link = 0; link < links().size(); ++link) drop(link, error.what());
    }
  }

  ~NcclTransport() override {
    if (std::uncaught_exceptions() > 0) give_up();
    if (ncclComm* const own = communicator_.exchange(nullptr)) {
      cudaDeviceSynchronize();
      nccl().destroy(own);
    }
  }

  bool needs_host() const override { return false; }

  /// One kernel does both, so all the work is in `receive`.
  void send(const Messages& /*messages*/, device::Stream& /*stream*/) override {}

  void receive(const Messages& messages, device::Stream& stream) override {
    if (communicator_ == nullptr) return;
    auto* const queue = device::gpu::native_stream(stream);
    check(nccl().start_group());
    for (const Link& link : links()) {
      const auto [outgoing, incoming] = link.shares[messages.pattern];
      const auto peer = static_cast<int>(std::ranges::find(members_, link.rank) - members_.begin());
      if (outgoing > 0) {
        check(nccl().send(messages.outgoing + link.offset, outgoing, ncclInt8, peer, communicator_, queue));
      }
      if (incoming > 0) {
        check(
            nccl().receive(messages.incoming + link.offset, incoming, ncclInt8, peer, communicator_, queue));
      }
    }
    check(nccl().end_group());
  }

  /// The abort ends NCCL's kernels at once, but may then wait for the graphs that hold them.
  void give_up() override {
    if (ncclComm* const own = communicator_.exchange(nullptr)) std::thread(nccl().abort, own).detach();
  }

 private:
  static const Nccl& nccl() { return Nccl::library(); }

  static void check(ncclResult_t result) {
    if (result != ncclSuccess) throw Error(fmt::format("NCCL reports \"{}\"", nccl().describe(result)));
  }

  void connect(const Communicator& users, int blocks) {
    ncclUniqueId id{};
    users.on_root([&] { check(nccl().unique_id(&id)); });
    id = users.all_gather(id).front();
    users.together([&] {
      ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
      config.minCTAs = 1;
      config.maxCTAs = blocks;
      ncclComm* own = nullptr;
      check(nccl().init(&own, users.size(), id, users.rank(), &config));
      communicator_ = own;
    });
  }

  std::vector<int> members_;  // the rank of each of NCCL's
  std::atomic<ncclComm*> communicator_ = nullptr;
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
