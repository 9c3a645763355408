#include "em/ports/filter_fit.hpp"

#include <Eigen/Dense>

namespace curlew::em {
namespace {

using Eigen::MatrixXcd;
using Eigen::MatrixXd;

struct Equations {
  Equations(const FilterForm& form, const std::vector<Wish>& all, Eigen::Index outputs)
      : rows(2 * all.size(), form.size()), values(2 * all.size(), outputs) {
    for (Eigen::Index row = 0; const Wish& wish : all) {
      const Eigen::RowVectorXcd terms = wish.input.transpose() * form.terms(wish.omega);
      rows.middleRows<2>(row) << terms.real(), terms.imag();
      values.middleRows<2>(row) << wish.output.real().transpose(), wish.output.imag().transpose();
      row += 2;
    }
  }

  MatrixXd rows, values;
};

/// The gain between the samples may be this much above theirs.
constexpr double margin = 1e-4;

/// Keeps a fit passive by cutting planes. A gain is convex in the coefficients, so each cut is a tangent.
class Cuts {
 public:
  Cuts(const FilterForm& form, std::vector<double> omegas, const Eigen::LDLT<MatrixXd>& gram) : gram_(gram) {
    std::ranges::sort(omegas);
    terms_.resize(std::ssize(omegas) * 2 * form.inputs, form.size());
    for (const double omega : omegas) {
      const MatrixXcd terms = form.terms(omega);
      terms_.middleRows(2 * form.inputs * count_++, 2 * form.inputs) << terms.real(), terms.imag();
    }
  }

  /// Adds cuts at the peaks of the gain that are too high, and returns the largest gain.
  double add_for(const MatrixXd& coefficients) {
    if (count_ == 0) return 0;
    const MatrixXd all = terms_ * coefficients;
    std::vector<double> squares(count_ + 2);  // with a 0 at each end
    for (Eigen::Index i = 0; i < count_; ++i) {
      const MatrixXcd gains = block_of(all, i), square = gains * gains.adjoint();
      // This bound saves most of the eigenvalues.
      if (square.norm() > 0.99)
        squares[i + 1] =
            Eigen::SelfAdjointEigenSolver<MatrixXcd>(square, Eigen::EigenvaluesOnly).eigenvalues().maxCoeff();
    }
    for (Eigen::Index i = 0; i < count_; ++i) {
      if (squares[i + 1] > 1 - 2 * margin && squares[i + 1] > squares[i] && squares[i + 1] >= squares[i + 2])
        add_at(i, block_of(all, i));
    }
    return std::sqrt(std::ranges::max(squares));
  }

  /// The nearest coefficients that meet the cuts.
  MatrixXd applied_to(MatrixXd free) {
    const auto count = std::ssize(cuts_);
    const MatrixXd products = MatrixXd::NullaryExpr(count, count, [&](Eigen::Index a, Eigen::Index b) {
      return cuts_[a].normal.cwiseProduct(cuts_[b].step).sum();
    });
    const Eigen::VectorXd excess = Eigen::VectorXd::NullaryExpr(
        count, [&](Eigen::Index a) { return cuts_[a].normal.cwiseProduct(free).sum() - (1 - 2 * margin); });
    const Eigen::VectorXd multipliers = multipliers_of(products, excess);
    for (Eigen::Index i = 0; i < count; ++i) free -= multipliers[i] * cuts_[i].step;
    return free;
  }

 private:
  struct Cut {
    MatrixXd normal, step;
  };

  MatrixXcd block_of(const MatrixXd& all, Eigen::Index sample) const {
    const Eigen::Index inputs = all.rows() / count_ / 2;
    return all.middleRows(2 * inputs * sample, inputs) +
           Complex(0, 1) * all.middleRows((2 * sample + 1) * inputs, inputs);
  }

  void add_at(Eigen::Index sample, const MatrixXcd& gains) {
    const Eigen::SelfAdjointEigenSolver<MatrixXcd> axes(gains * gains.adjoint());
    for (Eigen::Index i = 0; i < gains.rows(); ++i) {
      if (axes.eigenvalues()[i] <= 1 - 2 * margin) continue;
      const Eigen::RowVectorXcd input = axes.eigenvectors().col(i).adjoint();
      const MatrixXd normal =
          ((input * block_of(terms_, sample)).transpose() * (input * gains).normalized().conjugate()).real();
      cuts_.push_back({normal, gram_.solve(normal)});
    }
  }

