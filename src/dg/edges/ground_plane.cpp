#include "dg/edges/ground_plane.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace curlew::dg {
namespace {

using std::numbers::pi;

/// Inverts Maxwell's map of a capacitor's rim,  a = exp(w) - 1 - w,  for the complex potential w. The sheet
/// is the positive real axis of a, and the ground is at Im a = -π. `near_the_rim` is w's leading term.
Complex potential_at(Complex a, Complex near_the_rim) {
  Complex w = near_the_rim * (1.0 - near_the_rim / 6.0 + near_the_rim * near_the_rim / 36.0);
  if (constexpr double reach_of_series = 4; std::abs(a) > reach_of_series) {
    const bool is_in_the_gap = a.real() > 0 && a.imag() < 0;
    w = is_in_the_gap ? -1.0 - a : Complex(0, pi) + std::log(-a);
  }
  constexpr int most_newton_steps = 20;
  for (int i = 0; i < most_newton_steps; ++i) {
    const Complex slope = std::exp(w) - 1.0, step = (slope - w - a) / slope;
    w -= step;
    if (constexpr double settled = 1e-6; std::abs(step) < settled * std::abs(w)) break;
  }
  return w;
}

/// How far a ray runs until it meets this face head-on, from within its element.
double distance_to(const Corners& corners, int face, const Point& start, const Point& ray) {
  const auto corner = [&](int i) { return corners[corner_of_face(face, i)] - start; };
  const Point normal = cross(corner(1) - corner(0), corner(2) - corner(0));
  constexpr double least_cosine = 0.9, rounding = 1e-6;
  if (std::abs(dot(normal, ray)) < least_cosine * norm(normal)) return INFINITY;
  const auto depth_of = [&](const Point& at) { return dot(normal, at) / dot(normal, ray); };
  const double distance = depth_of(corner(0));
  if (distance < rounding * norm(corner(1) - corner(0)) || depth_of(corners[face] - start) > distance) {
    return INFINITY;
  }
  const Point weights = inverse(transposed(Tensor{corner(0), corner(1), corner(2)})) * (distance * ray);
  return std::min({weights.x, weights.y, weights.z}) > -rounding ? distance : INFINITY;
}

/// From 0 to 1. A distant ground only adds regular terms, whose signs depend on the mode. A narrow or a tall
/// conductor has a field of another shape, which the plain singular field serves better.
double likeness_to_a_board(const GroundPlane& ground, const Wedge& wedge,
                           std::span<const Complex> other_edges) {
  const auto extent_along = [&](Complex direction) {
    double nearest = INFINITY;
    for (const Complex edge : other_edges) {
      if (constexpr double radians = 0.5; std::abs(std::arg(edge / direction)) < radians) {
        nearest = std::min(nearest, std::abs(edge));
      }
    }
    return nearest;
  };
  const Complex other_wall = std::polar(1.0, wedge.angle) / ground.along;
  const double thickness = wedge.angle > 1.75 * pi ? 0 : extent_along(other_wall);
  double radius = 0;
  for (const Wedge::Sector& sector : wedge.sectors) {
    radius += std::abs(in_cross_section(sector.first)) / static_cast<double>(wedge.sectors.size());
  }
  const auto ramp = [gap = std::abs(ground.foot)](double length, double none, double full) {
    return std::clamp((length / gap - none) / (full - none), 0.0, 1.0);
  };
  return ramp(radius, 0.35, 0.85) * ramp(extent_along(ground.along), 1, 2) * ramp(thickness, 2, 1);
}

}  // namespace

Complex GroundPlane::log_factor(Complex at) const {
  const bool is_mirrored = (foot / along).imag() > 0;
  const auto unmirrored = [&](Complex value) { return is_mirrored ? std::conj(value) : value; };
  Complex a = unmirrored(pi / std::abs(foot) * at / along);
  a.imag(std::max(a.imag(), -pi));  // a ring may reach past a ground that ends, or that is tilted
  const Complex near_the_rim = Complex(0, 1) * std::sqrt(-2.0 * a);
  return strength * unmirrored(std::log(near_the_rim / (std::exp(potential_at(a, near_the_rim)) - 1.0)));
}

std::optional<GroundPlane> find_ground_plane(const Wedge& wedge, std::span<const Complex> other_edges,
                                             std::span<const mesh::GlobalElement> elements,
                                             const mesh::Mesh& mesh, const Media& media) {
  if (wedge.is_mixed()) return std::nullopt;
  std::vector<GroundPlane> grounds;
  for (const Complex along : {Complex(1), std::polar(1.0, wedge.angle)}) {
    const auto in_the_mesh = [&](Complex at) {
      return transposed(wedge.axes) * Point{at.real(), at.imag(), 0};
    };
    // A ground runs on beneath the wall, which the floor beside a step does not.
    constexpr double inset = 1e-3;
    const Point start = 0.5 * (wedge.ends[0] + wedge.ends[1]) + in_the_mesh(inset * wedge.length * along);
    for (const Complex direction : {Complex(0, 1) * along, Complex(0, -1) * along}) {
      double nearest = INFINITY;
      for (const mesh::GlobalElement element : elements) {
        for (int face = 0; face < faces_per_element; ++face) {
          if (is_electric_wall({element, face}, mesh, media) != wedge.is_electric[0]) continue;
          nearest = std::min(nearest,
                             distance_to(mesh.corners(mesh[element]), face, start, in_the_mesh(direction)));
        }
      }
      if (std::isfinite(nearest)) grounds.push_back({along, nearest * direction, 1});
    }
  }
  if (grounds.empty()) return std::nullopt;

  GroundPlane ground =
      std::ranges::min(grounds, {}, [](const GroundPlane& each) { return std::abs(each.foot); });
  // Midway between two grounds, neither side is favoured, and the plain singular field is the better guess.
  for (const GroundPlane& other : grounds) {
    const Complex ratio = ground.foot / other.foot;
    if (std::abs(std::arg(ratio)) > pi / 4) ground.strength = std::min(ground.strength, 1 - std::abs(ratio));
  }
  ground.strength *= likeness_to_a_board(ground, wedge, other_edges);
  return ground.strength > 0 ? std::optional(ground) : std::nullopt;
}

}  // namespace curlew::dg
