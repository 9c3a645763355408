#pragma once

#include <cmath>
#include <string>

#include "report/svg.hpp"
#include "results/figure.hpp"

namespace curlew::report {

/// The plot area of a drawing, spanned by two axes.
class Frame {
 public:
  static constexpr double left = 78, top = 10, most_width = Svg::width - left - 22,
                          most_height = Svg::height - top - 46;

  Frame(results::Axis x, results::Axis y, double width = most_width, double height = most_height);

  Svg::Place operator()(double x, double y) const;
  /// Draws the outline, ticks, labels and grid.
  void draw(Svg& svg) const;

 private:
  results::Axis x_, y_;
  double width_, height_;
};

}  // namespace curlew::report
