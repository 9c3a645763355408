#pragma once

#include "em/modes/guide_matrices.hpp"

namespace curlew::em {

/// How many modes a port follows, given their γ² at the top of the band.
struct ModeCounts {
  int least, most;
  double reaching;  ///< the largest γ² of an evanescent mode that it has to match

  int measured(const Eigen::VectorXcd& squares) const { return below(0, squares); }
  int matched(const Eigen::VectorXcd& squares) const { return below(reaching, squares); }

 private:
  int below(double limit, const Eigen::VectorXcd& squares) const {
    return std::clamp(static_cast<int>((squares.array().real() < limit).count()), least, most);
  }
};

/// A line's equations in the span of its slowest modes at a few frequencies, in which any frequency is cheap.
/// The basis is M-orthonormal, and has the gradients, the static TEM fields and the rest apart, so that it
/// keeps curl grad = 0 and has no false modes.
class ReducedGuide {
 public:
  /// It covers the matched modes from `lowest` to `highest` Hz. The guide must outlive it.
  ReducedGuide(const GuideMatrices& guide, double lowest, double highest, const ModeCounts& counts);

  /// L and C.
  struct Line {
    Eigen::MatrixXcd inductance, capacitance;
  };
  /// With perfect metal. `k` need not be that of the frequency.
  Line line_at(double hertz, double k) const;
  void add_walls(double hertz, double k, Line& line) const;

  const GuideMatrices& guide() const { return guide_; }
  /// How many modes it covers.
  int mode_count() const { return mode_count_; }
  /// The unknowns of each vector of the basis.
  const Eigen::MatrixXd& basis() const { return basis_; }
  /// The static field of 1 V on each signal conductor, in the basis. Its product with w is that one's
  /// current.
  const Eigen::MatrixXd& statics() const { return statics_; }
  const Eigen::MatrixXd& stiffness() const { return stiffness_; }
  /// T without losses and poles.
  const Eigen::MatrixXd& permittivity() const { return media_.front().first; }

 private:
  const GuideMatrices& guide_;
  int mode_count_ = 0;
  Eigen::Index gradients_ = 0;
  Eigen::MatrixXd basis_, statics_, stiffness_;
  std::vector<GuideTerm<Eigen::MatrixXd>> media_, walls_;
};

}  // namespace curlew::em
