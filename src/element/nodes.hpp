#pragma once

#include <array>
#include <vector>

namespace curlew::element {

/// One whole number for each corner of a simplex. It names a node, or the exponents of a basis function.
using MultiIndex = std::vector<int>;

/// Every multi-index over `corners` corners that sums to `order`. The last entry varies slowest, so the
/// nodes of a tetrahedron's face come in the same order as those of a triangle.
std::vector<MultiIndex> multi_indices(int corners, int order);

/// The position of a tetrahedron's multi-index in `multi_indices` of its order.
int place_of(const std::array<int, 4>& index);
/// The node indices of the four corners.
std::array<int, 4> corner_nodes(int order);

/// The barycentric coordinates of an interpolation node, by the recursive rule of Isaac (2020). The set
/// is symmetric, its edges hold the Gauss-Lobatto points, and its faces hold the triangle's own nodes.
std::vector<double> node_position(const MultiIndex& index);

}  // namespace curlew::element
