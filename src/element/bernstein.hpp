#pragma once

#include <span>

#include "core/matrix.hpp"
#include "core/tetrahedron.hpp"

namespace curlew::element {

/// The matrix from a polynomial's values at `points` (one per term) to its coefficients in the unscaled
/// Bernstein basis: the products of `order` barycentric coordinates, in the order of `multi_indices`.
Matrix bernstein_from(int order, std::span<const Barycentric> points);

}  // namespace curlew::element
