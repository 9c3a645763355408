#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "core/error.hpp"
#include "core/mirror_plane.hpp"

namespace curlew::mesh {

/// One frame of an earlier run's `fields` monitor.
struct SavedFrame {
  std::filesystem::path file;  ///< a .pvd, .pvtu or .vtu
  std::optional<double> time;  ///< in seconds, to choose among the frames of a .pvd; the last if not given
  Origin origin;
};

struct FrameFiles {
  std::vector<std::filesystem::path> pieces;  ///< .vtu files
  std::optional<double> time;                 ///< if a .pvd gives it
  double joules = 0;                          ///< a mode's energy, if a .pvd gives it
  std::vector<MirrorPlane> mirrors;           ///< a mode's symmetry planes, if a .pvd gives them
};

FrameFiles find_frame(const SavedFrame& frame);

/// The times of a .pvd's frames. For a spectrum, these are its frequencies.
std::vector<double> frame_times(const std::filesystem::path& series, const Origin& origin);

}  // namespace curlew::mesh
