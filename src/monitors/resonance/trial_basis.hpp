#pragma once

#include <Eigen/Core>

#include "checkpoint/state.hpp"
#include "dg/access/phasor_field.hpp"
#include "dg/dft/volume_dft.hpp"

namespace curlew::monitors {

/// Filtered trial fields X on the host, with their changes Y over a step, and all their inner products. The
/// product is ∫ (ε E* · E + μ H* · H) dV in the solver's units. All ranks must make each call that sums.
class TrialBasis {
 public:
  explicit TrialBasis(const dg::Discretisation& space) : space_(space) {}

  int size() const { return static_cast<int>(vectors_.size()); }
  /// On this rank.
  double bytes_per_vector() const { return static_cast<double>(4 * sizeof(float) * rows()); }

  /// Adds X and  Y = (later - turn X) / scale.  The products wait for `update_products`.
  void add(const dg::VolumeDft::Copy& sums, const dg::VolumeDft::Copy& later, Complex turn, double scale);
  void update_products();
  /// X and Y of vector i have the numbers 2 i and 2 i + 1.
  const Eigen::MatrixXcd& products() const { return products_; }

  /// A combination of the X. It does not communicate.
  dg::PhasorField field_of(const Eigen::VectorXcd& shares) const;
  /// The products of some combinations under a weight that is real, and differs by axis and by place.
  Eigen::MatrixXcd skewed_products(const Eigen::MatrixXcd& shares) const;

  void serialize(const checkpoint::State& state);

 private:
  Eigen::Index rows_per_element() const {
    return Eigen::Index{field_components} * space_.element.node_count();
  }
  Eigen::Index rows() const { return rows_per_element() * space_.part.size(); }
  void add_products_up_to(int end);
  /// Some elements' rows of a range of the vectors.
  Eigen::MatrixXd rows_of(int element, int count, int first, int end) const;
  /// The same of the X alone.
  Eigen::MatrixXcd fields_in(int element) const;

  const dg::Discretisation& space_;
  /// The columns are the real and imaginary parts of X and of Y. The rows are [element][component][node].
  std::vector<Eigen::MatrixXf> vectors_;
  Eigen::MatrixXcd products_;
};

}  // namespace curlew::monitors
