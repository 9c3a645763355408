#include "em/statics/laplacian.hpp"

#include "element/lattice.hpp"

namespace curlew::em {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;

/// The rows are the gradients of r, s and t.
Tensor gradients_in(const mesh::PartElement& element) {
  const Edges<double> edges = edges_of(element.corners);
  return inverse(transposed(Tensor{edges.r, edges.s, edges.t}));
}

/// A Bernstein product, or its derivative by one barycentric coordinate.
double product_at(const Barycentric& at, const element::MultiIndex& powers, int by = -1) {
  double product = by < 0 ? 1 : powers[by];
  for (int corner = 0; corner < 4; ++corner) {
    for (int i = corner == by ? 1 : 0; i < powers[corner]; ++i) product *= at[corner];
  }
  return product;
}

Point point_in(const auto& column, Index point) {
  return {column[3 * point], column[3 * point + 1], column[3 * point + 2]};
}

}  // namespace

Laplacian::Laplacian(const dg::Discretisation& space, const ContinuousSpace& dofs, const Point& beta)
    : space_(space),
      dofs_(dofs),
      beta_(beta),
      points_(static_cast<int>(space.element.quadrature().points.size())) {
  const int order = space.scheme.order + 1, nodes = dofs.node_count();
  const std::vector<Barycentric>& points = space.element.quadrature().points;
  coefficients_ =
      MatrixXd::Map(element::bernstein_from(order, dofs.nodes()).values().data(), nodes, nodes).transpose();
  MatrixXd slopes(3 * points_, nodes);
  for (Index term = 0; const element::MultiIndex& powers : element::multi_indices(4, order)) {
    for (int row = 0; row < 3 * points_; ++row) {
      slopes(row, term) =
          product_at(points[row / 3], powers, row % 3 + 1) - product_at(points[row / 3], powers, 0);
    }
    ++term;
  }
  slopes_ = slopes * coefficients_;

  for (const mesh::PartElement& element : space.part.elements) {
    starts_.push_back(starts_.back() + (element.curved_shape >= 0 ? points_ : 1));
  }
  tensors_.resize(starts_.back());
#pragma omp parallel for schedule(dynamic, 256)
  for (int index = 0; index < space.part.size(); ++index) {
    const mesh::PartElement& element = space.part.elements[index];
    const Tensor gradients = gradients_in(element);
    for (std::int64_t i = starts_[index]; i < starts_[index + 1]; ++i) {
      tensors_[i] = si::eps0 * volume_of(element.corners) *
                    (gradients * medium_at(element, points[i - starts_[index]]) * transposed(gradients));
    }
  }
}

Tensor Laplacian::medium_at(const mesh::PartElement& element, const Barycentric& point) const {
  // Beyond this γ the field of a bunch hardly changes, and the solve would take ever longer.
  constexpr double highest_gamma = 100;
  Tensor contraction = Tensor::identity();
  if (const double square = dot(beta_, beta_); square > 0) {
    const Point shrink =
        (1 - std::max(std::sqrt(std::max(1 - square, 0.0)), 1 / highest_gamma)) / square * beta_;
    contraction = {contraction.x - beta_.x * shrink, contraction.y - beta_.y * shrink,
                   contraction.z - beta_.z * shrink};
  }
  return inverse(dg::PiolaMap{space_.part.shape(element).deformation(point)}.weight(
      inverse(contraction * space_.media.permittivity(element) * contraction)));
}

Laplacian::Values Laplacian::operator()(const Values& volts) const {
  constexpr int chunk = 32;
  const Index nodes = dofs_.node_count();
  Values by_element(nodes * space_.part.size());
#pragma omp parallel for if (dofs_.size() > ContinuousSpace::least_for_threads)
  for (int first = 0; first < space_.part.size(); first += chunk) {
    const int count = std::min(chunk, space_.part.size() - first);
    auto own = MatrixXd::Map(&by_element[first * nodes], nodes, count);
    for (int i = 0; i < count; ++i) {
      std::ranges::transform(dofs_.dofs_of(first + i), own.col(i).begin(),
                             [&](int dof) { return volts[dof]; });
    }
    MatrixXd fluxes = slopes_ * own;
    for (int i = 0; i < count; ++i) {
      for (int point = 0; point < points_; ++point) {
        const Point flux = weight(first + i, point) * point_in(fluxes.col(i), point);
        for (int axis = 0; axis < 3; ++axis) fluxes(3 * point + axis, i) = flux[axis];
      }
    }
    own.noalias() = slopes_.transpose() * fluxes;
  }
  return dofs_.assemble(by_element);
}

