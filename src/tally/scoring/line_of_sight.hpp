// Exact predicates for which faces a line passes through.
//
// Each vertex is projected along the line, with the same rounding wherever it is used. Orientation tests are
// then exact, and ties are broken by symbolic perturbation. So all elements agree, and a line in a face,
// along an edge or through a vertex has exactly one path through the mesh.
#pragma once

#include "tally/segment.hpp"

namespace curlew::tally {

class LineOfSight {
 public:
  /// A vertex projected along the line, which passes through x = y = 0.
  struct Seen {
    double x, y, depth;
    std::int32_t vertex;
  };

  /// A face that the line passes through. Its corners go round anticlockwise.
  struct Face {
    Seen a, b, c;

    CURLEW_HOST_DEVICE double depth() const {
      const double at_a = area(b, c);
      const double at_b = area(c, a);
      const double at_c = area(a, b);
      return std::fma(at_a, a.depth, std::fma(at_b, b.depth, at_c * c.depth)) / (at_a + at_b + at_c);
    }

    /// Moves from the entry face to the exit face of the tetrahedron with this fourth corner. Returns the
    /// vertex that is dropped.
    CURLEW_HOST_DEVICE std::int32_t advance(const Seen& fourth) {
      const bool to_a = turns_left(fourth, a);
      const bool to_b = turns_left(fourth, b);
      const bool to_c = turns_left(fourth, c);
      const bool drops_c = to_a && !to_b;
      const bool drops_a = !drops_c && to_b && !to_c;
      const std::int32_t dropped = drops_c ? c.vertex : drops_a ? a.vertex : b.vertex;
      if (drops_c) c = fourth;
      if (drops_a) a = fourth;
      if (!drops_a && !drops_c) b = fourth;
      return dropped;
    }
  };

  /// The segment's length must not be 0.
  CURLEW_HOST_DEVICE explicit LineOfSight(const Segment& segment) {
    const Point run = segment.end - segment.start;
    const Point size{std::abs(run.x), std::abs(run.y), std::abs(run.z)};
    axis_ = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
    start_ = turned(segment.start);
    const Point along = turned(run);
    slope_ = {-along.x / along.z, -along.y / along.z, 1 / along.z};
  }

  /// The depth goes from 0 to 1 along the segment.
  CURLEW_HOST_DEVICE Seen see(const Point& position, std::int32_t vertex) const {
    const Point p = turned(position) - start_;
    return {std::fma(slope_.x, p.z, p.x), std::fma(slope_.y, p.z, p.y), slope_.z * p.z, vertex};
  }

  /// 1 if the triangle's corners go round the line anticlockwise, -1 if clockwise, and 0 if the line misses
  /// it.
  CURLEW_HOST_DEVICE static int winding(const Face& triangle) {
    const bool is_anticlockwise = turns_left(triangle.a, triangle.b);
    if (turns_left(triangle.b, triangle.c) != is_anticlockwise ||
        turns_left(triangle.c, triangle.a) != is_anticlockwise) {
      return 0;
    }
    return is_anticlockwise ? 1 : -1;
  }

 private:
  /// Twice the signed area of (0, p, q). Kahan's method makes its sign and leading digits exact.
  CURLEW_HOST_DEVICE static double area(const Seen& p, const Seen& q) {
    const double product = p.y * q.x;
    return std::fma(p.x, q.y, -product) + std::fma(-p.y, q.x, product);
  }

  /// A line that meets the edge is perturbed by an infinitesimal x, and by a far smaller y.
  CURLEW_HOST_DEVICE static bool turns_left(const Seen& p, const Seen& q) {
    const double size = area(p, q);
    return size != 0 ? size > 0 : p.y != q.y ? p.y > q.y : q.x > p.x;
  }

  /// Permutes the axes so that z is the segment's dominant direction.
  CURLEW_HOST_DEVICE Point turned(const Point& p) const {
    return axis_ == 0 ? Point{p.y, p.z, p.x} : axis_ == 1 ? Point{p.z, p.x, p.y} : p;
  }

  int axis_;
  Point start_{}, slope_{};
};

}  // namespace curlew::tally
