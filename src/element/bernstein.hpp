#pragma once

#include <span>

#include "core/matrix.hpp"
#include "core/tetrahedron.hpp"

namespace curlew {

/// From a polynomial's values at as many points as it has terms, to its coefficients: those of the products
/// of `order` weights, in the order of `multi_indices`.
Matrix bernstein_from(int order, std::span<const Barycentric> points);

}  // namespace curlew
