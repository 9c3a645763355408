#include "element/curved_shape.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <map>
#include <mutex>
#include <numeric>

#include "element/lattice.hpp"
#include "element/node_counts.hpp"

namespace curlew::element {
namespace {

Eigen::MatrixXd bernstein_on(const Lattice& lattice) {
  const std::vector<Barycentric>& points = lattice.points();
  Eigen::MatrixXd bernstein = Eigen::MatrixXd::Ones(std::ssize(points), std::ssize(points));
  for (int column = 0; column < bernstein.cols(); ++column) {
    int factors = 0;
    for (int corner = 0; corner < 4; ++corner) {
      for (int power = 1; power <= lattice.indices()[column][corner]; ++power) {
        ++factors;
        for (int row = 0; row < bernstein.rows(); ++row) {
          bernstein(row, column) *= points[row][corner] * factors / power;
        }
      }
    }
  }
  return bernstein;
}

/// From a polynomial's values on the lattice to its coefficients in Bernstein's basis.
const Eigen::MatrixXd& values_to_bernstein(int degree) {
  static std::mutex mutex;
  static std::map<int, Eigen::MatrixXd> known;
  const std::scoped_lock lock(mutex);
  Eigen::MatrixXd& matrix = known[degree];
  if (matrix.size() == 0) matrix = bernstein_on(Lattice::of_order(degree)).inverse();
  return matrix;
}

Barycentric blend(const std::array<Barycentric, 4>& corners, const Barycentric& weights) {
  Barycentric point{};
  for (int corner = 0; corner < 4; ++corner) {
    for (int i = 0; i < 4; ++i) point[i] += weights[corner] * corners[corner][i];
  }
  return point;
}

constexpr std::array<Barycentric, 4> whole_element{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};

}  // namespace

std::optional<int> CurvedShape::order_with(int node_count, int highest) {
  for (int order = 1; order <= highest; ++order) {
    if (nodes_per_element(order) == node_count) return order;
  }
  return std::nullopt;
}

CurvedShape::CurvedShape(std::vector<Point> nodes)
    : order_(order_with(static_cast<int>(nodes.size()), highest_order).value()), nodes_(std::move(nodes)) {}

Corners CurvedShape::corners() const {
  const std::array<int, 4> places = corner_nodes(order_);
  return {nodes_[places[0]], nodes_[places[1]], nodes_[places[2]], nodes_[places[3]]};
}

CurvedShape CurvedShape::renumbered(const std::array<int, 4>& old_corners) const {
  std::vector<Point> nodes(nodes_.size());
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    const MultiIndex& old = Lattice::of_order(order_).indices()[node];
    nodes[place_of({old[old_corners[0]], old[old_corners[1]], old[old_corners[2]], old[old_corners[3]]})] =
        nodes_[node];
  }
  return CurvedShape(std::move(nodes));
}

bool CurvedShape::flatten_slight_bulges() {
  constexpr double least_bulge = 1e-5;
  const Corners straight = corners();
  const std::vector<Barycentric>& points = Lattice::of_order(order_).points();
  bool is_curved = false;
  for (std::size_t node = 0; node < nodes_.size(); ++node) {
    // The threshold depends only on the node's edge or face, so all elements that share it agree.
    double span = 0;
    for (int a = 0; a < 4; ++a) {
      for (int b = 0; b < a; ++b) {
        if (points[node][a] * points[node][b] > 0) span = std::max(span, norm(straight[a] - straight[b]));
      }
    }
    if (span == 0) continue;
    const Point flat = position_in(straight, points[node]);
    if (norm(nodes_[node] - flat) > least_bulge * span) {
      is_curved = true;
    } else {
      nodes_[node] = flat;
    }
  }
  return is_curved;
}

Point CurvedShape::position(const Barycentric& at) const {
  Point offset{};
  Lattice::of_order(order_).for_each_polynomial(at,
                                                [&](std::size_t node, double value, const Point& /*slopes*/) {
                                                  offset = offset + value * (nodes_[node] - nodes_[0]);
                                                });
  return nodes_[0] + offset;
}

Edges<double> CurvedShape::tangents(const Barycentric& at) const {
  Edges<double> sum{};
  Lattice::of_order(order_).for_each_polynomial(
      at, [&](std::size_t node, double /*value*/, const Point& slopes) {
        const Point offset = nodes_[node] - nodes_[0];
        sum = {sum.r + slopes.x * offset, sum.s + slopes.y * offset, sum.t + slopes.z * offset};
      });
  return sum;
}

std::vector<double> CurvedShape::jacobian_coefficients(const Piece& piece) const {
  const int degree = std::max(1, 3 * (order_ - 1));
  const std::vector<Barycentric>& points = Lattice::of_order(degree).points();
  Eigen::VectorXd values(points.size());
  for (int i = 0; i < values.size(); ++i) values[i] = tangents(blend(piece, points[i])).jacobian();
  const Eigen::VectorXd coefficients = values_to_bernstein(degree).lazyProduct(values);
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
  if (std::ranges::all_of(coefficients, [&](double c) { return sign * c > 0; })) return std::nullopt;

  // The bounds tighten as the pieces shrink. If pieces 1/32 as long do not decide, the Jacobian is near 0.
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

}  // namespace curlew::element
