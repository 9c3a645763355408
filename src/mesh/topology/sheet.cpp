#include "mesh/topology/sheet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/constants.hpp"
#include "core/text.hpp"

namespace curlew::mesh {
namespace {

/// The flatness tolerance, relative to the sheet's size. It is well above the round-off in a mesh file.
constexpr double flat_within = 1e-4;

bool runs_from_to(const Triangle& triangle, const Point& from, const Point& to) {
  for (int i = 0; i < 3; ++i) {
    if (triangle.corners[i] == from && triangle.corners[(i + 1) % 3] == to) return true;
  }
  return false;
}

}  // namespace

Sheet::Sheet(std::vector<Triangle> triangles, const std::optional<Point>& if_flat, const Origin& origin)
    : triangles_(std::move(triangles)), was_flipped_(triangles_.size()), piece_of_(triangles_.size()) {
  for (int index = 0; index < std::ssize(triangles_); ++index) {
    for (int i = 0; i < 3; ++i) {
      edges_[triangles_[index].edge(i)].push_back(index);
      bounds_.include(triangles_[index].corners[i]);
    }
  }
  for (const auto& [edge, users] : edges_) {
    if (users.size() == 1) rim_.push_back(edge);
    if (users.size() <= 2) continue;
    throw InputError(
        origin,
        fmt::format(
            "this surface branches at {} m, where {} of its triangles share an edge, so it has no inside "
            "and outside. Leave the inner faces out of its group.",
            format_point(edge.end(0)), users.size()));
  }
  std::vector<bool> is_turned(triangles_.size());
  for (int first = 0; first < std::ssize(triangles_); ++first) {
    if (is_turned[first]) continue;
    const std::vector<int> piece = turn_piece_like(first, is_turned, origin);
    const bool must_flip = faces_inward(piece, if_flat);
    Bounds& bounds = piece_bounds_.emplace_back();
    for (const int index : piece) {
      piece_of_[index] = piece_count() - 1;
      if (must_flip) flip(index);
      for (const Point& corner : triangles_[index].corners) bounds.include(corner);
    }
  }
}

void Sheet::flip(int triangle) {
  triangles_[triangle] = triangles_[triangle].flipped();
  was_flipped_[triangle] = !was_flipped_[triangle];
}

std::vector<int> Sheet::turn_piece_like(int first, std::vector<bool>& is_turned, const Origin& origin) {
  std::vector<int> piece{first};
  is_turned[first] = true;
  for (std::size_t next = 0; next < piece.size(); ++next) {
    const Triangle own = triangles_[piece[next]];
    for (int i = 0; i < 3; ++i) {
      const std::vector<int>& users = edges_.at(own.edge(i));
      if (users.size() == 1) continue;
      const int other = users[0] == piece[next] ? users[1] : users[0];
      const bool clashes = runs_from_to(triangles_[other], own.corners[i], own.corners[(i + 1) % 3]);
      if (is_turned[other] && clashes) {
        throw InputError(origin, "this surface is twisted so that it has only one side. Check its group.");
      }
      if (is_turned[other]) continue;
      if (clashes) flip(other);
      is_turned[other] = true;
      piece.push_back(other);
    }
  }
  return piece;
}

bool Sheet::faces_inward(const std::vector<int>& piece, const std::optional<Point>& if_flat) const {
  Point apex = bounds_.min;
  for (const EdgeKey& edge : rim_) {
    apex = apex + 0.5 / static_cast<double>(rim_.size()) *
                      ((edge.end(0) - bounds_.min) + (edge.end(1) - bounds_.min));
  }
  double volume = 0;
  double area = 0;
  for (const int index : piece) {
    volume += dot(triangles_[index].area_vector(), triangles_[index].centre() - apex) / 3;
    area += triangles_[index].area();
  }
  if (std::abs(volume) > flat_within * area * bounds_.longest_side()) return volume < 0;
  const Point normal = triangles_[piece.front()].normal();
  if (if_flat) return dot(normal, *if_flat) < 0;
  constexpr double near = 0.55;  // below 1 / √3, so that some component exceeds it
  return (std::abs(normal.x) > near ? normal.x : std::abs(normal.y) > near ? normal.y : normal.z) < 0;
}

double Sheet::area() const {
  double sum = 0;
  for (const Triangle& triangle : triangles_) sum += triangle.area();
  return sum;
}

bool Sheet::is_flat() const {
  const Triangle& largest = *std::ranges::max_element(triangles_, {}, &Triangle::area);
  const Point normal = largest.normal();
  return std::all_of(edges_.begin(), edges_.end(), [&](const auto& entry) {
    const auto height = [&](int end) {
      return std::abs(dot(normal, entry.first.end(end) - largest.corners[0]));
    };
    return std::max(height(0), height(1)) <= flat_within * bounds_.longest_side();
  });
}

bool Sheet::has_nested_pieces() const {
  for (const Bounds& outer : piece_bounds_) {
    for (const Bounds& inner : piece_bounds_) {
      if (&inner != &outer && outer.contains(inner.min) && outer.contains(inner.max)) return true;
    }
  }
  return false;
}

double Sheet::winding_about(const Point& point) const {
  double half_angles = 0;  // half solid angles, by Van Oosterom and Strackee (1983)
  for (const Triangle& triangle : triangles_) {
    const auto towards = [&](int i) {
      return 1 / norm(triangle.corners[i] - point) * (triangle.corners[i] - point);
    };
    const Point a = towards(0), b = towards(1), c = towards(2);
    half_angles += std::atan2(dot(a, cross(b, c)), 1 + dot(a, b) + dot(b, c) + dot(c, a));
  }
  return half_angles / two_pi;
}

}  // namespace curlew::mesh