  /// Minimises  λᵀ products λ / 2 - λᵀ excess  for λ ≥ 0, by Lawson and Hanson's active sets.
  static Eigen::VectorXd multipliers_of(const MatrixXd& products, const Eigen::VectorXd& excess) {
    Eigen::VectorXd all = Eigen::VectorXd::Zero(excess.size());
    std::vector<Eigen::Index> active;
    for (Eigen::Index step = 0, worst = 0;
         step < 3 * all.size() && (excess - products * all).maxCoeff(&worst) > margin / 10; ++step) {
      if (std::ranges::count(active, worst) > 0) break;
      active.push_back(worst);
      while (!active.empty()) {
        const Eigen::VectorXd before = all(active), wanted = MatrixXd(products(active, active))
                                                                 .ldlt()
                                                                 .solve(Eigen::VectorXd(excess(active)));
        Eigen::Index first = 0;
        const double share =
            (wanted.array() < 0).select(before.array() / (before - wanted).array(), 1).minCoeff(&first);
        all(active) = before + share * (wanted - before);
        if (share >= 1) break;
        all[active[first]] = 0;
        active.erase(active.begin() + first);
      }
    }
    return all;
  }

  const Eigen::LDLT<MatrixXd>& gram_;
  MatrixXd terms_;  // the real and then the imaginary parts at each sample
  Eigen::Index count_ = 0;
  std::vector<Cut> cuts_;
};

}  // namespace

std::vector<Wish> wishes_for_nothing(const std::vector<double>& omegas, Eigen::Index inputs,
                                     Eigen::Index outputs, double weight) {
  std::vector<Wish> all;
  for (const double omega : omegas) {
    for (Eigen::Index i = 0; i < inputs; ++i)
      all.push_back({omega, weight * Eigen::VectorXcd::Unit(inputs, i), Eigen::VectorXcd::Zero(outputs)});
  }
  return all;
}

void FilterForm::add(double decay, double frequency, const MatrixXd& gains) {
  for (const auto& own : gains.colwise()) poles.push_back({{decay, frequency}, own});
}

MatrixXcd FilterForm::terms(double omega) const {
  MatrixXcd all = MatrixXcd::Identity(inputs, size());
  for (Eigen::Index column = inputs; const Pole& pole : poles) {
    const auto [real, imaginary] = pole.rates.responses(omega);
    all.col(column++) = real * pole.gains;
    all.col(column++) = -imaginary * pole.gains;
  }
  return all;
}

FilterFit fit_filter(const FilterForm& form, const std::vector<Wish>& wishes, const std::vector<Wish>& faint,
                     std::vector<double> passive_at) {
  const Eigen::Index outputs = faint.front().output.size();
  const Equations counted(form, wishes, outputs), others(form, faint, outputs);
  // The ridge keeps the residues small enough for single precision.
  const MatrixXd own_gram =
      counted.rows.transpose() * counted.rows + 1e-9 * MatrixXd::Identity(form.size(), form.size());
  const MatrixXd other_gram = others.rows.transpose() * others.rows;
  FilterFit best{form};
  // Where little holds the filter, each cut only moves the excess elsewhere. The faint wishes then weigh
  // more.
  for (const double weight : {1.0, 30.0, 1e3, 3e4}) {
    const Eigen::LDLT<MatrixXd> gram(own_gram + weight * other_gram);
    const MatrixXd free = gram.solve(counted.rows.transpose() * counted.values +
                                     weight * others.rows.transpose() * others.values);
    Cuts cuts(form, passive_at, gram);
    MatrixXd coefficients = free;
    constexpr int most_rounds = 12;
    for (int round = 0; round < most_rounds; ++round, coefficients = cuts.applied_to(free)) {
      const double gain = cuts.add_for(coefficients) + margin;
      const MatrixXd passive = coefficients / std::max(gain, 1.0);
      const double miss =
          wishes.empty() ? 0 : (counted.rows * passive - counted.values).rowwise().norm().maxCoeff();
      if (!(miss >= best.miss)) best = {form, passive, miss};
      if (gain < 1 + 3 * margin) return best;
    }
  }
  return best;
}

}  // namespace curlew::em
