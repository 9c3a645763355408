#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "core/bounds.hpp"
#include "physics/out_of_line.hpp"

namespace curlew::tally {

/// A straight flight, in metres and eV.
struct Segment {
  Point start, end;
  double weight, energy;
  std::int32_t history;  ///< its index in the batch
  std::int32_t type;     ///< of the particle, by MCNP's numbers; 0 if it is not known
};

/// A range of a segment's parameter, which runs from 0 to 1.
struct Stretch {
  double from, to;

  CURLEW_HOST_DEVICE bool is_empty() const { return !(from < to); }
};

/// Clips a segment to a box, which includes its faces.
CURLEW_HOST_DEVICE Stretch part_in(const Bounds& box, const Segment& segment) {
  Stretch part{0, 1};
  CURLEW_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const double start = segment.start[axis];
    const double run = segment.end[axis] - start;
    const double low = box.min[axis];
    const double high = box.max[axis];
    // A change of units may round a segment that lies in a face to just outside it.
    const double slack = 4 * std::numeric_limits<double>::epsilon() * (std::abs(low) + std::abs(high));
    if (std::abs(run) <= slack) {
      if (start < low - slack || start > high + slack) part.to = 0;
      continue;
    }
    part.from = std::max(part.from, ((run > 0 ? low : high) - start) / run);
    part.to = std::min(part.to, ((run > 0 ? high : low) - start) / run);
  }
  return part;
}

}  // namespace curlew::tally
