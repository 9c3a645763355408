#include "em/modes/face_projection.hpp"

namespace curlew::em {
namespace {

using Eigen::MatrixXd;

/// Applies a matrix to each vector.
MatrixXd mapped(const Eigen::Matrix2d& matrix, const MatrixXd& vectors) {
  return (matrix * vectors.reshaped(2, Eigen::AutoSize)).reshaped(vectors.rows(), vectors.cols());
}

/// H is the current H × n turned by a right angle.
Eigen::Matrix2d quarter_turn() { return Eigen::Matrix2d{{0, -1}, {1, 0}}; }

/// `corners` of an ungraded cell only permute those of its face.
std::vector<element::FacePoint> in_cell(const Triangulation::Cell& cell,
                                        std::vector<element::FacePoint> points) {
  for (element::FacePoint& point : points) {
    const element::FacePoint on_face = point;
    for (int i = 0; i < 3; ++i) {
      point[i] = on_face[std::ranges::max_element(cell.corners[i]) - cell.corners[i].begin()];
    }
  }
  return points;
}

Eigen::VectorXd weights_of(const NedelecSpace::Values& values, const element::FaceQuadrature& rule) {
  return values.areas.cwiseProduct(Eigen::VectorXd::Map(rule.weights.data(), values.areas.size()));
}

Eigen::VectorXd twice(const Eigen::VectorXd& weights) {
  return weights.transpose().replicate<2, 1>().reshaped();
}

/// The projection of E or of H in a norm that counts the curl far above the field.
struct Projection {
  static constexpr double curl_weight = 1e3;

  Projection(const CrossSection& section, NedelecSpace::Field field, int order, Eigen::Index columns)
      : space(section, section.triangles, field, order + 1, order - 1),
        loads(MatrixXd::Zero(space.vector_count(), columns)),
        cross_loads(loads) {}

  /// `other` is the other field, turned so that their product is the power.
  void add(int face, const std::vector<element::FacePoint>& points, const Eigen::VectorXd& weights,
           const MatrixXd& field, const MatrixXd& curl, const MatrixXd& other) {
    const NedelecSpace::Values own = space.values(face, points);
    const MatrixXd tests = own.vectors.transpose() * twice(weights).asDiagonal();
    const MatrixXd load = tests * field + curl_weight * own.curls.transpose() * weights.asDiagonal() * curl,
                   cross = tests * other;
    for (Eigen::Index i = 0; i < load.rows(); ++i) {
      const int unknown = space.vectors_of(face)[i];
      if (unknown < 0) continue;
      loads.row(unknown) += load.row(i);
      cross_loads.row(unknown) += cross.row(i);
    }
  }

  void solve(int faces, const element::FaceQuadrature& rule) {
    SparseSum sum(space.vector_count());
    for (int face = 0; face < faces; ++face) {
      const NedelecSpace::Values own = space.values(face, rule.points);
      const Eigen::VectorXd weights = weights_of(own, rule);
      sum.add(space.vectors_of(face),
              own.vectors.transpose() * twice(weights).asDiagonal() * own.vectors +
                  curl_weight * own.curls.transpose() * weights.asDiagonal() * own.curls);
    }
    unknowns = Eigen::SimplicialLDLT<Sparse>(sum.matrix()).solve(loads);
  }

  MatrixXd at(int face, const std::vector<element::FacePoint>& points) const {
    return space.values(face, points).vectors * rows_of(space.vectors_of(face), unknowns);
  }

  /// A projection shrinks the static fields' voltages or currents. `powers` has those of the other field's
  /// projections, by row, with these.
  void restore_statics(const MatrixXd& statics, const MatrixXd& powers, const MatrixXd& true_powers) {
    const MatrixXd among_statics = statics.transpose() * powers * statics;
    unknowns += unknowns * statics * among_statics.inverse() * statics.transpose() * (true_powers - powers);
  }

