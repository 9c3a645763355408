#pragma once

#include <array>
#include <csignal>
#include <string>

#include "core/immovable.hpp"

namespace curlew::simulation {

/// While it exists, SIGTERM, SIGUSR1, SIGHUP, SIGXCPU and Ctrl-C are recorded instead of ending the process.
/// A second Ctrl-C, a second or more after the first, still ends the command, or a program at a terminal; a
/// notebook would lose its session by that. A nested instance keeps the record.
class StopSignals : Immovable {
 public:
  StopSignals();
  ~StopSignals();

  /// Records signals until the process exits. An MPI launcher signals the other ranks when the first has
  /// ended, and must still get each one's own exit status.
  static void listen_until_exit();

  /// The number of the last signal that the present instances have received, or 0.
  static int received();
  /// The same for those that have ended too. It clears the record.
  static int take();
  static std::string name(int number);

 private:
  std::array<struct sigaction, 5> earlier_{};
};

}  // namespace curlew::simulation
