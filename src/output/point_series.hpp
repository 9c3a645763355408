#pragma once

#include "output/polylines.hpp"

namespace curlew {

/// Points over time: NAME.pvd lists a .vtp for each frame, which lie in NAME_frames.
class PointSeries {
 public:
  /// Clears away the series of an earlier run.
  PointSeries(std::filesystem::path folder, std::string name);

  void add(double time, const Polylines& points);

 private:
  std::filesystem::path folder_;
  std::string name_;
  int frames_ = 0;
  std::string entries_;
};

}  // namespace curlew
