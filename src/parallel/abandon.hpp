// How a rank that is about to exit gives up on its peers. A kernel that still waits for one would hold the
// GPU.
#pragma once

#include <functional>

#include "core/immovable.hpp"

namespace curlew::parallel {

/// While it lives, `abandon_peers` calls `release`, which must end some waits and must not itself wait.
class WaitRelease : Immovable {
 public:
  explicit WaitRelease(std::function<void()> release);
  ~WaitRelease();
};

/// Ends all waits, and gives the device a moment to drain its queue. Any thread may call it, and must then
/// exit.
void abandon_peers();

/// Never returns once the peers have been abandoned. What the device has computed since then is wrong, and
/// must reach no file.
void halt_if_abandoned();

}  // namespace curlew::parallel