  NedelecSpace space;
  MatrixXd loads, cross_loads, unknowns;
};

void add_loads(const ReducedGuide& reduced, Projection& electric, Projection& magnetic) {
  const GuideMatrices& guide = reduced.guide();
  const CrossSection& section = guide.section;
  // The current's divergence is ε times the axial field.
  const MatrixXd axial = Eigen::SimplicialLDLT<Sparse>(guide.media.front().second)
                             .solve(MatrixXd(guide.gradient.transpose() * (guide.mass * reduced.basis())));
  for (int cell = 0; const Triangulation::Cell& own : guide.triangles.cells) {
    const NedelecSpace::Values values = guide.space.values(cell, guide.quadrature.points);
    const Eigen::VectorXd weights = weights_of(values, guide.quadrature);
    const MatrixXd unknowns = rows_of(guide.space.vectors_of(cell), reduced.basis());
    const MatrixXd field = values.vectors * unknowns, current = mapped(guide.reluctivity(own.face), field);
    const double permittivity = dot(section.normal, section.permittivity(own.face) * section.normal);
    const MatrixXd divergence =
        -permittivity * values.scalars * rows_of(guide.space.scalars_of(cell++), axial);

    std::vector<element::FacePoint> points = guide.quadrature.points;
    for (element::FacePoint& point : points) point = own.on_face(point);
    points = in_cell(section.triangles.cells[own.face], points);
    electric.add(own.face, points, weights, field, values.curls * unknowns, current);
    magnetic.add(own.face, points, weights, mapped(quarter_turn(), current), divergence,
                 mapped(quarter_turn(), field));
  }
}

}  // namespace

ModalFields project_onto_faces(const ReducedGuide& reduced, const element::ReferenceElement& element) {
  const CrossSection& section = reduced.guide().section;
  const element::FaceQuadrature& rule = reduced.guide().quadrature;
  const auto faces = static_cast<int>(section.faces.size());
  const Eigen::Index columns = reduced.basis().cols();
  Projection electric(section, NedelecSpace::Field::electric, element.order(), columns);
  Projection magnetic(section, NedelecSpace::Field::magnetic, element.order(), columns);
  add_loads(reduced, electric, magnetic);
  electric.solve(faces, rule);
  magnetic.solve(faces, rule);

  if (reduced.statics().cols() > 0) {
    MatrixXd powers = MatrixXd::Zero(columns, columns);  // [E][H]
    for (int face = 0; face < faces; ++face) {
      const Eigen::VectorXd weights = twice(weights_of(electric.space.values(face, rule.points), rule));
      powers += mapped(quarter_turn(), electric.at(face, rule.points)).transpose() * weights.asDiagonal() *
                magnetic.at(face, rule.points);
    }
    const MatrixXd of_true_h = electric.unknowns.transpose() * electric.cross_loads;
    electric.restore_statics(reduced.statics(), powers.transpose(),
                             magnetic.unknowns.transpose() * magnetic.cross_loads);
    magnetic.restore_statics(reduced.statics(), powers, of_true_h);
  }

  const Eigen::Index per_face = std::int64_t{3} * element.face_node_count();
  ModalFields fields{MatrixXd(faces * per_face, columns), MatrixXd(faces * per_face, columns)};
  const auto& [x, y] = section.axes;
  const Eigen::Matrix<double, 3, 2> to_space =
      Eigen::Matrix<double, 3, 2>{{x.x, y.x}, {x.y, y.y}, {x.z, y.z}} / section.size;
  for (int face = 0; face < faces; ++face) {
    const std::vector<element::FacePoint> nodes =
        in_cell(section.triangles.cells[face], nodes_on(element, section.faces[face].face));
    fields.electric.middleRows(face * per_face, per_face) =
        (to_space * electric.at(face, nodes).reshaped(2, Eigen::AutoSize)).reshaped(per_face, columns);
    fields.current.middleRows(face * per_face, per_face) =
        (to_space * quarter_turn().transpose() * magnetic.at(face, nodes).reshaped(2, Eigen::AutoSize))
            .reshaped(per_face, columns);
  }
  return fields;
}

}  // namespace curlew::em
