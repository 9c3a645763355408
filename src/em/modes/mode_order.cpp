#include "em/modes/mode_order.hpp"

#include <Eigen/Eigenvalues>
#include <numeric>

namespace curlew::em {
namespace {

using Eigen::MatrixXcd;
using Eigen::MatrixXd;
using Eigen::VectorXcd;

/// The span of some degenerate modes, from which one mode after another is taken.
struct Subspace {
  MatrixXcd projector;
  Eigen::Index family;

  int dimension() const { return static_cast<int>(std::lround(projector.trace().real())); }

  NamedMode take(std::string name, const VectorXcd& probe, const ReducedGuide& reduced) {
    const VectorXcd v = projector * probe, weighted = reduced.permittivity() * v;
    const VectorXcd w = projector.transpose() * weighted / (v.transpose() * weighted).value();
    projector -= v * w.transpose();
    return {std::move(name), v, w, family};
  }
};

/// Removes the first of the `left` modes with those that are degenerate with it, and returns their span.
Subspace next_subspace(const Eigenmodes& all, std::vector<Eigen::Index>& left) {
  std::vector<Eigen::Index> own = all.degenerate_with(left.front());
  std::erase_if(own, [&](Eigen::Index mode) { return std::erase(left, mode) == 0; });
  return {all.v(Eigen::all, own) * all.w(Eigen::all, own).transpose(), own.front()};
}

/// Fields of unit norm in the reduced basis, in groups of rising degree.
std::vector<MatrixXd> polynomial_probes(const ReducedGuide& reduced,
                                        const std::optional<Point>& polarization) {
  const GuideMatrices& guide = reduced.guide();
  const CrossSection& section = guide.section;
  using Field = std::function<Eigen::Vector2d(double x, double y)>;
  std::vector<Field> fields;
  std::vector<Eigen::Index> ends;
  const double turn = points_along_an_axis(cross(section.axes[0], section.axes[1])).value_or(true) ? 1 : -1;
  constexpr int highest_degree = 6;
  for (int degree = 0; degree <= highest_degree; ++degree) {
    if (degree == 0 && polarization) {
      fields.emplace_back([own = section.in_plane(*polarization)](double, double) {
        return Eigen::Vector2d(own[0], own[1]);
      });
    } else if (degree == 1) {
      fields.emplace_back([](double x, double y) { return Eigen::Vector2d(x, y); });
      fields.emplace_back([turn](double x, double y) { return Eigen::Vector2d(-turn * y, turn * x); });
    }
    for (int i = 0; i < 2 * (degree + 1); ++i) {
      fields.emplace_back([=](double x, double y) -> Eigen::Vector2d {
        const int power = i / 2;
        return std::pow(x, power) * std::pow(y, degree - power) * Eigen::Vector2d::Unit(i % 2);
      });
    }
    ends.push_back(std::ssize(fields));
  }

  MatrixXd moments = MatrixXd::Zero(reduced.basis().cols(), std::ssize(fields));
  Eigen::VectorXd squares = Eigen::VectorXd::Zero(moments.cols());
  const element::FaceQuadrature rule(2);
  MatrixXd at_point(2, moments.cols());
  for (int cell = 0; const Triangulation::Cell& own : guide.triangles.cells) {
    const NedelecSpace::Values values = guide.space.values(cell, rule.points);
    const MatrixXd basis = values.vectors * rows_of(guide.space.vectors_of(cell++), reduced.basis());
    for (Eigen::Index i = 0; i < values.areas.size(); ++i) {
      const auto [x, y] = section.in_plane(
          1 / section.size * (section.position(own.face, own.on_face(rule.points[i])) - section.centre));
      for (Eigen::Index j = 0; j < at_point.cols(); ++j) at_point.col(j) = fields[j](x, y);
      const MatrixXd weighted = rule.weights[i] * values.areas[i] * guide.reluctivity(own.face) * at_point;
      moments += basis.middleRows<2>(2 * i).transpose() * weighted;
      squares += weighted.cwiseProduct(at_point).colwise().sum();
    }
  }
  if (polarization) squares[0] = squares[1];  // so that a direction through the port counts for little
  moments *= squares.cwiseSqrt().cwiseInverse().asDiagonal();
  std::vector<MatrixXd> groups;
  groups.reserve(ends.size());
  for (Eigen::Index first = 0; const Eigen::Index end : ends) {
    groups.emplace_back(moments.middleCols(first, end - first));
    first = end;
  }
  return groups;
}

/// The first suitable probe of the first group that the subspace has a clear share of.
std::pair<std::size_t, Eigen::Index> probe_for(const Subspace& subspace,
                                               const std::vector<MatrixXd>& groups) {
  const auto shares_of = [&](std::size_t group) -> Eigen::VectorXd {
    return (subspace.projector * groups[group]).colwise().norm();
  };
  std::size_t best = 0;
  for (std::size_t group = 1;
       group < groups.size() && shares_of(best).maxCoeff() < suitable_share * suitable_share; ++group) {
    if (shares_of(group).maxCoeff() > shares_of(best).maxCoeff()) best = group;
  }
  const Eigen::VectorXd shares = shares_of(best);
  Eigen::Index first = 0;
  while (shares[first] < suitable_share * shares.maxCoeff()) ++first;
  return {best, first};
}

/// The TE modes and then the TM ones, if the subspace has only such.
std::vector<std::pair<std::string, Subspace>> families_of(const Subspace& subspace,
                                                          const ReducedGuide& reduced) {
  const Eigen::VectorXd has_curl = (reduced.stiffness().diagonal().array() > 0).cast<double>();
  const MatrixXcd te = subspace.projector * has_curl.asDiagonal() * subspace.projector;
  if (constexpr double pure = 1e-4; (te * te - te).norm() > pure) return {{"hybrid", subspace}};
  return {{"TE", {te, subspace.family}}, {"TM", {subspace.projector - te, subspace.family}}};
}

}  // namespace

Eigenmodes::Eigenmodes(const ReducedGuide& reduced, double hertz)
    : k(std::max(reduced.guide().wave_number(hertz), reduced.guide().least_wave_number(hertz))),
      slowest(k * k * reduced.guide().extremes(hertz).real) {
  const ReducedGuide::Line line = reduced.line_at(hertz, k);
  const auto take = [&](const auto& solver) {
    squares = solver.eigenvalues();
    v = solver.eigenvectors();
  };
  // A lossless line is real, which is several times as fast.
  if (line.inductance.imag().isZero(0) && line.capacitance.imag().isZero(0)) {
    take(Eigen::EigenSolver<MatrixXd>(-k * k * line.inductance.real() * line.capacitance.real()));
  } else {
    take(Eigen::ComplexEigenSolver<MatrixXcd>(-k * k * line.inductance * line.capacitance));
  }
  w = v.inverse().transpose();
}

std::vector<Eigen::Index> Eigenmodes::degenerate_with(Eigen::Index mode) const {
  // The facets of a round guide split its pairs by up to 0.3% in their cutoffs.
  const double within = 6e-3 * std::abs(squares[mode].real() + slowest) + 1e-4 * std::abs(squares[mode]);
  std::vector<Eigen::Index> all;
  for (Eigen::Index other = 0; other < squares.size(); ++other) {
    if (std::abs(squares[other] - squares[mode]) <= within) all.push_back(other);
  }
  return all;
}

std::vector<Eigen::Index> Eigenmodes::matching(const MatrixXcd& other_v, const MatrixXcd& other_w) const {
  MatrixXd shares = (w.transpose() * other_v).cwiseProduct(v.transpose() * other_w).cwiseAbs();
  std::vector<Eigen::Index> matches(other_v.cols());
  for (std::size_t i = 0; i < matches.size(); ++i) {
    Eigen::Index own = 0, other = 0;
    shares.maxCoeff(&own, &other);
    matches[other] = own;
    shares.row(own).setConstant(-1);
    shares.col(other).setConstant(-1);
  }
  return matches;
}

std::vector<NamedMode> order_tem_modes(const ReducedGuide& reduced, const Eigenmodes& all, bool by_pairs) {
  const MatrixXd& statics = reduced.statics();
  const MatrixXd duals = statics * (statics.transpose() * statics).inverse();
  const Eigen::VectorXd shares =
      (all.w.transpose() * statics).cwiseProduct(all.v.transpose() * duals).rowwise().sum().cwiseAbs();
  std::vector<Eigen::Index> left(shares.size());
  std::iota(left.begin(), left.end(), 0);
  std::ranges::stable_sort(left, {}, [&](Eigen::Index mode) { return -shares[mode]; });
  left.resize(statics.cols());
  std::vector<Subspace> subspaces;
  while (!left.empty()) subspaces.push_back(next_subspace(all, left));

  const CrossSection& section = reduced.guide().section;
  const auto is_like_the_first = [&](const dg::Material* each) {
    return each->is_isotropic() && *each == *section.materials.front();
  };
  const std::string plain = std::ranges::all_of(section.materials, is_like_the_first) ? "TEM" : "quasi-TEM";
  std::vector<NamedMode> modes;
  modes.reserve(statics.cols());
  for (Eigen::Index i = 0; i < statics.cols(); ++i) {
    const bool is_first = i % 2 == 0;
    Eigen::VectorXd probe = statics.col(i);
    if (by_pairs) probe += is_first ? -statics.col(i + 1).eval() : statics.col(i - 1).eval();
    Subspace& best = *std::ranges::max_element(subspaces, {}, [&](const Subspace& each) {
      return each.dimension() > 0 ? std::abs(probe.dot(each.projector * probe)) : -1;
    });
    modes.push_back(best.take(!by_pairs ? plain : is_first ? "differential" : "common", probe, reduced));
  }
  return modes;
}

std::vector<NamedMode> order_other_modes(const ReducedGuide& reduced, const Eigenmodes& all,
                                         const std::vector<Eigen::Index>& taken, int count,
                                         const std::optional<Point>& polarization) {
  std::vector<Eigen::Index> left(all.squares.size());
  std::iota(left.begin(), left.end(), 0);
  std::erase_if(left, [&](Eigen::Index mode) { return std::ranges::count(taken, mode) > 0; });
  std::ranges::stable_sort(left, {}, [&](Eigen::Index mode) { return all.squares[mode].real(); });
  const std::vector<MatrixXd> probes = polynomial_probes(reduced, polarization);
  std::vector<NamedMode> modes;
  while (std::ssize(modes) < count && !left.empty()) {
    for (auto& [name, subspace] : families_of(next_subspace(all, left), reduced)) {
      while (subspace.dimension() > 0) {
        const auto [group, probe] = probe_for(subspace, probes);
        if (polarization && taken.empty() && modes.empty() && (group > 0 || probe > 0)) {
          throw InputError(reduced.guide().section.origin, no_such_polarization);
        }
        modes.push_back(subspace.take(name, probes[group].col(probe), reduced));
      }
    }
  }
  return modes;
}

}  // namespace curlew::em
