#include "dg/edges/ground_plane.hpp"

#include <algorithm>
#include <cmath>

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

/// How far a ray from the middle of the edge runs until it meets this face head-on, from within its element.
double distance_to(const Corners& corners, int face, const Point& middle, const Point& ray) {
  const auto corner = [&](int i) { return corners[corner_of_face(face, i)] - middle; };
  const Point normal = cross(corner(1) - corner(0), corner(2) - corner(0));
  constexpr double least_cosine = 0.9, rounding = 1e-6;
  if (std::abs(dot(normal, ray)) < least_cosine * norm(normal)) return INFINITY;
  const auto depth_of = [&](const Point& at) { return dot(normal, at) / dot(normal, ray); };
  const double distance = depth_of(corner(0));
  if (distance < rounding * norm(corner(1) - corner(0)) || depth_of(corners[face] - middle) > distance)
    return INFINITY;
  const Point weights = inverse(transposed(Tensor{corner(0), corner(1), corner(2)})) * (distance * ray);
  return std::min({weights.x, weights.y, weights.z}) > -rounding ? distance : INFINITY;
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

std::optional<GroundPlane> find_ground_plane(const Wedge& wedge,
                                             std::span<const mesh::GlobalElement> elements,
                                             const mesh::Mesh& mesh, const Media& media) {
  if (wedge.is_mixed()) return std::nullopt;
  const auto distance_towards = [&](Complex direction) {
    const Point ray = transposed(wedge.axes) * Point{direction.real(), direction.imag(), 0};
    double nearest = INFINITY;
    for (const mesh::GlobalElement element : elements) {
      for (int face = 0; face < faces_per_element; ++face) {
        if (is_electric_wall({element, face}, mesh, media) != wedge.is_electric[0]) continue;
        nearest = std::min(nearest, distance_to(mesh.corners(mesh[element]), face,
                                                0.5 * (wedge.ends[0] + wedge.ends[1]), ray));
      }
    }
    return nearest;
  };

  std::optional<GroundPlane> ground;
  for (const Complex along : {Complex(1), std::polar(1.0, wedge.angle)}) {
    const Complex up = Complex(0, 1) * along;
    const double above = distance_towards(up), below = distance_towards(-up), nearer = std::min(above, below);
    if (nearer >= (ground ? std::abs(ground->foot) : INFINITY)) continue;
    // Midway between two grounds, neither side is favoured, and the plain singular field is the better guess.
    ground = {along, (above < below ? nearer : -nearer) * up, 1 - nearer / std::max(above, below)};
  }
  return ground;
}

}  // namespace curlew::dg
