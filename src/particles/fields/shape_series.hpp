#pragma once

#include "core/matrix.hpp"
#include "element/lattice.hpp"
#include "element/shape.hpp"
#include "physics/bernstein.hpp"

namespace curlew::particles {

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

/// Appends the Bernstein series of four fields, from their values on the lattice.
inline void append_series(const std::array<std::vector<Point>, 4>& values, const Matrix& matrix,
                          std::vector<kernels::FourVectors<double>>& series) {
  const std::array coefficients{matrix * values[0], matrix * values[1], matrix * values[2],
                                matrix * values[3]};
  for (int i = 0; i < matrix.rows(); ++i) {
    series.push_back({{coefficients[0][i], coefficients[1][i], coefficients[2][i], coefficients[3][i]}});
  }
}

/// Appends the Bernstein series of an element's tangents and its offset from corner 0, for `LocalFrame`.
/// `matrix` is `bernstein_from` of the lattice's points.
inline void append_series(const element::Shape& shape, const element::Lattice& lattice, const Matrix& matrix,
                          std::vector<kernels::FourVectors<double>>& series) {
  std::array<std::vector<Point>, 4> values;
  for (const Barycentric& point : lattice.points()) {
    const Tensor tangents = transposed(shape.deformation(point) * edge_matrix(shape.corners()));
    values[0].push_back(tangents.x);
    values[1].push_back(tangents.y);
    values[2].push_back(tangents.z);
    values[3].push_back(shape.position(point) - shape.corners()[0]);
  }
  append_series(values, matrix, series);
}

}  // namespace curlew::particles
