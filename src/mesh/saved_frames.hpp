#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "core/error.hpp"

namespace curlew {

/// One frame of an earlier run's `fields` monitor.
struct SavedFrame {
  std::filesystem::path file;  ///< a .pvd, .pvtu or .vtu
  std::optional<double> time;  ///< in seconds, to choose among the frames of a .pvd; the last if not given
  Origin origin;
};

/// The .vtu files that hold the frame.
std::vector<std::filesystem::path> pieces_of(const SavedFrame& frame);

}  // namespace curlew
