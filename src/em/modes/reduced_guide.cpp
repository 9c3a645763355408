#include "em/modes/reduced_guide.hpp"

#include "em/modes/mode_search.hpp"

namespace curlew::em {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

void append(MatrixXd& columns, const VectorXd& column) {
  columns.conservativeResize(column.size(), columns.cols() + 1);
  columns.rightCols<1>() = column;
}

/// Collects the parts of fields, by the Helmholtz decomposition.
class BasisBuilder {
 public:
  explicit BasisBuilder(const GuideMatrices& guide)
      : potentials(guide.space.scalar_count(), 0),
        harmonic(guide.space.vector_count(), 0),
        rotational(harmonic),
        guide_(guide),
        stiffness_(guide.gradient.transpose() * guide.mass * guide.gradient) {
    Sparse pinned = stiffness_;
    if (guide.section.conductors.empty()) pinned.coeffRef(0, 0) *= 2;  // nothing else fixes a constant
    laplacian_.compute(pinned);
    statics = -guide.lifts;
    for (auto field : statics.colwise()) {
      field -= guide.gradient * potential_of(field);
      extend(harmonic, guide.mass, field / norm_of(field));
    }
  }

  /// Returns the share of the mode that was new.
  double add(const FoundModes& modes, Eigen::Index i) {
    const auto size_of = [&](const Eigen::VectorXcd& field) {
      return std::hypot(norm_of(field.real()), norm_of(field.imag()));
    };
    const double size = size_of(modes.transverse.col(i));
    // The axial field counts by its share of w.
    constexpr double noise = 0.01;
    const double axial_size =
        std::max(size_of(guide_.gradient * modes.axial.col(i)), (std::abs(modes.squares[i]) + noise) * size);
    double most = 0;
    for (const Complex part : {Complex(1, 0), Complex(0, 1)}) {
      VectorXd rest = (part / size * modes.transverse.col(i)).real();
      VectorXd potential = potential_of(rest);
      rest -= guide_.gradient * potential;
      rest -= harmonic * (harmonic.transpose() * (guide_.mass * rest));
      most = std::max({most, extend(potentials, stiffness_, potential), extend(rotational, guide_.mass, rest),
                       extend(potentials, stiffness_, (part / axial_size * modes.axial.col(i)).real())});
    }
    return most;
  }

  MatrixXd potentials, harmonic, rotational, statics;

 private:
  VectorXd potential_of(const VectorXd& field) const {
    return laplacian_.solve(VectorXd(guide_.gradient.transpose() * (guide_.mass * field)));
  }
  double norm_of(const VectorXd& field) const { return std::sqrt(field.dot(guide_.mass * field)); }

  static double extend(MatrixXd& basis, const Sparse& product, VectorXd field) {
    for (int pass = 0; pass < 2; ++pass) field -= basis * (basis.transpose() * (product * field));
    const double rest = std::sqrt(std::max(field.dot(product * field), 0.0));
    if (constexpr double negligible = 2e-5; rest > negligible) append(basis, field / rest);
    return rest;
  }

  const GuideMatrices& guide_;
  Sparse stiffness_;
  Eigen::SimplicialLDLT<Sparse> laplacian_;
};

/// The scalar that is 1 everywhere, on a section without metal.
VectorXd constant_scalar(const GuideMatrices& guide) {
  VectorXd constant = VectorXd::Zero(guide.space.scalar_count());
  for (int i = 0; i < 3 * std::ssize(guide.triangles.cells); ++i) {
    constant[guide.space.scalars_of(i / 3)[i % 3]] = 1;
  }
  return constant;
}

/// The next mode is needed for its cutoff, and one more in case the two change places.
constexpr int spare_modes = 2;

/// Finds the modes at the highest frequency, until it has all that count.
FoundModes first_search(const GuideMatrices& guide, double hertz, const ModeCounts& counts) {
  const ModeSearch search(guide, hertz);
  for (int asked = counts.least + spare_modes;; asked = std::min(2 * asked, counts.most + spare_modes)) {
    FoundModes found = search.slowest(asked, 0);
    if (counts.matched(found.squares) + spare_modes <= asked) return found;
  }
}

MatrixXd projected(const Sparse& matrix, const MatrixXd& basis) {
  return basis.transpose() * (matrix * basis);
}

}  // namespace

