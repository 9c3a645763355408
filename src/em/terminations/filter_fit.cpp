#include "em/terminations/filter_fit.hpp"

#include <Eigen/Dense>

namespace curlew::em {
namespace {

using Eigen::MatrixXcd;
using Eigen::MatrixXd;

struct Equations {
  Equations(const FilterForm& form, const std::vector<Wish>& all, Eigen::Index outputs)
      : rows(2 * all.size(), form.size()), values(2 * all.size(), outputs) {
    for (Eigen::Index row = 0; const Wish& wish : all) {
      const Eigen::RowVectorXcd terms =
          (wish.input.transpose() * form.gains).cwiseProduct(form.responses(wish.omega));
      rows.middleRows<2>(row) << terms.real(), terms.imag();
      values.middleRows<2>(row) << wish.output.real().transpose(), wish.output.imag().transpose();
      row += 2;
    }
  }

  MatrixXd rows, values;
};

/// With a row for each frequency.
MatrixXcd responses_at(const std::vector<double>& omegas, const FilterForm& form) {
  MatrixXcd all(omegas.size(), form.size());
  for (Eigen::Index row = 0; const double omega : omegas) all.row(row++) = form.responses(omega);
  return all;
}

/// Angular frequencies from 0 to far beyond the poles. Each step is a `share` of the distance to the nearest
/// pole, which is the scale on which a response can change.
std::vector<double> samples_for(const FilterForm& form, double share) {
  double farthest = 0;
  for (const Termination::Pole& pole : form.poles) farthest = std::max(farthest, pole.decay + pole.frequency);
  std::vector<double> omegas{0};
  while (omegas.back() < 300 * farthest) {
    double nearest = INFINITY;
    for (const Termination::Pole& pole : form.poles) {
      nearest = std::min(nearest, std::abs(Complex(pole.decay, omegas.back() - pole.frequency)));
    }
    omegas.push_back(omegas.back() + share * nearest);
  }
  return omegas;
}

/// Evaluates a filter at many frequencies. Its terms have few distinct gains, so it adds up those of each
/// first. Real products are several times as fast as complex ones.
class Sweep {
 public:
  Sweep(const FilterForm& form, const std::vector<double>& omegas)
      : form_(form), responses_(responses_at(omegas, form)), directions_(form.inputs(), 0) {
    for (Eigen::Index term = 0; term < form.size(); ++term) {
      Eigen::Index known = 0;
      while (known < directions_.cols() && directions_.col(known) != form.gains.col(term)) ++known;
      if (known == directions_.cols()) {
        directions_.conservativeResize(Eigen::NoChange, known + 1);
        directions_.col(known) = form.gains.col(term);
      }
      direction_of_.push_back(known);
    }
  }

  Eigen::Index size() const { return responses_.rows(); }

  /// [input][output], from the coefficients as [output][term].
  MatrixXcd gains(const MatrixXd& by_output, Eigen::Index sample) const {
    const Eigen::Index outputs = by_output.rows();
    MatrixXd sums = MatrixXd::Zero(2 * outputs, directions_.cols());
    for (Eigen::Index term = 0; const Eigen::Index direction : direction_of_) {
      sums.col(direction).head(outputs) += responses_(sample, term).real() * by_output.col(term);
      sums.col(direction).tail(outputs) += responses_(sample, term).imag() * by_output.col(term);
      ++term;
    }
    const MatrixXd parts = directions_ * sums.transpose();
    return parts.leftCols(outputs) + Complex(0, 1) * parts.rightCols(outputs);
  }

  Eigen::RowVectorXcd terms_for(const Eigen::RowVectorXcd& input, Eigen::Index sample) const {
    return (input * form_.gains).cwiseProduct(responses_.row(sample));
  }

 private:
  const FilterForm& form_;
  Eigen::Matrix<Complex, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> responses_;
  MatrixXd directions_;
  std::vector<Eigen::Index> direction_of_;  // each term
};

/// The lower triangle of a matrix times its adjoint.
MatrixXcd square_of(const MatrixXcd& gains) {
  MatrixXcd square = MatrixXcd::Zero(gains.rows(), gains.rows());
  square.selfadjointView<Eigen::Lower>().rankUpdate(gains);
  return square;
}

/// The gain between the samples may be this much above theirs.
constexpr double margin = 1e-4;

/// Keeps a fit passive by cutting planes. A gain is convex in the coefficients, so each cut is a tangent.
class Cuts {
 public:
  explicit Cuts(const Eigen::LDLT<MatrixXd>& gram) : gram_(gram) {}

  /// Adds cuts at the peaks of the gain that are too high, and returns the largest gain.
  double add_for(const MatrixXd& coefficients, const Sweep& sweep) {
    const MatrixXd by_output = coefficients.transpose();
    std::vector<double> squares(sweep.size() + 2);  // with a 0 at each end
    constexpr double highest = 1 - 2 * margin;
#pragma omp parallel for schedule(dynamic, 16)
    for (Eigen::Index i = 0; i < sweep.size(); ++i) {
      const MatrixXcd square = square_of(sweep.gains(by_output, i));
      // Cholesky's test saves most of the eigenvalues.
      if ((highest * MatrixXcd::Identity(square.rows(), square.rows()) - square).llt().info() ==
          Eigen::Success) {
        continue;
      }
      squares[i + 1] =
          Eigen::SelfAdjointEigenSolver<MatrixXcd>(square, Eigen::EigenvaluesOnly).eigenvalues().maxCoeff();
    }
    for (Eigen::Index i = 0; i < sweep.size(); ++i) {
      if (squares[i + 1] <= squares[i] || squares[i + 1] < squares[i + 2]) continue;
      add_at(sweep, i, sweep.gains(by_output, i));
    }
    return std::sqrt(std::ranges::max(squares));
  }

