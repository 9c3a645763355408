// Plots, as figures for a page.
#pragma once

#include <string>
#include <vector>

#include "report/axis.hpp"

namespace curlew {

struct Series {
  enum class Style { line, dots, stems };

  std::string name;
  std::vector<double> x, y;
  Style style = Style::line;
};

struct Chart {
  std::string caption;
  Axis x, y;
  std::vector<Series> series;
  bool keeps_shapes = false;  ///< with one scale for both axes

  /// Nothing, if no point is finite.
  std::string figure() const;
};

/// The outline of a histogram over the axis, of the values that lie on it.
Series histogram(const std::string& name, const std::vector<double>& values, const Axis& axis, int bins);

/// The series have angles in degrees, clockwise from the top, and levels in dB. `spokes` names the top, the
/// right, the bottom and the left.
std::string polar_figure(const std::string& caption, const std::vector<Series>& series,
                         const std::vector<std::string>& spokes);

}  // namespace curlew
