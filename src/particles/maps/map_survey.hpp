#pragma once

#include "core/log.hpp"
#include "particles/maps/map_table.hpp"

namespace curlew::particles {

/// A summary of a map's file, in its own units. It needs no settings from a case.
struct MapSurvey {
  struct Axis {
    int column;
    std::int64_t nodes;
    double first, last;
    bool is_even;
  };
  struct Sample {
    std::vector<double> at;      ///< for each axis
    std::vector<double> values;  ///< for each component
  };

  std::string file, format;
  std::vector<MapTable::Column> columns;
  std::vector<Axis> axes;       ///< in the order of their columns
  std::vector<int> components;  ///< the columns of the field, in their order
  std::int64_t rows, missing_nodes;
  std::vector<int> mirrored_axes;
  std::vector<Sample> samples;
};

/// Each point has one coordinate per axis. The field there is interpolated linearly.
MapSurvey survey(const MapTable& table, const std::vector<std::vector<double>>& points, Log& log);

}  // namespace curlew::particles
