#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "io/vtk/field_arrays.hpp"
#include "io/vtk/frame_folder.hpp"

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

}  // namespace curlew::io
