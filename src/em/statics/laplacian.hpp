#pragma once

#include <Eigen/Core>

#include "em/statics/continuous_space.hpp"
#include "em/statics/poisson.hpp"

namespace curlew::em {

/// The weak form of -div ε grad, without a matrix. The potential is one degree above the solver's fields, so
/// its gradients are exactly the fields that the DG scheme keeps static. For charge that moves with the
/// velocity β c, it is the operator of the rest frame, in the coordinates of the laboratory.
class Laplacian {
 public:
  using Values = ContinuousSpace::Values;

  /// The arguments must outlive it.
  Laplacian(const dg::Discretisation& space, const ContinuousSpace& dofs, const Point& beta);

  /// Returns ∫ D · -∇w dV in coulombs, for each DOF's polynomial w. This and the next four are collective.
  Values operator()(const Values& volts) const;
  Values diagonal() const;
  Values load_of(std::span<const PointCharge> charges) const;
  /// That of the charge which Gauss's law finds in some stored fields. They may be empty.
  Values load_held_by(const Poisson::Fields& fields) const;
  /// That of 1 C/m³ everywhere.
  Values uniform_load() const;

  /// The element's matrix for the linear polynomials of its corners.
  Eigen::Matrix4d linear_matrix(int element) const;
  /// The stored E and H of a potential.
  std::vector<dg::ElementFields> fields_of(const Values& volts) const;

 private:
  /// Takes the potential's slopes along r, s and t to the flux, times a quadrature point's volume.
  Tensor weight(int element, int point) const {
    const bool is_curved = starts_[element + 1] > starts_[element] + 1;
    return space_.element.quadrature().weights[point] * tensors_[starts_[element] + (is_curved ? point : 0)];
  }
  /// Takes -∇φ to D / ε0, both on the affine element.
  Tensor medium_at(const mesh::PartElement& element, const Barycentric& point) const;

  const dg::Discretisation& space_;
  const ContinuousSpace& dofs_;
  Point beta_;
  int points_;
  Eigen::MatrixXd coefficients_;  // from the nodes to the Bernstein basis
  Eigen::MatrixXd slopes_;        // from the nodes to [point][r, s, t]
  std::vector<std::int64_t> starts_{0};
  std::vector<Tensor> tensors_;  // one for an affine element, and one for each point of a curved one
};

}  // namespace curlew::em