ReducedGuide::ReducedGuide(const GuideMatrices& guide, double lowest, double highest,
                           const ModeCounts& counts)
    : guide_(guide) {
  const FoundModes first = first_search(guide, highest, counts);
  mode_count_ = std::min(counts.matched(first.squares), static_cast<int>(first.squares.size()));
  const int measured = counts.measured(first.squares);
  BasisBuilder builder(guide);
  const auto add = [&](const FoundModes& modes) {
    double most = 0;
    for (int i = 0; i < std::min<Eigen::Index>(modes.squares.size(), mode_count_ + spare_modes); ++i) {
      const double share = builder.add(modes, i);
      if (i < measured) most = std::max(most, share);
    }
    return most;
  };
  add(first);

  // The error of γ² is the square of the shape's. A strong loss changes the shapes over decades of frequency.
  constexpr double small_enough = 1e-3;
  std::vector<double> frequencies{lowest};
  const int decades =
      guide.extremes(lowest).loss_tangent > 0.2 ? static_cast<int>(std::log10(highest / lowest)) : 0;
  for (int i = 1; i <= decades; ++i) frequencies.push_back(highest * std::pow(10, -i));
  for (const double share : {0.7, 0.4, 0.9, 0.2, 0.55, 0.8, 0.3, 0.95, 0.1}) {
    frequencies.push_back(share * highest);
  }
  // The two ends of the band hold the modes that are only matched well enough.
  for (int i = 0; i < std::ssize(frequencies); ++i) {
    const double fresh = add(
        ModeSearch(guide, frequencies[i]).slowest((i == 0 ? mode_count_ : measured) + spare_modes, i + 1));
    if (fresh < small_enough && i >= decades) break;
  }

  gradients_ = builder.potentials.cols();
  const Eigen::Index rest = builder.rotational.cols();
  basis_.resize(guide.space.vector_count(), gradients_ + builder.harmonic.cols() + rest);
  basis_ << guide.gradient * builder.potentials, builder.harmonic, builder.rotational;
  statics_ = basis_.transpose() * (guide.mass * builder.statics);
  const auto of_curls = [&](const Sparse& matrix) {
    MatrixXd all = MatrixXd::Zero(basis_.cols(), basis_.cols());
    all.bottomRightCorner(rest, rest) = projected(matrix, builder.rotational);
    return all;
  };
  stiffness_ = of_curls(guide.stiffness);
  if (guide.section.conductors.empty()) append(builder.potentials, constant_scalar(guide));
  for (const auto& [factor, transverse, axial] : guide.media) {
    media_.push_back({factor, projected(transverse, basis_), projected(axial, builder.potentials)});
  }
  for (const auto& [factor, series, shunt] : guide.walls) {
    walls_.push_back({factor, projected(series, basis_), of_curls(shunt)});
  }
}

ReducedGuide::Line ReducedGuide::line_at(double hertz, double k) const {
  Line line{Eigen::MatrixXcd::Identity(basis_.cols(), basis_.cols()), -stiffness_ / (k * k)};
  Eigen::MatrixXcd axial = 0 * media_.front().second;
  for (const GuideTerm<MatrixXd>& term : media_) {
    const Complex factor = term.factor(hertz);
    line.capacitance += factor * term.first;
    axial += factor * term.second;
  }
  if (gradients_ == 0) return line;
  line.inductance.topLeftCorner(gradients_, gradients_) -=
      axial.inverse().topLeftCorner(gradients_, gradients_) / (k * k);
  return line;
}

void ReducedGuide::add_walls(double hertz, double k, Line& line) const {
  for (const GuideTerm<MatrixXd>& term : walls_) {
    const Complex factor = term.factor(hertz);
    line.inductance += factor * term.first;
    line.capacitance += factor / (k * k) * term.second;
  }
}

}  // namespace curlew::em
