#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "io/vtk/frame_folder.hpp"
#include "io/vtk/lagrange_piece.hpp"
#include "io/vtk/polylines.hpp"

namespace curlew::io {

/// Frames of fields. Each is a .pvtu file that lists `pieces` .vtu files.
class VtkSeries {
 public:
  VtkSeries(std::filesystem::path folder, std::string name, int pieces, FieldArrays arrays);

  FrameFolder& frames() { return frames_; }
  std::filesystem::path piece_path(std::int64_t frame, int piece) const;

  /// Lists the frames at these times, whose pieces must all be complete. Call it on one rank only.
  void publish(std::span<const double> times);

 private:
  std::string frame_index(std::int64_t frame) const;

  FrameFolder frames_;
  int pieces_;
  FieldArrays arrays_;
};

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
