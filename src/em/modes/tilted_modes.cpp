#include "em/modes/tilted_modes.hpp"

#include "dg/space/face_shape.hpp"

namespace curlew::em {

namespace {

Point centre_of(const dg::Surface& surface) {
  return 0.5 * (surface.sheet().bounds().min + surface.sheet().bounds().max);
}

}  // namespace

double delay_at(const dg::Surface& surface, const dg::Discretisation& space) {
  return dot(space.scheme.tilt, centre_of(surface)) / si::c0;
}

void tilt_modes(ModalFields& fields, const dg::Surface& surface, const dg::Discretisation& space) {
  const Point centre = centre_of(surface);
  const double highest = fields.modes.front().hertz.back();
  Eigen::VectorXd angles(fields.electric.rows());  // at the highest frequency
  for (Eigen::Index row = 0; const dg::SurfaceFace& own : surface.own_faces()) {
    const element::Shape shape = space.part.shape(space.part[own.face.element]);
    for (const element::FacePoint& point : nodes_on(space.element, own.face.face)) {
      const Point at = shape.position(element::on_face(own.face.face, point));
      angles.segment<3>(3 * row++).setConstant(two_pi * highest / si::c0 *
                                               dot(space.scheme.tilt, at - centre));
    }
  }

  // The phase factor is a Taylor series, each of whose terms has its own copy of the fields.
  const Eigen::Index columns = fields.electric.cols();
  Eigen::Index terms = 1;
  const double widest = angles.cwiseAbs().maxCoeff();
  for (; std::pow(widest, terms) / std::tgamma(terms + 1) > 1e-4; ++terms) {
    for (Eigen::MatrixXd* all : {&fields.electric, &fields.current}) {
      all->conservativeResize(Eigen::NoChange, (terms + 1) * columns);
      all->rightCols(columns) = (angles / static_cast<double>(terms)).asDiagonal() *
                                all->middleCols((terms - 1) * columns, columns);
    }
  }
  for (ModeTable& mode : fields.modes) {
    mode.is_diffracted = terms > 1;
    for (auto hertz = mode.hertz.begin(); ModeSample & sample : mode.samples) {
      const Complex factor(0, *hertz++ / highest);
      for (Eigen::Index i = 0; i < (terms - 1) * columns; ++i) {
        sample.e.push_back(factor * sample.e[i]);
        sample.h.push_back(factor * sample.h[i]);
      }
    }
  }
}

}  // namespace curlew::em
