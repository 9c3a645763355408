#include "parallel/abandon.hpp"

#include <atomic>
#include <map>
#include <mutex>
#include <thread>

namespace curlew::parallel {
namespace {

struct Releases {
  std::mutex mutex;
  std::map<const WaitRelease*, std::function<void()>> all;
  std::atomic<bool> are_called = false;
};

Releases& releases() {
  static Releases own;
  return own;
}

}  // namespace

WaitRelease::WaitRelease(std::function<void()> release) {
  const std::scoped_lock lock(releases().mutex);
  releases().all[this] = std::move(release);
}

WaitRelease::~WaitRelease() {
  const std::scoped_lock lock(releases().mutex);
  releases().all.erase(this);
}

void abandon_peers() {
  const std::scoped_lock lock(releases().mutex);
  releases().are_called = true;
  for (const auto& [owner, release] : releases().all) release();
  if (!releases().all.empty()) std::this_thread::sleep_for(std::chrono::milliseconds(500));
}

void halt_if_abandoned() { releases().are_called.wait(true); }

}  // namespace curlew::parallel
