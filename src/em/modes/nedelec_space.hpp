#pragma once

#include <Eigen/Dense>
#include <Eigen/Sparse>

#include "em/modes/cross_section.hpp"

namespace curlew::em {

using Sparse = Eigen::SparseMatrix<double>;

/// Hierarchical H(curl) elements on a cross-section, with the H¹ elements whose gradients they hold. The
/// vectors are Whitney's, those gradients, and the Bernstein bubbles of Ainsworth and Fu.
class NedelecSpace {
 public:
  /// E has no part along metal, and may jump across magnetic sheets. For H it is the other way round.
  enum class Field { electric, magnetic };

  /// A cell's functions at some points, with a column for each function. A vector takes two rows.
  struct Values {
    Eigen::MatrixXd vectors, curls, scalars;
    Eigen::VectorXd areas;  ///< the cell's, as the map at each point has it
  };

  /// The scalars have `degree`, and the curls `curl_degree`, which is one or two less. The section and the
  /// triangles must outlive it.
  NedelecSpace(const CrossSection& section, const Triangulation& triangles, Field field, int degree,
               int curl_degree);

  Values values(int cell, const std::vector<element::FacePoint>& points) const;

  int vector_count() const { return vector_count_; }
  int scalar_count() const { return scalar_count_; }
  /// The unknown of each function of a cell, or -1 where a wall fixes it.
  const std::vector<int>& vectors_of(int cell) const { return vectors_[cell]; }
  const std::vector<int>& scalars_of(int cell) const { return scalars_[cell]; }

  /// Takes the scalars' unknowns to their gradients. For E, a column follows for each conductor, whose scalar
  /// is 1 on it.
  Sparse gradient() const;

 private:
  void number(Field field);

  const CrossSection& section_;
  const Triangulation& triangles_;
  int degree_;
  std::vector<std::array<int, 3>> scalar_powers_, bubble_powers_;
  std::vector<std::vector<int>> vectors_, scalars_;
  std::vector<std::array<int, 3>> vertex_columns_;  // in the gradient
  int vector_count_ = 0, scalar_count_ = 0;
};

/// Adds up the cells' matrices.
class SparseSum {
 public:
  explicit SparseSum(int size) : size_(size) {}
  void add(const std::vector<int>& unknowns, const Eigen::MatrixXd& own);
  Sparse matrix() const;

 private:
  int size_;
  std::vector<Eigen::Triplet<double>> terms_;
};

/// The rows of a cell's unknowns. Those that a wall fixes are zero.
Eigen::MatrixXd rows_of(const std::vector<int>& unknowns, const Eigen::MatrixXd& all);

}  // namespace curlew::em
