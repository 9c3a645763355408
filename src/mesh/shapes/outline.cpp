#include "mesh/shapes/outline.hpp"

#include <fmt/format.h>

#include "core/text.hpp"

namespace curlew::mesh::model {
namespace {

/// Where two sides of a flat polygon cross or touch, if any do.
std::optional<Point> crossing_in(const std::vector<Point>& polygon, const Point& normal) {
  const std::size_t count = polygon.size();
  for (std::size_t i = 0; i < count; ++i) {
    const Point &a = polygon[i], along = polygon[(i + 1) % count] - a;
    for (std::size_t j = i + 2; j < count - (i == 0 ? 1 : 0); ++j) {
      const Point &b = polygon[j], other = polygon[(j + 1) % count] - b;
      const double turn = dot(cross(along, other), normal);
      if (std::abs(turn) < 1e-9 * norm(along) * norm(other)) continue;
      const double s = dot(cross(b - a, other), normal) / turn, t = dot(cross(b - a, along), normal) / turn;
      if (s >= 0 && s <= 1 && t >= 0 && t <= 1) return a + s * along;
    }
  }
  return std::nullopt;
}

}  // namespace

Point centre_of_arc(const Point& from, const Point& through, const Point& to) {
  const Point a = from - through, b = to - through, normal = cross(a, b);
  return through + 0.5 / dot(normal, normal) * cross(dot(a, a) * b - dot(b, b) * a, normal);
}

std::vector<Point> traced(const Outline& outline) {
  const std::vector<Point>& points = outline.points;
  std::vector<Point> all;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (!outline.is_on_arc[i]) {
      all.push_back(points[i]);
      continue;
    }
    const Point &from = points[(i + points.size() - 1) % points.size()],
                &to = points[(i + 1) % points.size()];
    const Point centre = centre_of_arc(from, points[i], to), normal = cross(points[i] - from, to - points[i]);
    const Point first = from - centre, second = 1 / norm(normal) * cross(normal, first);
    const double turn = std::numbers::pi + std::atan2(dot(centre - to, second), dot(centre - to, first));
    constexpr int pieces = 32;
    for (int piece = 1; piece < pieces; ++piece) {
      all.push_back(centre + std::cos(turn * piece / pieces) * first +
                    std::sin(turn * piece / pieces) * second);
    }
  }
  return all;
}

Point area_vector_of(const std::vector<Point>& polygon) {
  Point sum{};
  for (std::size_t i = 2; i < polygon.size(); ++i) {
    sum = sum + 0.5 * cross(polygon[i - 1] - polygon[0], polygon[i] - polygon[0]);
  }
  return sum;
}

std::optional<std::string> flaw_of(const Outline& outline) {
  const std::vector<Point>& points = outline.points;
  const std::size_t count = points.size();
  Point widest{};
  double size = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const Point before = points[i] - points[(i + count - 1) % count],
                after = points[(i + 1) % count] - points[i];
    const Point turn = cross(before, after);
    if (norm(after) == 0) return fmt::format("its point {} is repeated", i + 1);
    if (outline.is_on_arc[i] &&
        (outline.is_on_arc[(i + 1) % count] || norm(turn) < 1e-6 * norm(before) * norm(after))) {
      return fmt::format(
          "no arc runs through its point {}, since that is in line with its neighbours or one "
          "of them is on an arc too",
          i + 1);
    }
    if (norm(turn) > norm(widest)) widest = turn;
    size = std::max(size, norm(points[i] - points[0]));
  }
  if (norm(widest) < 1e-12 * size * size) return "its points lie on one line";
  const Point normal = 1 / norm(widest) * widest;
  for (std::size_t i = 0; i < count; ++i) {
    if (std::abs(dot(points[i] - points[0], normal)) > 1e-9 * size) {
      return fmt::format("its points do not lie in one plane, as at {} m", format_point(points[i]));
    }
  }
  if (const std::optional<Point> at = crossing_in(traced(outline), normal)) {
    return fmt::format("it crosses itself at {} m", format_point(*at));
  }
  return std::nullopt;
}

}  // namespace curlew::mesh::model
