#pragma once

#include <cmath>
#include <numbers>
#include <vector>

#include "core/vec3.hpp"

namespace curlew::monitors {

/// Directions at even steps of θ, from the z axis, and of φ, from x towards y. φ runs fastest.
class DirectionGrid {
 public:
  explicit DirectionGrid(int steps_per_right_angle) : steps_(steps_per_right_angle) {}

  int columns() const { return 4 * steps_; }
  int size() const { return (2 * steps_ + 1) * columns(); }

  double theta_degrees(int i) const { return 90.0 * row(i) / steps_; }
  double phi_degrees(int i) const { return 90.0 * (i % columns()) / steps_; }

  Point outward(int i) const {
    return {std::sin(theta(i)) * std::cos(phi(i)), std::sin(theta(i)) * std::sin(phi(i)), std::cos(theta(i))};
  }
  Point along_phi(int i) const { return {-std::sin(phi(i)), std::cos(phi(i)), 0}; }
  Point along_theta(int i) const { return cross(along_phi(i), outward(i)); }

  std::vector<Point> directions() const {
    std::vector<Point> all(size());
    for (int i = 0; i < size(); ++i) all[i] = outward(i);
    return all;
  }

  /// The quadrature weight of a direction: the trapezoidal rule, with an end correction at the poles.
  double solid_angle(int i) const {
    const bool is_pole = row(i) == 0 || row(i) == 2 * steps_;
    return step() * step() * (is_pole ? step() / 12 : std::sin(theta(i)));
  }

  /// The index of the next direction in φ, wrapping round.
  int beside(int i) const { return (i + 1) % columns() == 0 ? i + 1 - columns() : i + 1; }

 private:
  int row(int i) const { return i / columns(); }
  double step() const { return std::numbers::pi / 2 / steps_; }
  double theta(int i) const { return step() * row(i); }
  double phi(int i) const { return step() * (i % columns()); }

  int steps_;
};

}  // namespace curlew::monitors
