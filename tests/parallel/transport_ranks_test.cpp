// Each way for the halo to travel, against one rank.
#include <fmt/format.h>

#include <random>
#include <thread>

#include "parallel/transport/choose.hpp"
#include "simulation/model/placement.hpp"
#include "support/cuda_aware_mpi.hpp"
#include "support/environment.hpp"
#include "support/rig.hpp"
#include "support/separate_nodes.hpp"

namespace curlew::test {
namespace {

using enum TransportKind;
using Allowed = std::vector<TransportKind>;

constexpr Scheme scheme{2, Precision::float64, PipelineKind::fused, IntegratorKind::linear54};

Problem with_local_steps() {
  Problem problem = mixed_problem({8, 5, 5});
  problem.mesh = swirled(graded(problem.mesh, 2), 0.01);
  problem.stepping = Stepping::local;
  return problem;
}

/// Runs the work on the first so many ranks.
void on_first(int count, const std::function<void(const Communicator&)>& work) {
  const Communicator world = Communicator::world();
  const Communicator group = world.split(world.rank() < count ? 0 : 1);
  if (world.rank() < count) work(group);
  world.barrier();
}

/// NCCL refuses ranks that share a GPU, unless it takes them for separate hosts. It then uses loopback
/// sockets.
struct NcclOnOneGpu {
  ScopedVariable host{"NCCL_HOSTID", fmt::format("host{}", Communicator::world().rank()).c_str()};
  ScopedVariable interface { "NCCL_SOCKET_IFNAME", "lo" };
  ScopedVariable no_infiniband{"NCCL_IB_DISABLE", "1"};
};

class Halos : public OnEachBackend {
 protected:
  static bool has_nccl() {
    if (GetParam() != Backend::cuda) return false;
    if (const auto obstacle = nccl_obstacle()) fmt::print("NCCL is left out, as {}\n", *obstacle);
    return !nccl_obstacle();
  }

  /// `allowed` has a list for each rank. Steps from the second on go into graphs, where the transports allow.
  static void expect_one_ranks_fields(const std::vector<Allowed>& allowed, const Allowed& expected) {
    on_first(static_cast<int>(allowed.size()), [&](const Communicator& ranks) {
      const auto values = [](Rig& rig) {
        rig.start_from_noise();
        rig.take_steps(5);
        return rig.all_values();
      };
      Problem problem = with_local_steps();
      problem.halo = allowed[ranks.rank()];
      Rig rig(problem, scheme, GetParam(), ranks);
      EXPECT_EQ(rig.solver().transports(), expected);
      const std::vector<double> found = values(rig);
      const Communicator alone = ranks.split(ranks.rank());
      if (!ranks.is_root()) return;
      Rig single(with_local_steps(), scheme, Backend::cpu, alone);
      const double difference = relative_difference(found, values(single));
      fmt::print("{} ranks: {:.1e}\n", ranks.size(), difference);
      EXPECT_LT(difference, 1e-11);
    });
  }
};
CURLEW_ON_EACH_BACKEND(Halos);

TEST_P(Halos, EachGivesTheFieldsOfOneRank) {
  const NcclOnOneGpu hosts;
  const PretendCudaAwareMpi pretence;
  for (const TransportKind kind : {peer, nccl, mpi, host}) {
    if (kind != nccl || has_nccl()) expect_one_ranks_fields(std::vector(4, Allowed{kind}), {kind});
  }
  EXPECT_EQ(Communicator::world().max(PretendCudaAwareMpi::gpu_messages()) > 0, GetParam() == Backend::cuda);
}

TEST_P(Halos, MixInOneRun) {
  const NcclOnOneGpu hosts;
  const PretendCudaAwareMpi pretence;
  const Allowed all = has_nccl() ? Allowed{peer, nccl, mpi, host} : Allowed{peer, mpi, host};
  expect_one_ranks_fields({all, all, all, {nccl, host}, {nccl, mpi, host}, {mpi, host}, {host}}, all);
  // These two go into one graph, as on several nodes.
  if (has_nccl()) expect_one_ranks_fields({{peer, nccl}, {peer, nccl}, {peer, nccl}, {nccl}}, {peer, nccl});
}

using FailingTransports = Halos;
CURLEW_ON_EACH_BACKEND(FailingTransports);

TEST_P(FailingTransports, GiveWayToTheNext) {
  if (GetParam() == Backend::cuda) {
    const PretendCudaAwareMpi liar(false);
    return expect_one_ranks_fields(std::vector(3, Allowed{mpi, host}), {host});
  }
  const PretendSeparateNodes pretence(Communicator::world().rank() == 1);
  expect_one_ranks_fields(std::vector(4, Allowed{peer, nccl, mpi}), {peer, mpi});
}

TEST(ForcedTransports, AreRefusedIfTheyFail) {
  const PretendSeparateNodes pretence(Communicator::world().rank() == 1);
  for (const auto& [kind, reason] : {std::pair{peer, "no room in /dev/shm"}, {nccl, "it needs GPUs"}}) {
    Problem problem = mixed_problem({4, 4, 4});
    problem.halo = {kind};
    EXPECT_THAT(input_error_of([&] { const Rig rig(problem, scheme, Backend::cpu); }),
                testing::HasSubstr(reason));
  }
}

/// Two runs on the same parts must agree to the last bit, however their ranks are delayed. The cavity is
/// lossless and holds a resolved mode, so a halo that was stale once would show until the end.
void expect_no_stale_halo(Backend backend, Stepping stepping, int steps) {
  Problem problem{.mesh = TestBox{.cells = {5, 5, 5}, .jitter = 0.15},
                  .materials = {material_in(1, {})},
                  .stepping = stepping,
                  .halo = {peer}};
  if (stepping == Stepping::local) problem.mesh = graded(problem.mesh, 2);
  on_first(4, [&](const Communicator& ranks) {
    std::mt19937 random(ranks.rank());
    const auto run = [&](bool is_delayed) {
      Rig rig(problem, {3, Precision::float32, PipelineKind::fused, IntegratorKind::linear54}, backend,
              ranks);
      EXPECT_EQ(rig.solver().space().part.outline.level_count() > 1, stepping == Stepping::local);
      rig.start_from(cube_mode);
      const double energy = rig.energy();
      for (int step = 0; step < steps; ++step) {
        rig.take_steps(1);
        if (!is_delayed || random() % 32 != 0) continue;
        rig.solver().space().device.stream().synchronize();  // or the queue would hide the delay
        std::this_thread::sleep_for(std::chrono::microseconds(random() % 200));
      }
      EXPECT_GT(rig.energy(), 0.5 * energy);
      return rig.all_values();
    };
    const std::vector<double> prompt = run(false), delayed = run(true);
    if (ranks.is_root()) {
      EXPECT_EQ(relative_difference(delayed, prompt), 0);
    }
  });
}

TEST(PeerMemory, IsNeverStaleWhenRanksAreDelayed) {
  for (const Stepping stepping : {Stepping::global, Stepping::local}) {
    expect_no_stale_halo(Backend::cpu, stepping, 200);
  }
}

using LongPeerMemory = OnGpu;

TEST_F(LongPeerMemory, IsNeverStaleWhenRanksAreDelayed) {
  Log quiet;
  if (const auto obstacle =
          obstacle_to_waiting_kernels(*choose_device({Backend::cuda}, Communicator::world(), quiet))) {
    GTEST_SKIP() << *obstacle;
  }
  expect_no_stale_halo(Backend::cuda, Stepping::global, 100'000);
  expect_no_stale_halo(Backend::cuda, Stepping::local, 5000);
}

}  // namespace
}  // namespace curlew::test
