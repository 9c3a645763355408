#pragma once

#include <span>
#include <vector>

#include "core/matrix.hpp"
#include "core/tetrahedron.hpp"
#include "element/nodes.hpp"

namespace curlew::element {

/// The evenly spaced points of one order, as mesh files and VTK have them, and their Lagrange polynomials.
class Lattice {
 public:
  /// High enough for the Jacobian of any curved element.
  static constexpr int highest_order = 12;

  static const Lattice& of_order(int order);

  /// Both are in the order of `multi_indices`.
  const std::vector<MultiIndex>& indices() const { return indices_; }
  const std::vector<Barycentric>& points() const { return points_; }

  /// Calls `visit(point, value, slopes)` for each point's polynomial. The slopes are along r, s and t.
  template <class Visit>
  void for_each_polynomial(const Barycentric& at, const Visit& visit) const {
    const std::array<Factors, 4> factors{factors_at(at[0]), factors_at(at[1]), factors_at(at[2]),
                                         factors_at(at[3])};
    for (std::size_t point = 0; point < indices_.size(); ++point) {
      const MultiIndex& index = indices_[point];
      const Factor a = factors[0][index[0]], r = factors[1][index[1]], s = factors[2][index[2]],
                   t = factors[3][index[3]];
      visit(point, a.value * r.value * s.value * t.value,
            Vec3<double>{(a.value * r.slope - a.slope * r.value) * s.value * t.value,
                         (a.value * s.slope - a.slope * s.value) * t.value * r.value,
                         (a.value * t.slope - a.slope * t.value) * r.value * s.value});
    }
  }

 private:
  /// One corner's factor of a polynomial, and its derivative.
  struct Factor {
    double value, slope;
  };
  using Factors = std::array<Factor, highest_order + 1>;

  explicit Lattice(int order);
  Factors factors_at(double weight) const;

  int order_;
  std::vector<MultiIndex> indices_;
  std::vector<Barycentric> points_;
};

/// The matrix from a polynomial's values at `points` (one per term) to its coefficients in the unscaled
/// Bernstein basis: the products of `order` barycentric coordinates, in the order of `multi_indices`.
Matrix bernstein_from(int order, std::span<const Barycentric> points);

}  // namespace curlew::element