  /// The nearest coefficients that meet the cuts.
  MatrixXd applied_to(const MatrixXd& free) const {
    const auto count = std::ssize(cuts_);
    MatrixXd terms(free.rows(), 2 * count), outputs(free.cols(), 2 * count);
    for (Eigen::Index i = 0; i < count; ++i) {
      terms.middleCols<2>(2 * i) = cuts_[i].terms;
      outputs.middleCols<2>(2 * i) = cuts_[i].outputs;
    }
    const MatrixXd steps = gram_.solve(terms);
    const MatrixXd parts = (terms.transpose() * steps).cwiseProduct(outputs.transpose() * outputs);
    const MatrixXd products = MatrixXd::NullaryExpr(
        count, count, [&](Eigen::Index a, Eigen::Index b) { return parts.block<2, 2>(2 * a, 2 * b).sum(); });
    const MatrixXd gains = (free.transpose() * terms).cwiseProduct(outputs).reshaped(2 * free.cols(), count);
    const Eigen::VectorXd multipliers =
        multipliers_of(products, gains.colwise().sum().array() - (1 - 2 * margin));
    for (Eigen::Index i = 0; i < count; ++i) outputs.middleCols<2>(2 * i) *= multipliers[i];
    return free - steps * outputs.transpose();
  }

 private:
  /// Its normal is  terms outputsᵀ, which is far cheaper to keep in these factors.
  struct Cut {
    Eigen::MatrixX2d terms, outputs;
  };

  static Eigen::MatrixX2d parts_of(const Eigen::RowVectorXcd& row) {
    return (Eigen::MatrixX2d(row.size(), 2) << row.real().transpose(), row.imag().transpose()).finished();
  }

  void add_at(const Sweep& sweep, Eigen::Index sample, const MatrixXcd& gains) {
    const Eigen::SelfAdjointEigenSolver<MatrixXcd> axes(square_of(gains));
    for (Eigen::Index i = 0; i < gains.rows(); ++i) {
      if (axes.eigenvalues()[i] <= 1 - 2 * margin) continue;
      const Eigen::RowVectorXcd input = axes.eigenvectors().col(i).adjoint();
      cuts_.push_back({parts_of(sweep.terms_for(input, sample)), parts_of((input * gains).normalized())});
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
  std::vector<Cut> cuts_;
};

}  // namespace

FilterForm::FilterForm(Eigen::Index inputs) : gains(MatrixXd::Identity(inputs, inputs)) {}

void FilterForm::add(double decay, double frequency, const MatrixXd& own_gains) {
  for (const auto& own : own_gains.colwise()) {
    poles.push_back({decay, frequency});
    gains.conservativeResize(Eigen::NoChange, size() + 2);
    gains.rightCols<2>().colwise() = own;
  }
}

Eigen::RowVectorXcd FilterForm::responses(double omega) const {
  Eigen::RowVectorXcd all = Eigen::RowVectorXcd::Ones(size());
  for (Eigen::Index term = inputs(); const Termination::Pole& pole : poles) {
    const auto [real, imaginary] = pole.responses(omega);
    all[term++] = real;
    all[term++] = -imaginary;
  }
  return all;
}

FilterFit fit_filter(const FilterForm& form, const FilterGoal& goal) {
  const Equations counted(form, goal.wishes, goal.outputs), others(form, goal.faint, goal.outputs);
  // The ridge keeps the residues small enough for single precision.
  const MatrixXd own_gram =
      counted.rows.transpose() * counted.rows + 1e-9 * MatrixXd::Identity(form.size(), form.size());
  const MatrixXcd quiet = goal.quiet_weight * responses_at(goal.quiet_at, form);
  const MatrixXd other_gram =
      others.rows.transpose() * others.rows +
      (quiet.adjoint() * quiet).real().cwiseProduct(form.gains.transpose() * form.gains);
  const auto miss_of = [&](const MatrixXd& coefficients) {
    return goal.wishes.empty() ? 0
                               : (counted.rows * coefficients - counted.values).rowwise().norm().maxCoeff();
  };
  const auto fit_with = [&](double weight, const Eigen::LDLT<MatrixXd>& gram) -> MatrixXd {
    return gram.solve(counted.rows.transpose() * counted.values +
                      weight * others.rows.transpose() * others.values);
  };
  if (!goal.is_passive) {
    const MatrixXd free = fit_with(1, Eigen::LDLT<MatrixXd>(own_gram + other_gram));
    return {form, free, miss_of(free)};
  }

  const Sweep coarse(form, samples_for(form, 0.16)), fine(form, samples_for(form, 0.04));
  FilterFit best{form};
  // Where little holds the filter, each cut only moves the excess elsewhere. The faint wishes then weigh
  // more.
  for (const double weight : {1.0, 30.0, 1e3, 3e4}) {
    const Eigen::LDLT<MatrixXd> gram(own_gram + weight * other_gram);
    const MatrixXd free = fit_with(weight, gram);
    Cuts cuts(gram);
    MatrixXd coefficients = free;
    constexpr int most_rounds = 12;
    for (int round = 1; round <= most_rounds; ++round, coefficients = cuts.applied_to(free)) {
      // The coarse sweep serves to cut until the fit is nearly passive.
      constexpr double nearly = 1.003;
      if (round < most_rounds && cuts.add_for(coefficients, coarse) > nearly) continue;
      const double gain = cuts.add_for(coefficients, fine) + margin;
      const MatrixXd passive = coefficients / std::max(gain, 1.0);
      if (const double miss = miss_of(passive); !(miss >= best.miss)) best = {form, passive, miss};
      if (gain < 1 + 3 * margin) return best;
    }
  }
  return best;
}

}  // namespace curlew::em
