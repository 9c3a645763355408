#include "particles/pic/migration_relay.hpp"

#include <algorithm>

namespace curlew::particles {
namespace {

/// Returns false if it was stopped first.
bool poll_until(const auto& is_done, const std::stop_token& stop) {
  while (!is_done()) {
    if (stop.stop_requested()) return false;
    std::this_thread::yield();  // the time loop may be bound to the same core
  }
  return true;
}

}  // namespace

MigrationRelay::MigrationRelay(device::Device& device, const parallel::Communicator& ranks,
                               const std::vector<int>& neighbours)
    : device_(device), users_(ranks.split(neighbours.empty() ? 0 : 1)) {
  const std::vector<int> members = users_.all_gather(ranks.rank());
  ranks.together([&] {
    windows_ = {device, 2 * neighbours.size(), device::Memory::pinned};
    abandoned_ = {device, 1, device::Memory::pinned};
  });
  *abandoned() = 0;
  for (MigrationWindow& window : std::span(windows_.data(), windows_.size())) {
    std::ranges::fill(window.flags, 0);
  }
  for (const int rank : neighbours) {
    neighbours_.push_back(static_cast<int>(std::ranges::find(members, rank) - members.begin()));
  }
  if (!neighbours.empty()) thread_ = std::jthread([this](const std::stop_token& stop) { serve(stop); });
}

MigrationRelay::~MigrationRelay() {
  try {
    device_.stream().synchronize();  // kernels that are still queued need the thread
  } catch (const Error&) {
    parallel::publish(*abandoned(), 1);  // the device's fault is already ending the run
  }
}

void MigrationRelay::expect_migration() {
  const std::scoped_lock lock(mutex_);
  ++expected_;
  announced_.notify_one();
}

void MigrationRelay::serve(const std::stop_token& stop) {
  for (std::int64_t served = 0; !stop.stop_requested(); ++served) {
    {
      std::unique_lock lock(mutex_);
      if (!announced_.wait(lock, stop, [&] { return expected_ > served; })) return;
    }
    while (relay_round(stop)) {
    }
  }
}

bool MigrationRelay::relay_round(const std::stop_token& stop) {
  const parallel::PeerFlag first_of_round = ++round_ << MigrationWindow::round_shift;
  const std::size_t half = round_ % 2, count = neighbours_.size();
  const auto flag_for = [&](std::size_t i) { return parallel::observe(outbox(i)->flags[half]); };
  for (std::size_t i = 0; i < count; ++i) {
    if (!poll_until([&] { return flag_for(i) >= first_of_round; }, stop)) return false;
  }

  constexpr int bytes_each = sizeof(MeshParticle);
  std::vector<MPI_Request> requests(2 * count + 1);
  for (std::size_t i = 0; i < count; ++i) {
    MPI_Irecv(inbox(i)->particles[half], MigrationWindow::capacity * bytes_each, MPI_BYTE, neighbours_[i], 0,
              users_.native(), &requests[i]);
    MPI_Isend(outbox(i)->particles[half], static_cast<int>(flag_for(i) % MigrationWindow::busy) * bytes_each,
              MPI_BYTE, neighbours_[i], 0, users_.native(), &requests[count + i]);
  }
  parallel::PeerFlag busy = flag_for(0) & MigrationWindow::busy;
  MPI_Iallreduce(MPI_IN_PLACE, &busy, 1, MPI_UINT64_T, MPI_BOR, users_.native(), &requests.back());
  std::vector<MPI_Status> statuses(requests.size());
  const auto are_complete = [&] {
    int are = 0;
    MPI_Testall(static_cast<int>(requests.size()), requests.data(), &are, statuses.data());
    return are != 0;
  };
  if (!poll_until(are_complete, stop)) return false;

  for (std::size_t i = 0; i < count; ++i) {
    int bytes = 0;
    MPI_Get_count(&statuses[i], MPI_BYTE, &bytes);
    parallel::publish(inbox(i)->flags[half], first_of_round | busy | bytes / bytes_each);
  }
  return busy != 0;
}

}  // namespace curlew::particles
