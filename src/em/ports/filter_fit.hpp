// Least squares for a real filter with several inputs and outputs, whose poles are given.
#pragma once

#include <Eigen/Core>

#include "em/ports/port_model.hpp"

namespace curlew::em {

/// An output that an input should give, at an angular frequency. Its weight is their size.
struct Wish {
  double omega;
  Eigen::VectorXcd input, output;
};

/// That every input gives no output at these frequencies.
std::vector<Wish> wishes_for_nothing(const std::vector<double>& omegas, Eigen::Index inputs,
                                     Eigen::Index outputs, double weight);

/// The terms of a filter: each input itself, and then the two parts of each pole's state.
struct FilterForm {
  struct Pole {
    Termination::Pole rates;
    Eigen::VectorXd gains;
  };

  Eigen::Index inputs;
  std::vector<Pole> poles;

  Eigen::Index size() const { return inputs + 2 * std::ssize(poles); }
  /// Adds a pole for each column of gains.
  void add(double decay, double frequency, const Eigen::MatrixXd& gains);
  /// With a row for each input.
  Eigen::MatrixXcd terms(double omega) const;
};

struct FilterFit {
  FilterForm form;
  Eigen::MatrixXd coefficients;  ///< [term][output]
  double miss = INFINITY;        ///< of the worst wish that counts

  Eigen::MatrixXcd at(double omega) const { return (form.terms(omega) * coefficients).transpose(); }
};

/// The `faint` wishes do not count in the miss. At the frequencies `passive_at`, no gain exceeds 1.
FilterFit fit_filter(const FilterForm& form, const std::vector<Wish>& wishes, const std::vector<Wish>& faint,
                     std::vector<double> passive_at);

}  // namespace curlew::em
