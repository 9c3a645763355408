#pragma once

#include <Eigen/Dense>

namespace curlew::signal {

/// Least squares without negative weights. The most negative is set to 0, and the others are solved for
/// again.
inline Eigen::VectorXd nonnegative_fit(Eigen::MatrixXd columns, const Eigen::VectorXd& wanted) {
  Eigen::VectorXd weights;
  for (Eigen::Index lowest = 0;
       (weights = columns.colPivHouseholderQr().solve(wanted)).minCoeff(&lowest) < 0;) {
    if (columns.col(lowest).isZero(0) || columns.isZero(0)) break;
    columns.col(lowest).setZero();
  }
  return columns.isZero(0) ? Eigen::VectorXd::Zero(columns.cols()) : Eigen::VectorXd(weights.cwiseMax(0.0));
}

}  // namespace curlew::signal
