#pragma once

#include "particles/tracking/track_ends.hpp"

namespace curlew::particles {

struct Swimmer {
  Kinematics<double> state;  ///< its time is c t
  double charge, mass;
  SwimStatus status;
  std::int32_t points;  ///< the number of points in its trajectory
  std::int32_t tries;   ///< the number of steps, including rejected ones
  float peak_momentum;  ///< the highest along its track
  std::int64_t number;  ///< its place in its set, which selects its random numbers
  float depth;          ///< the radiation lengths that it has passed
  bool is_coarse;       ///< a fixed step turned it by over a radian
};

struct TrackPoint {
  Kinematics<double> state;
  EB<double> fields;
};

}  // namespace curlew::particles
