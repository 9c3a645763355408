#include "parallel/watchdog.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "parallel/abandon.hpp"

namespace curlew::parallel {

Watchdog::Watchdog(const Communicator& ranks) : rank_(ranks.rank()) {
  if (ranks.size() > 1) thread_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
}

void Watchdog::expect_within(std::optional<double> seconds) {
  const std::scoped_lock lock(mutex_);
  allowed_ = seconds;
  waited_ = 0;
}

void Watchdog::watch(const std::stop_token& stop) {
  constexpr std::chrono::duration<double> tick(0.25);
  const double turn = 10.0 * std::min(rank_, 2);  // so that only the first rank that is still alive speaks
  std::unique_lock lock(mutex_);
  while (!closing_.wait_for(lock, stop, tick, [&] { return stop.stop_requested(); })) {
    waited_ += tick.count();
    if (!allowed_ || waited_ < *allowed_ + turn) continue;
    fmt::print(stderr,
               "error: rank {} has seen no progress for {:.0f} s, so a rank has died, or hangs on its GPU, "
               "the network or the disk. Go on from the last checkpoint with --resume. If the job was only "
               "slow, raise checkpoint.stall_limit.\n",
               rank_, waited_);
    abandon_peers();
    std::_Exit(static_cast<int>(ExitStatus::failed));  // only the main thread may call MPI_Abort
  }
}

}  // namespace curlew::parallel
