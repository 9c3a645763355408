#pragma once

#include <cmath>
#include <string>

#include "report/svg.hpp"

#include "results/figure.hpp"

namespace curlew {

/// A box of a drawing, which two axes span.
class Frame {
 public:
  static constexpr double left = 78, top = 10, most_width = Svg::width - left - 22,
                          most_height = Svg::height - top - 46;

  Frame(Axis x, Axis y, double width = most_width, double height = most_height);

  Svg::Place operator()(double x, double y) const;
  /// Its outline, ticks and names, and a grid.
  void draw(Svg& svg) const;

 private:
  Axis x_, y_;
  double width_, height_;
};

}  // namespace curlew
