#pragma once

#include <functional>
#include <iostream>
#include <optional>
#include <string>

#include "curlew/export.hpp"

namespace curlew {

struct Progress {
  std::string message;
  /// How much is done of the present pass of the time loop, or of the present set of particles, from 0 to 1.
  std::optional<double> share;
};

// NOLINTBEGIN(readability-redundant-member-init): these may then be left out without a warning
struct Options {
  std::ostream* log = &std::cerr;  ///< receives the first rank's messages; null for none
  bool resume = false;             ///< continues from a checkpoint, as `--resume` does
  /// Takes the progress lines in place of the log, a few times a second, on the first rank. It must not
  /// throw.
  std::function<void(const Progress&)> progress{};
  /// The ranks that make the call, as `MPI_Comm_c2f` gives them. By default, MPI_COMM_WORLD.
  std::optional<int> communicator{};
  /// Whether a Simulation handles the stop signals while it steps, as `run` always does. The program must
  /// then ask for the `caught_signal` after each call.
  bool handles_signals = false;
};
// NOLINTEND(readability-redundant-member-init)

/// The signal, such as SIGINT, that this rank caught during the last call that handles them, or 0. It may
/// have come too late to stop that call. Each is returned once.
CURLEW_PUBLIC int caught_signal();

}  // namespace curlew
