// A result's figures as plain data, which the report draws.
#pragma once

#include <array>
#include <cmath>
#include <string>
#include <variant>
#include <vector>

namespace curlew::results {

/// What an axis shows, and the values that it must hold.
struct Axis {
  std::string quantity, unit;
  static constexpr double usual_ticks = 8;

  double low = INFINITY, high = -INFINITY;

  /// Widens the range to hold a value, unless that is not finite.
  void include(double value);
  /// Widens it if it holds one value or none, so that a constant has an axis too.
  void widen_if_flat();
  /// One, two or five times a power of ten.
  double tick_spacing(double most_ticks) const;
  /// Widens it to round numbers.
  void round_off();
};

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
  bool keeps_shapes = false;  ///< whether both axes have the same scale
};

/// The series have angles in degrees, clockwise from the top, and levels in dB.
struct PolarChart {
  std::string caption;
  std::vector<Series> series;
  std::vector<std::string> spokes;  ///< the names of the top, the right, the bottom and the left
};

/// A square of pixels, coloured on a logarithmic scale.
struct HeatMap {
  static constexpr int pixels = 200;  ///< along each side

  std::string caption;
  Axis x, y;
  std::vector<double> values;  ///< row after row, from the lowest y
};

/// The series have the real and imaginary parts of reflection coefficients.
struct SmithChart {
  std::string caption;
  std::vector<Series> series;
};

/// A view of a model. Its coordinates are in any unit, with y upwards.
struct Drawing {
  using Place = std::array<double, 2>;
  /// Translucent triangles, and the edges that outline them.
  struct Layer {
    std::string name;
    std::vector<std::array<Place, 3>> triangles;
    std::vector<std::array<Place, 2>> edges;
  };

  std::string caption;
  std::vector<Layer> layers;
  std::vector<std::pair<Place, std::string>> labels;
};

struct ValueTable {
  std::vector<std::string> names;
  std::vector<std::vector<double>> columns;
};

/// A string is a paragraph of plain text.
using Figure = std::variant<Chart, PolarChart, SmithChart, HeatMap, Drawing, ValueTable, std::string>;

/// Figures of a report that belong to no one result.
struct Chapter {
  std::string heading;
  std::vector<Figure> figures;
};

/// The outline of a histogram over the axis. Values outside its range are left out.
Series histogram(const std::string& name, const std::vector<double>& values, const Axis& axis);
int histogram_bins(std::size_t values);
/// Over an axis that is widened to hold all values. `items` says what is counted.
Chart histogram_chart(const std::string& caption, Axis axis, const std::string& items,
                      const std::vector<double>& values);

inline double decibels(double power) { return 10 * std::log10(power); }

}  // namespace curlew::results
