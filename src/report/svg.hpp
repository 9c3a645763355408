#pragma once

#include <cmath>
#include <string>
#include <string_view>
#include <vector>

#include "results/figure.hpp"

namespace curlew::report {

/// A drawing for a page, in pixels from its upper left corner. The page's style sheet has its classes.
class Svg {
 public:
  static constexpr double width = 560, height = 340;

  struct Place {
    double x, y;
  };
  enum class Anchor { start, middle, end };

  /// Colours that the colour-blind can tell apart.
  static std::string_view colour(std::size_t series);
  /// A path's data: a line through these places, with a gap at each that is not finite.
  static std::string line_through(const std::vector<Place>& places);

  /// An empty `colour` leaves it to the class.
  void path(std::string_view data, std::string_view style_class, std::string_view colour = "");
  void text(Place at, std::string_view words, Anchor anchor, bool is_upright = false);

  /// The drawing as an HTML figure, with a caption and a legend.
  std::string figure(std::string_view caption, const std::vector<std::string>& legend = {}) const;

 private:
  std::string content_;
};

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
