#include "element/curved_shape.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <map>
#include <mutex>
#include <numeric>

#include "element/node_counts.hpp"
#include "element/nodes.hpp"

namespace curlew {
namespace {

/// The evenly spaced points of one degree.
struct Lattice {
  std::vector<MultiIndex> indices;
  std::vector<Barycentric> points;
  Eigen::MatrixXd values_to_bernstein;

  explicit Lattice(int degree) : indices(multi_indices(4, degree)) {
    for (const MultiIndex& index : indices) {
      points.push_back({1.0 * index[0] / degree, 1.0 * index[1] / degree, 1.0 * index[2] / degree,
                        1.0 * index[3] / degree});
    }
    Eigen::MatrixXd bernstein = Eigen::MatrixXd::Ones(std::ssize(points), std::ssize(points));
    for (int column = 0; column < bernstein.cols(); ++column) {
      int factors = 0;
      for (int corner = 0; corner < 4; ++corner) {
        for (int power = 1; power <= indices[column][corner]; ++power) {
          ++factors;
          for (int row = 0; row < bernstein.rows(); ++row) {
            bernstein(row, column) *= points[row][corner] * factors / power;
          }
        }
      }
    }
    values_to_bernstein = bernstein.inverse();
  }
};

const Lattice& lattice(int degree) {
  static std::mutex mutex;
  static std::map<int, Lattice> known;
  const std::lock_guard lock(mutex);
  return known.try_emplace(degree, degree).first->second;
}

/// One corner's factor of a Lagrange polynomial on a lattice, and its derivative.
struct Factor {
  double value = 1, slope = 0;

  Factor(int order, int index, double weight) {
    for (int k = 0; k < index; ++k) {
      slope = (slope * (order * weight - k) + value * order) / (k + 1);
      value *= (order * weight - k) / (k + 1);
    }
  }
};

Barycentric blend(const std::array<Barycentric, 4>& corners, const Barycentric& weights) {
  Barycentric point{};
  for (int corner = 0; corner < 4; ++corner) {
    for (int i = 0; i < 4; ++i) point[i] += weights[corner] * corners[corner][i];
  }
  return point;
}

constexpr std::array<Barycentric, 4> whole_element{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};

}  // namespace

std::optional<int> CurvedShape::order_with(int node_count) {
  for (int order = 1; order <= highest_geometry_order; ++order) {
    if (nodes_per_element(order) == node_count) return order;
  }
  return std::nullopt;
}

CurvedShape::CurvedShape(std::vector<Point> nodes)
    : order_(order_with(static_cast<int>(nodes.size())).value()), nodes_(std::move(nodes)) {}

Corners CurvedShape::corners() const {
  const std::array<int, 4> places = corner_nodes(order_);
  return {nodes_[places[0]], nodes_[places[1]], nodes_[places[2]], nodes_[places[3]]};
}

CurvedShape CurvedShape::renumbered(const std::array<int, 4>& old_corners) const {
  std::vector<Point> nodes(nodes_.size());
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    const MultiIndex& old = lattice(order_).indices[node];
    nodes[place_of({old[old_corners[0]], old[old_corners[1]], old[old_corners[2]], old[old_corners[3]]})] =
        nodes_[node];
  }
  return CurvedShape(std::move(nodes));
}

double CurvedShape::bulge() const {
  const Corners straight = corners();
  const std::vector<Barycentric>& points = lattice(order_).points;
  double farthest = 0;
  for (std::size_t node = 0; node < nodes_.size(); ++node) {
    farthest = std::max(farthest, norm(nodes_[node] - position_in(straight, points[node])));
  }
  return farthest;
}

Edges<double> CurvedShape::tangents(const Barycentric& at) const {
  const std::vector<MultiIndex>& indices = lattice(order_).indices;
  Edges<double> sum{};
  for (std::size_t node = 0; node < nodes_.size(); ++node) {
    const auto factor = [&](int corner) { return Factor(order_, indices[node][corner], at[corner]); };
    const Factor a = factor(0), r = factor(1), s = factor(2), t = factor(3);
    const Point offset = nodes_[node] - nodes_[0];
    sum.r = sum.r + (a.value * r.slope - a.slope * r.value) * s.value * t.value * offset;
    sum.s = sum.s + (a.value * s.slope - a.slope * s.value) * t.value * r.value * offset;
    sum.t = sum.t + (a.value * t.slope - a.slope * t.value) * r.value * s.value * offset;
  }
  return sum;
}

std::vector<double> CurvedShape::jacobian_coefficients(const Piece& piece) const {
  const Lattice& samples = lattice(std::max(1, 3 * (order_ - 1)));
  Eigen::VectorXd values(samples.points.size());
  for (int i = 0; i < values.size(); ++i) values[i] = tangents(blend(piece, samples.points[i])).jacobian();
  const Eigen::VectorXd coefficients = samples.values_to_bernstein.lazyProduct(values);
  return {coefficients.begin(), coefficients.end()};
}

double CurvedShape::volume() const {
  // All Bernstein polynomials of one degree have the same integral.
  const std::vector<double> coefficients = jacobian_coefficients(whole_element);
  return std::abs(std::accumulate(coefficients.begin(), coefficients.end(), 0.0)) /
         (6 * static_cast<double>(coefficients.size()));
}

std::optional<Point> CurvedShape::find_fold() const {
  return find_fold_in(whole_element, edges_of(corners()).jacobian() < 0 ? -1 : 1, 0);
}

std::optional<Point> CurvedShape::find_fold_in(const Piece& piece, double sign, int depth) const {
  const std::vector<double> coefficients = jacobian_coefficients(piece);
  if (std::all_of(coefficients.begin(), coefficients.end(), [&](double c) { return sign * c > 0; })) {
    return std::nullopt;
  }

  // The bounds tighten as the pieces shrink. If these, 1/32 as long, do not decide, the Jacobian is all but
  // 0.
  constexpr int deepest = 15;
  for (const Barycentric& corner : piece) {
    if (depth == deepest || !(sign * tangents(corner).jacobian() > 0)) return position_in(corners(), corner);
  }

  // Maubach's bisection, which keeps the pieces in good shape.
  const int cut = 3 - depth % 3;
  Barycentric weights{};
  weights[0] = weights[cut] = 0.5;
  Piece first = piece;
  Piece second = piece;
  std::copy(piece.begin() + 1, piece.begin() + cut + 1, second.begin());
  first[cut] = second[cut] = blend(piece, weights);
  const std::optional<Point> fold = find_fold_in(first, sign, depth + 1);
  return fold ? fold : find_fold_in(second, sign, depth + 1);
}

}  // namespace curlew
