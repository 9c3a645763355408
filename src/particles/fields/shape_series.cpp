#include "particles/fields/shape_series.hpp"

namespace curlew::particles {

void append_series(const std::array<std::vector<Point>, 4>& values, const Matrix& matrix,
                   std::vector<kernels::FourVectors<double>>& series) {
  const std::array coefficients{matrix * values[0], matrix * values[1], matrix * values[2],
                                matrix * values[3]};
  for (int i = 0; i < matrix.rows(); ++i) {
    series.push_back({{coefficients[0][i], coefficients[1][i], coefficients[2][i], coefficients[3][i]}});
  }
}

void append_series(const element::Shape& shape, const element::Lattice& lattice, const Matrix& matrix,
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
