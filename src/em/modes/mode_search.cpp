#include "em/modes/mode_search.hpp"

// GCC 12 sees a use after free in Spectra's back-substitution, where there is none.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wuse-after-free"
#endif
#include <Spectra/GenEigsSolver.h>
#pragma GCC diagnostic pop

#include <numeric>

namespace curlew::em {
namespace {

/// The lower triangle of a symmetric matrix.
class BlockSum {
 public:
  void add(Eigen::Index row, Eigen::Index column, const Sparse& block, double factor = 1) {
    for (Eigen::Index outer = 0; outer < block.outerSize(); ++outer) {
      for (Sparse::InnerIterator entry(block, outer); entry; ++entry) {
        if (row + entry.row() < column + entry.col()) continue;
        terms_.emplace_back(row + entry.row(), column + entry.col(), factor * entry.value());
      }
    }
  }
  Sparse matrix(Eigen::Index size) const {
    Sparse sum(size, size);
    sum.setFromTriplets(terms_.begin(), terms_.end());
    return sum;
  }

 private:
  std::vector<Eigen::Triplet<double>> terms_;
};

}  // namespace

/// Spectra's operator  (-k² L C + shift)⁻¹  on v. Spectra is real, so a complex v is its two parts in a row.
///
/// With  v = u - G z / k,  the system for u and z is symmetric and quasi-definite, so it needs no pivots. It
/// keeps its digits as k vanishes, and has none of the false modes with γ = 0.
struct ModeSearch::Inverse {
  using Scalar = double;

  Inverse(const GuideMatrices& own_guide, double hertz)
      : guide(own_guide),
        k(std::max(guide.wave_number(hertz), guide.least_wave_number(hertz))),
        shift(1 + 1.05 * k * k * guide.extremes(hertz).real),
        parts(guide.extremes(hertz).loss_tangent > 0.02 ? 2 : 1) {
    BlockSum sum;
    const auto add = [&](Eigen::Index row, Eigen::Index column, const Sparse& block, Complex factor) {
      sum.add(row, column, block, factor.real());
      if (parts == 1) return;
      // With the sign of the imaginary part's equations reversed, the system stays symmetric.
      sum.add(size + row, size + column, block, -factor.real());
      if (factor.imag() == 0) return;
      sum.add(size + row, column, block, -factor.imag());
    };
    add(0, 0, guide.stiffness + shift * guide.mass, 1);
    for (const auto& [factor_at, transverse, axial] : guide.media) {
      const Complex factor = factor_at(hertz);
      const Sparse coupling = transverse * guide.gradient;
      add(0, 0, transverse, -k * k * factor);
      add(0, vectors, coupling, k * factor);
      add(vectors, 0, coupling.transpose(), k * factor);
      add(vectors, vectors, Sparse(guide.gradient.transpose() * coupling) + shift * axial, -factor);
    }
    factors.compute(sum.matrix(parts * size));
  }

  /// u and z, with a column for each part.
  Eigen::MatrixXd solve(const Eigen::MatrixXd& v) const {
    Eigen::MatrixXd load = Eigen::MatrixXd::Zero(size, parts);
    load.topRows(vectors) = guide.mass * v;
    load.rightCols(parts - 1) *= -1;
    return factors.solve(Eigen::VectorXd(load.reshaped())).eval().reshaped(size, parts);
  }

  Eigen::Index rows() const { return parts * vectors; }
  void perform_op(const double* in, double* out) const {
    const Eigen::MatrixXd both = solve(Eigen::MatrixXd::Map(in, vectors, parts));
    Eigen::MatrixXd::Map(out, vectors, parts) =
        both.topRows(vectors) - guide.gradient * both.bottomRows(size - vectors) / k;
  }

  Eigen::VectorXcd joined(const Eigen::MatrixXcd& in_parts) const {
    return parts == 1 ? in_parts : in_parts.col(0) + Complex(0, 1) * in_parts.col(1);
  }

  /// For a mode v whose eigenvalue here is `value`.
  Eigen::VectorXcd axial_part(const Eigen::VectorXcd& v, Complex value) const {
    const auto of_real = [&](const Eigen::VectorXd& own) {
      Eigen::MatrixXd in_parts = Eigen::MatrixXd::Zero(vectors, parts);
      in_parts.col(0) = own;
      return joined(solve(in_parts).bottomRows(size - vectors));
    };
    return -shift / (k * value) * (of_real(v.real()) + Complex(0, 1) * of_real(v.imag()));
  }

  const GuideMatrices& guide;
  double k, shift;
  Eigen::Index parts, vectors = guide.space.vector_count(), size = vectors + guide.space.scalar_count();
  Eigen::SimplicialLDLT<Sparse> factors;
};

ModeSearch::ModeSearch(const GuideMatrices& guide, double hertz)
    : guide_(guide), inverse_(std::make_unique<Inverse>(guide, hertz)) {}

ModeSearch::~ModeSearch() = default;

FoundModes ModeSearch::slowest(int count, int seed) const {
  constexpr double tolerance = 1e-9;
  constexpr Eigen::Index spare = 12, most_restarts = 300;
  const Eigen::Index rows = inverse_->rows(), wanted = std::min(inverse_->parts * count, rows - 2);
  Spectra::GenEigsSolver<Inverse> solver(*inverse_, wanted, std::min(2 * wanted + spare, rows));
  const auto fail = [&] {
    throw InputError(guide_.section.origin,
                     "the modes of this port did not converge. Check the mesh of its surface.");
  };
  if (inverse_->factors.info() != Eigen::Success) fail();
  solver.init(Spectra::SimpleRandom<double>(seed + 1).random_vec(rows).data());
  if (solver.compute(Spectra::SortRule::LargestMagn, most_restarts, tolerance) < wanted) fail();

  // In two parts, each mode comes with its conjugate, whose parts cancel.
  const Eigen::MatrixXcd in_parts = solver.eigenvectors();
  const Eigen::VectorXcd values = solver.eigenvalues();
  std::vector<Eigen::Index> kept;
  Eigen::MatrixXcd all(inverse_->vectors, wanted);
  for (Eigen::Index i = 0; i < wanted; ++i) {
    all.col(i) = inverse_->joined(in_parts.col(i).reshaped(inverse_->vectors, inverse_->parts));
    if (all.col(i).norm() > 0.5) kept.push_back(i);
  }
  std::ranges::stable_sort(kept, {}, [&](Eigen::Index i) { return (1.0 / values[i]).real(); });
  FoundModes found{values(kept).cwiseInverse().array() - inverse_->shift, all(Eigen::all, kept),
                   Eigen::MatrixXcd(guide_.space.scalar_count(), kept.size())};
  for (Eigen::Index i = 0; i < std::ssize(kept); ++i) {
    found.axial.col(i) = inverse_->axial_part(found.transverse.col(i), values[kept[i]]);
  }
  return found;
}

}  // namespace curlew::em
