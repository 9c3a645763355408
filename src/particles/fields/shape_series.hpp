#pragma once

#include "core/matrix.hpp"
#include "element/lattice.hpp"
#include "element/shape.hpp"
#include "physics/bernstein.hpp"

namespace curlew::particles {

/// Appends the Bernstein series of an element's tangents and its offset from corner 0, for `LocalFrame`.
/// `matrix` is `bernstein_from` of the lattice's points.
void append_series(const element::Shape& shape, const element::Lattice& lattice, const Matrix& matrix,
                   std::vector<kernels::FourVectors<double>>& series);

/// Appends the Bernstein series of four fields, from their values on the lattice.
void append_series(const std::array<std::vector<Point>, 4>& values, const Matrix& matrix,
                   std::vector<kernels::FourVectors<double>>& series);

template <class T>
std::vector<kernels::FourVectors<T>> converted(const std::vector<kernels::FourVectors<double>>& series) {
  std::vector<kernels::FourVectors<T>> own;
  own.reserve(series.size());
  for (const auto& [at] : series) {
    own.push_back({{convert<T>(at[0]), convert<T>(at[1]), convert<T>(at[2]), convert<T>(at[3])}});
  }
  return own;
}

/// The edges from corner 0, as columns.
inline Tensor edge_matrix(const Corners& corners) {
  const Edges<double> edges = edges_of(corners);
  return transposed(Tensor{edges.r, edges.s, edges.t});
}

}  // namespace curlew::particles
