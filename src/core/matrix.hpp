#pragma once

#include <cstddef>
#include <initializer_list>
#include <vector>

namespace curlew {

/// A dense row-major matrix. It keeps Eigen out of headers.
class Matrix {
 public:
  Matrix() = default;
  Matrix(int rows, int columns) : rows_(rows), columns_(columns), values_(offset(rows, 0)) {}

  int rows() const { return rows_; }
  int columns() const { return columns_; }
  double& operator()(int row, int column) { return values_[offset(row, column)]; }
  double operator()(int row, int column) const { return values_[offset(row, column)]; }
  const std::vector<double>& values() const { return values_; }

  /// The entry, or 0 beyond the edges: kernels pad their operators to whole blocks.
  double padded(int row, int column) const {
    return row < rows_ && column < columns_ ? (*this)(row, column) : 0;
  }

 private:
  std::size_t offset(int row, int column) const { return static_cast<std::size_t>(row) * columns_ + column; }

  int rows_ = 0;
  int columns_ = 0;
  std::vector<double> values_;
};

/// The product with a column of numbers, vectors or fields.
template <class Value>
std::vector<Value> operator*(const Matrix& matrix, const std::vector<Value>& column) {
  std::vector<Value> product(matrix.rows());
  for (int row = 0; row < matrix.rows(); ++row) {
    Value sum{};
    for (int i = 0; i < matrix.columns(); ++i) sum = sum + matrix(row, i) * column[i];
    product[row] = sum;
  }
  return product;
}

/// Packs matrices of one size in the order that a kernel reads: [block of rows][column][matrix][row].
template <class T>
std::vector<T> interleaved(std::initializer_list<const Matrix*> matrices, int rows_per_block) {
  const Matrix& first = **matrices.begin();
  std::vector<T> packed;
  for (int row = 0; row < first.rows(); row += rows_per_block) {
    for (int column = 0; column < first.columns(); ++column) {
      for (const Matrix* matrix : matrices) {
        for (int i = 0; i < rows_per_block; ++i) {
          packed.push_back(static_cast<T>(matrix->padded(row + i, column)));
        }
      }
    }
  }
  return packed;
}

}  // namespace curlew
