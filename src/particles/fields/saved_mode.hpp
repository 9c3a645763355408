#pragma once

#include "core/log.hpp"
#include "particles/fields/mode_field.hpp"
#include "particles/settings.hpp"

namespace curlew::particles {

/// The host's copy of the data that a ModeField points at.
struct SavedMode {
  double frequency;
  int order;
  double cell_size;
  std::vector<BoxTree::Branch> tree;
  std::vector<ModeCell<double>> cells;
  std::vector<kernels::FourVectors<double>> shapes, series;
  Point offset;
  std::vector<MirrorPlane> mirrors;
  std::vector<HalfSpace> cuts, walls;
  Bounds bounds;  ///< of the saved mesh, before the offset
  Bounds surroundings;
  Origin origin;
};

/// Assumes that B = μ0 H.
SavedMode load_mode(const ModeSettings& settings, Log& log);

}  // namespace curlew::particles
