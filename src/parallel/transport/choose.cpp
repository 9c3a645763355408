#include "parallel/transport/choose.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/text.hpp"
#include "device/gpu_sharing.hpp"
#include "parallel/archive.hpp"
#include "parallel/mpi_session.hpp"
#include "parallel/transport/proof.hpp"

namespace curlew::parallel {
namespace {

/// One end's view of a transport.
struct Stance {
  bool wants_it;
  std::string obstacle;

  friend void serialize(auto& archive, Stance& own) { archive(own.wants_it, own.obstacle); }
};

class Chooser {
 public:
  Chooser(const TransportSetup& setup, const TransportChoice& choice, Log& log)
      : setup_(setup), choice_(choice), log_(log), open_(setup.links) {}

  Transports choose() {
    for (const TransportKind kind :
         {TransportKind::peer, TransportKind::nccl, TransportKind::mpi, TransportKind::host}) {
      if (pairs_among(open_) > 0) offer(kind);
    }
    if (const std::int64_t pairs = pairs_among(open_); pairs > 0) {
      ranks_.together([&] {
        throw InputError(choice_.origin,
                         fmt::format(R"(this leaves {} without a transport{}. Choose "auto".)",
                                     counted(pairs, "pair of ranks", "pairs of ranks"), last_reason_));
      });
    }
    if (!uses_.empty() && (is_on_gpu_ || !is_automatic())) {
      log_.info(fmt::format("halo: {}", fmt::join(uses_, ", ")));
    }
    return std::move(chosen_);
  }

 private:
  bool is_automatic() const { return choice_.allowed.empty(); }

  std::int64_t pairs_among(const std::vector<Link>& links) const {
    return std::llround(ranks_.sum(static_cast<double>(links.size())) / 2);
  }

  std::string words_for(TransportKind kind) const {
    switch (kind) {
      case TransportKind::peer: return "peer memory";
      case TransportKind::nccl: return "NCCL";
      case TransportKind::mpi: return is_on_gpu_ ? "CUDA-aware MPI" : "MPI";
      case TransportKind::host: break;
    }
    return "MPI through the host";
  }

  /// A transport that the user asks for is tried even where it is likely to be slow or to fail.
  std::optional<std::string> obstacle_to(TransportKind kind) const {
    if (kind == TransportKind::nccl) {
      if (!is_on_gpu_) return "it needs GPUs";
      return is_automatic() && shares_gpus_ ? "ranks share a GPU" : nccl_obstacle();
    }
    if (!is_automatic() || !is_on_gpu_) return std::nullopt;
    if (kind == TransportKind::peer) return obstacle_to_waiting_kernels(setup_.device);
    if (kind == TransportKind::mpi && !mpi_claims_gpu_buffers()) return "this MPI does not offer it";
    return std::nullopt;
  }

  Stance stance_on(TransportKind kind) const {
    const bool is_wanted = is_automatic() ? is_on_gpu_ || kind >= TransportKind::mpi
                                          : std::ranges::count(choice_.allowed, kind) > 0;
    return {is_wanted, is_wanted && !open_.empty() ? obstacle_to(kind).value_or("") : ""};
  }

  /// The open links whose ends both want this transport, and see no obstacle to it.
  std::vector<Link> candidates_for(TransportKind kind) {
    std::vector<int> peers(open_.size());
    std::ranges::transform(open_, peers.begin(), &Link::rank);
    const Stance own = stance_on(kind);
    std::vector<Link> candidates;
    for (auto link = open_.begin();
         const std::string& message : ranks_.exchange(peers, std::vector(peers.size(), to_message(own)))) {
      const Link& each = *link++;
      const auto theirs = from_message<Stance>(message);
      if (!own.wants_it || !theirs.wants_it) continue;
      if (kind == TransportKind::peer && nodes_[each.rank] != nodes_[ranks_.rank()]) continue;
      const std::string obstacle = std::max(own.obstacle, theirs.obstacle);
      obstacle.empty() ? candidates.push_back(each) : note_failure(each, obstacle);
    }
    return candidates;
  }

  void offer(TransportKind kind) {
    const TransportSetup setup{setup_.device, ranks_, candidates_for(kind), setup_.blocks};
    if (pairs_among(setup.links) > 0) {
      std::unique_ptr<Transport> transport = kind == TransportKind::peer ? make_peer_transport(setup)
                                             : kind == TransportKind::nccl
                                                 ? make_nccl_transport(setup)
                                                 : make_mpi_transport(setup, kind == TransportKind::host);
      prove(*transport, setup_.device, ranks_, is_on_gpu_ && kind == TransportKind::mpi);
      adopt(kind, std::move(transport));
    }
    report_failures(kind);
  }

  void adopt(TransportKind kind, std::unique_ptr<Transport> transport) {
    std::vector<Link> served;
    for (std::size_t number = 0; const Link& link : transport->links()) {
      if (const std::string& obstacle = transport->obstacle(number++); !obstacle.empty()) {
        note_failure(link, obstacle);
        continue;
      }
      served.push_back(link);
      std::erase_if(open_, [&](const Link& each) { return each.rank == link.rank; });
    }
    if (!served.empty()) chosen_.own.push_back(std::move(transport));
    if (const std::int64_t pairs = pairs_among(served); pairs > 0) {
      chosen_.kinds.push_back(kind);
      uses_.push_back(
          fmt::format("{} for {}", words_for(kind), counted(pairs, "pair of ranks", "pairs of ranks")));
    }
  }

  void note_failure(const Link& link, const std::string& reason) {
    failed_.push_back(link);
    if (!first_failure_) {
      first_failure_ = fmt::format("for ranks {} and {}, {}", ranks_.rank(), link.rank, reason);
    }
  }

  void report_failures(TransportKind kind) {
    const std::int64_t pairs = pairs_among(std::exchange(failed_, {}));
    if (const auto first = ranks_.first_of(std::exchange(first_failure_, std::nullopt))) {
      last_reason_ = fmt::format(" ({})", *first);
      log_.info(fmt::format("halo: {} cannot use {}: {}", counted(pairs, "pair of ranks", "pairs of ranks"),
                            words_for(kind), *first));
    }
  }

  const TransportSetup& setup_;
  const TransportChoice& choice_;
  Log& log_;
  const Communicator& ranks_ = setup_.ranks;
  bool is_on_gpu_ = setup_.device.backend() == device::Backend::cuda;
  bool shares_gpus_ = ranks_.max(setup_.device.sharers()) > 1;
  std::vector<int> nodes_ = ranks_.nodes();

  std::vector<Link> open_, failed_;
  std::optional<std::string> first_failure_;
  std::string last_reason_;
  std::vector<std::string> uses_;
  Transports chosen_;
};

}  // namespace

Transports choose_transports(const TransportSetup& setup, const TransportChoice& choice, Log& log) {
  return Chooser(setup, choice, log).choose();
}

// Without MPS, processes take the GPU in turns of milliseconds, and a kernel would spin through its whole
// turn.
std::optional<std::string> obstacle_to_waiting_kernels([[maybe_unused]] const device::Device& device) {
  if constexpr (device::built_with_cuda) {
    if (device.sharers() > 1 && !device::gpu::is_under_mps()) return "ranks share a GPU without MPS";
  }
  return std::nullopt;
}

}  // namespace curlew::parallel
