#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "io/vtk/frame_folder.hpp"
#include "io/vtk/polylines.hpp"

namespace curlew::io {

/// Frames of points, each in a .vtp.
class PointSeries {
 public:
  /// See FrameFolder::prepare.
  PointSeries(std::filesystem::path folder, std::string name, std::span<const double> kept = {})
      : frames_(std::move(folder), std::move(name), ".vtp") {
    frames_.prepare(kept);
  }

  void add(double time, const Polylines& points) {
    write_polylines(points, frames_.path_of(frames_.count()));
    frames_.add(time);
    frames_.publish();
  }

  void sync() { frames_.sync(); }

 private:
  FrameFolder frames_;
};

}  // namespace curlew::io
