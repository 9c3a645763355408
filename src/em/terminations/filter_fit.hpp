// Least squares for a real filter with several inputs and outputs, whose poles are given.
#pragma once

#include <Eigen/Core>

#include "em/terminations/port_model.hpp"

namespace curlew::em {

/// An output that an input should give, at an angular frequency. Its weight is their size.
struct Wish {
  double omega;
  Eigen::VectorXcd input, output;
};

/// The terms of a filter: each input itself, and then the two parts of each pole's state.
struct FilterForm {
  FilterForm() = default;
  explicit FilterForm(Eigen::Index inputs);

  Eigen::Index inputs() const { return gains.rows(); }
  Eigen::Index size() const { return gains.cols(); }
  /// Adds a pole for each column of gains.
  void add(double decay, double frequency, const Eigen::MatrixXd& own_gains);
  /// Of each term, to the sum of its gains times the inputs.
  Eigen::RowVectorXcd responses(double omega) const;

  std::vector<Termination::Pole> poles;  ///< with their rates alone
  Eigen::MatrixXd gains;                 ///< [input][term]
};

struct FilterFit {
  FilterForm form;
  Eigen::MatrixXd coefficients;  ///< [term][output]
  double miss = INFINITY;        ///< of the worst wish that counts

  Eigen::MatrixXcd at(double omega) const {
    return (form.gains * form.responses(omega).asDiagonal() * coefficients).transpose();
  }
};

struct FilterGoal {
  Eigen::Index outputs;
  std::vector<Wish> wishes;
  std::vector<Wish> faint;  ///< which do not count in the miss
  /// At these frequencies it is a faint wish, of this weight, that no input gives any output.
  std::vector<double> quiet_at;
  double quiet_weight;
  bool is_passive = false;  ///< whether no gain may exceed 1, at any frequency
};

FilterFit fit_filter(const FilterForm& form, const FilterGoal& goal);

}  // namespace curlew::em
