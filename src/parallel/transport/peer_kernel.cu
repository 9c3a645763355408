#include "parallel/transport/peer_kernel.hpp"

#include "device/gpu_runtime.hpp"

namespace curlew::parallel {
namespace {

using Word = PeerLink::Word;
constexpr int threads = 512, lanes = 32;

struct LinkInTurn {
  PeerLink link;
  PeerFlag turn;
};

/// Deals the chunks of all messages to the grid's warps in turn, so that short messages travel side by side.
class Copier {
 public:
  __device__ void operator()(Word* to, const Word* from, std::int64_t words) {
    constexpr int per_lane = 8, chunk = per_lane * lanes;
    const std::int64_t chunks = (words + chunk - 1) / chunk;
    for (; next_ < chunks; next_ += gridDim.x * (threads / lanes)) {
      const std::int64_t first = next_ * chunk + threadIdx.x % lanes;
      Word values[per_lane];
#pragma unroll
      for (int i = 0; i < per_lane; ++i) {
        if (first + i * lanes < words) values[i] = __ldcg(from + first + i * lanes);
      }
#pragma unroll
      for (int i = 0; i < per_lane; ++i) {
        if (first + i * lanes < words) to[first + i * lanes] = values[i];
      }
    }
    next_ -= chunks;
  }

 private:
  std::int64_t next_ = threadIdx.x / lanes * gridDim.x + blockIdx.x;
};

__global__ void __launch_bounds__(threads, 2) exchange_with_peers(const PeerExchange job) {
  extern __shared__ LinkInTurn all[];
  PeerFlag* const turns = job.turns + blockIdx.x * job.link_count;
  for (int i = threadIdx.x; i < job.link_count; i += threads) all[i] = {job.links[i], turns[i] + 1};
  __syncthreads();

  if (job.sends) {
    Copier copy;
    for (int i = 0; i < job.link_count; ++i) {
      const PeerLink& link = all[i].link;
      copy(link.buffer(link.theirs, all[i].turn), job.outgoing + link.offset, link.outgoing);
    }
    __syncthreads();
    for (int i = threadIdx.x; i < job.link_count; i += threads) {
      if (all[i].link.takes_part()) publish(all[i].link.theirs[blockIdx.x], all[i].turn);
    }
  }
  if (!job.receives) return;

  for (int i = threadIdx.x; i < job.link_count * PeerLink::most_blocks; i += threads) {
    const auto& [link, turn] = all[i / PeerLink::most_blocks];
    const int block = i % PeerLink::most_blocks;
    if (!link.takes_part() || block >= link.their_blocks) continue;
    await(link.ours[block], turn, *job.abandoned);
    if (block == 0) turns[i / PeerLink::most_blocks] = turn;
  }
  __syncthreads();
  Copier copy;
  for (int i = 0; i < job.link_count; ++i) {
    const PeerLink& link = all[i].link;
    copy(job.incoming + link.offset, link.buffer(link.ours, all[i].turn), link.incoming);
  }
}

}  // namespace

void launch_peer_exchange(const PeerExchange& exchange, int blocks, device::Stream& stream) {
  exchange_with_peers<<<blocks, threads, exchange.link_count * sizeof(LinkInTurn),
                        device::gpu::native_stream(stream)>>>(exchange);
  device::gpu::check(cudaGetLastError(), "launch the halo exchange");
}

}  // namespace curlew::parallel