Laplacian::Values Laplacian::diagonal() const {
  const Index nodes = dofs_.node_count();
  Values by_element(nodes * space_.part.size());
#pragma omp parallel for
  for (int element = 0; element < space_.part.size(); ++element) {
    for (int point = 0; point < points_; ++point) {
      const Tensor own = weight(element, point);
      for (Index node = 0; node < nodes; ++node) {
        const Point slope = point_in(slopes_.col(node), point);
        by_element[element * nodes + node] += dot(slope, own * slope);
      }
    }
  }
  return dofs_.assemble(by_element);
}

Laplacian::Values Laplacian::load_of(std::span<const PointCharge> charges) const {
  const std::vector<element::MultiIndex> terms = element::multi_indices(4, space_.scheme.order + 1);
  MatrixXd moments = MatrixXd::Zero(dofs_.node_count(), space_.part.size());
  for (const auto& [element, place, coulombs] : charges) {
    for (Index term = 0; term < moments.rows(); ++term) {
      moments(term, element) += coulombs * product_at(place, terms[term]);
    }
  }
  moments = coefficients_.transpose() * moments;
  return dofs_.assemble({moments.data(), moments.data() + moments.size()});
}

Laplacian::Values Laplacian::load_held_by(const Poisson::Fields& fields) const {
  const element::Quadrature& rule = space_.element.quadrature();
  MatrixXd fluxes = MatrixXd::Zero(slopes_.rows(), space_.part.size());
#pragma omp parallel for schedule(dynamic, 256)
  for (Index index = 0; index < std::ssize(fields); ++index) {
    const mesh::PartElement& element = space_.part.elements[index];
    const std::vector<EH<double>> values = space_.element.to_quadrature() * fields[index];
    for (int point = 0; point < points_; ++point) {
      const dg::PiolaMap map{space_.part.shape(element).deformation(rule.points[point])};
      const Point d = inverse(map.weight(inverse(space_.media.permittivity(element)))) * values[point].E;
      const Point flux =
          -si::eps0 * volume_of(element.corners) * rule.weights[point] * (gradients_in(element) * d);
      for (int axis = 0; axis < 3; ++axis) fluxes(3 * point + axis, index) = flux[axis];
    }
  }
  const MatrixXd loads = slopes_.transpose() * fluxes;
  return dofs_.assemble({loads.data(), loads.data() + loads.size()});
}

Laplacian::Values Laplacian::uniform_load() const {
  const element::Quadrature& rule = space_.element.quadrature();
  std::vector<PointCharge> charges;
  for (int index = 0; const mesh::PartElement& element : space_.part.elements) {
    for (int i = 0; i < points_; ++i) {
      charges.push_back({index, rule.points[i],
                         rule.weights[i] * volume_of(element.corners) *
                             determinant(space_.part.shape(element).deformation(rule.points[i]))});
    }
    ++index;
  }
  return load_of(charges);
}

Eigen::Matrix4d Laplacian::linear_matrix(int element) const {
  constexpr std::array<Point, 4> slopes{{{-1, -1, -1}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  Tensor sum{};
  for (int point = 0; point < points_; ++point) {
    const Tensor own = weight(element, point);
    sum = {sum.x + own.x, sum.y + own.y, sum.z + own.z};
  }
  return Eigen::Matrix4d::NullaryExpr([&](Index i, Index j) { return dot(slopes[i], sum * slopes[j]); });
}

std::vector<dg::ElementFields> Laplacian::fields_of(const Values& volts) const {
  std::vector<dg::ElementFields> fields(space_.part.size());
#pragma omp parallel for schedule(dynamic, 256)
  for (int index = 0; index < space_.part.size(); ++index) {
    const mesh::PartElement& element = space_.part.elements[index];
    Eigen::VectorXd own(dofs_.node_count());
    std::ranges::transform(dofs_.dofs_of(index), own.begin(), [&](int dof) { return volts[dof]; });
    const Eigen::VectorXd slopes = slopes_ * own;
    const Tensor to_space = transposed(gradients_in(element));
    std::vector<EH<double>> values;
    for (int i = 0; const Barycentric& point : space_.element.quadrature().points) {
      const Point e = -(to_space * point_in(slopes, i++));
      if (values.emplace_back(EH<double>{e, {}}); beta_ == Point{}) continue;
      const dg::PiolaMap map{space_.part.shape(element).deformation(point)};
      const Point d = medium_at(element, point) * e;
      values.back() = {
          map.weight(inverse(space_.media.permittivity(element))) * d,
          map.to_stored() * cross(beta_, 1 / (si::z0 * determinant(map.gradient)) * (map.gradient * d))};
    }
    fields[index] = space_.element.from_quadrature() * values;
  }
  return fields;
}

}  // namespace curlew::em
