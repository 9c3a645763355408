#include "em/ports/wave_port.hpp"

#include <fmt/format.h>

#include <Eigen/Dense>

#include "core/disjoint_sets.hpp"
#include "em/ports/port_faces.hpp"
#include "em/terminations/port_line.hpp"
#include "em/terminations/termination_fit.hpp"

namespace curlew::em {
namespace {

using Eigen::MatrixXcd;
using Eigen::MatrixXd;

Eigen::Matrix3d matrix_of(const Tensor& m) {
  return Eigen::Matrix3d{{m.x.x, m.x.y, m.x.z}, {m.y.x, m.y.y, m.y.z}, {m.z.x, m.z.y, m.z.z}};
}

FaceField field_of(const Eigen::VectorXd& values) {
  FaceField field(values.size() / 3);
  for (Eigen::Index i = 0; i < std::ssize(field); ++i) {
    field[i] = {values[3 * i], values[3 * i + 1], values[3 * i + 2]};
  }
  return field;
}

/// The port's sheet, which has each medium's own admittance. Fields are as ModalFields has them.
class MatchedSheet {
 public:
  MatchedSheet(const dg::Surface& surface, const dg::Discretisation& space)
      : per_face_(space.element.face_node_count()), mass_(per_face_, per_face_) {
    const Matrix mass = element::ReferenceFace(space.element).mass;
    mass_ = MatrixXd::Map(mass.values().data(), per_face_, per_face_);
    for (const dg::SurfaceFace& own : surface.own_faces()) {
      const dg::FaceShape shape{space.part.shape(space.part[own.face.element]), own.face.face};
      const double ohms = si::z0 * space.media.impedance(space.part[own.face.element]);
      resistance = std::max(resistance, ohms);
      areas_.push_back(shape.affine().area());
      for (const element::FacePoint& point : nodes_on(space.element, shape.face)) {
        const Barycentric at = element::on_face(shape.face, point);
        const auto pulled = [&](const Point& axis) { return PortFaces::on_affine(shape, point, axis); };
        nodes_.push_back({ohms, matrix_of(shape.element.deformation(at)).transpose(),
                          matrix_of({pulled({1, 0, 0}), pulled({0, 1, 0}), pulled({0, 0, 1})}).transpose()});
        positions.push_back(shape.element.position(at));
      }
    }
  }

  /// The E that would drive these currents through it, over R.
  MatrixXd as_fields(const MatrixXd& currents) const {
    return at_each_node(currents, [&](const Node& node) -> Eigen::Matrix3d {
      return node.ohms / resistance * Eigen::Matrix3d::Identity();
    });
  }
  /// R times the currents that these fields drive, on the affine faces. It goes node by node as the sheet
  /// does: on a curved face any other form would not cancel the sheet's current, and the rest would act as
  /// gain.
  MatrixXd conducted(const MatrixXd& fields) const {
    return at_each_node(
        fields, [&](const Node& node) -> Eigen::Matrix3d { return resistance / node.ohms * node.to_affine; });
  }
  /// The integrals of each one's current times each one's E.
  MatrixXd products(const MatrixXd& fields) const {
    MatrixXd moments = at_each_node(fields, [](const Node& node) { return node.to_stored; });
    for (Eigen::Index i = 0; i < moments.cols() * std::ssize(areas_); ++i) {
      auto own = MatrixXd::Map(moments.data() + 3 * per_face_ * i, 3, per_face_);
      own = areas_[i % areas_.size()] * own * mass_;
    }
    const MatrixXd all = conducted(fields).transpose() * moments;
    return (all + all.transpose()) / 2;
  }

  double resistance = 0;
  FaceField positions;

 private:
  struct Node {
    double ohms;
    Eigen::Matrix3d to_stored, to_affine;
  };

  MatrixXd at_each_node(MatrixXd fields, const std::function<Eigen::Matrix3d(const Node&)>& matrix_at) const {
    for (Eigen::Index row = 0; const Node& node : nodes_) {
      fields.middleRows<3>(row) = matrix_at(node) * fields.middleRows<3>(row);
      row += 3;
    }
    return fields;
  }

  Eigen::Index per_face_;
  MatrixXd mass_;
  std::vector<double> areas_;
  std::vector<Node> nodes_;
};

void map_shapes(std::vector<ModeTable>& modes, const MatrixXd& for_e, const MatrixXd& for_h) {
  for (ModeTable& mode : modes) {
    for (ModeSample& sample : mode.samples) {
      const Eigen::VectorXcd e = for_e * vector_of(sample.e), h = for_h * vector_of(sample.h);
      sample.e.assign(e.begin(), e.end());
      sample.h.assign(h.begin(), h.end());
    }
  }
}

/// Frees each mode that is only matched from all before it, so that what the mesh has spoilt of it cannot
/// spoil them. Leaves out those that the mesh cannot hold.
void separate_matched_modes(std::vector<ModeTable>& modes, int measured) {
  const bool takes_conjugates = std::ranges::any_of(modes, &ModeTable::is_diffracted);
  const auto product = [&](const Eigen::VectorXcd& test, const Eigen::VectorXcd& field) {
    return takes_conjugates ? test.dot(field) : test.conjugate().dot(field);
  };
  for (auto mode = modes.begin() + measured; mode != modes.end();) {
    bool is_held = true;
    for (std::size_t node = 0; ModeSample & sample : mode->samples) {
      Eigen::Map<Eigen::VectorXcd> e(sample.e.data(), std::ssize(sample.e)), h(sample.h.data(), e.size());
      for (const ModeTable& earlier : std::span(modes.begin(), mode)) {
        const Eigen::VectorXcd other_e = vector_of(earlier.samples[node].e),
                               other_h = vector_of(earlier.samples[node].h);
        e -= product(other_h, e) / product(other_h, other_e) * other_e;
        h -= product(other_e, h) / product(other_e, other_h) * other_h;
      }
      is_held = is_held && std::abs(product(h, e) - 1.0) < 0.3;
      ++node;
    }
    mode = is_held ? mode + 1 : modes.erase(mode);
  }
}

/// The parts of a mode's e and h over the band, each as large as its errors matter.
MatrixXd snapshots_of(const ModeTable& mode, const Band& band, bool is_listed) {
  constexpr int count = 16;
  MatrixXd all(mode.samples.front().e.size(), 4 * (count + 1));
  for (Eigen::Index i = 0; i <= count; ++i) {
    const double hertz = std::lerp(std::max(band.low, mode.hertz.front()), band.high,
                                   std::pow(static_cast<double>(i) / count, 1.5));
    const ModeSample sample = mode.at(hertz);
    const double weight = (is_listed ? 1 : 0.3) * (hertz > mode.cutoff ? 1 : 0.1);
    const Eigen::VectorXcd e = weight * vector_of(sample.e).normalized(),
                           h = weight * vector_of(sample.h).normalized();
    all.middleCols<4>(4 * i) << e.real(), e.imag(), h.real(), h.imag();
  }
  return all;
}

/// The fewest orthonormal columns that hold the snapshots.
MatrixXd span_of(MatrixXd rest) {
  const MatrixXd axes =
      Eigen::SelfAdjointEigenSolver<MatrixXd>(rest * rest.transpose()).eigenvectors().rowwise().reverse();
  // A mode's amplitude is off by the square of this.
  constexpr double left_out = 1.5e-3;
  Eigen::Index count = 0;
  for (; rest.colwise().norm().maxCoeff() > left_out; ++count) {
    rest -= axes.col(count) * (axes.col(count).transpose() * rest);
  }
  return axes.leftCols(count);
}

/// Modes share their signals if one has a part in the other's span.
std::vector<ModeGroup> groups_of(const std::vector<MatrixXd>& snapshots) {
  const auto count = static_cast<int>(snapshots.size());
  DisjointSets joined(count);
  for (int a = 0; a < count; ++a) {
    const MatrixXd span = span_of(snapshots[a]);
    for (int b = 0; b < count; ++b) {
      if (constexpr double faint = 1e-3;
          (span.transpose() * snapshots[b]).colwise().norm().maxCoeff() > faint) {
        joined.join(a, b);
      }
    }
  }
  const DisjointSets::Numbering numbering = joined.numbered();
  std::vector<ModeGroup> groups(numbering.count);
  for (int mode = 0; mode < count; ++mode) groups[numbering.set_of[mode]].modes.push_back(mode);
  return groups;
}

/// Adds orthonormal columns to the basis, until it holds the group's modes.
void extend(MatrixXd& basis, ModeGroup& group, const std::vector<MatrixXd>& snapshots) {
  const Eigen::Index each = snapshots.front().cols();
  MatrixXd all(basis.rows(), each * std::ssize(group.modes));
  for (Eigen::Index i = 0; const int mode : group.modes) all.middleCols(each * i++, each) = snapshots[mode];
  const MatrixXd added = span_of(all - basis * (basis.transpose() * all));
  group.first_signal = static_cast<int>(basis.cols());
  group.signal_count = static_cast<int>(added.cols());
  basis.conservativeResize(Eigen::NoChange, basis.cols() + added.cols());
  basis.rightCols(added.cols()) = added;
}

/// Restores  ∫ e · h = 1  for each mode, and 0 between modes, which the mesh has spoilt a little.
void make_orthonormal(std::vector<ModeTable>& modes, const Origin& origin) {
  const auto count = std::ssize(modes), signals = std::ssize(modes.front().samples.front().e);
  const bool takes_conjugates = std::ranges::any_of(modes, &ModeTable::is_diffracted);
  MatrixXcd e(signals, count), h(signals, count);
  for (std::size_t node = 0; node < modes.front().hertz.size(); ++node) {
    for (Eigen::Index i = 0; i < count; ++i) {
      e.col(i) = vector_of(modes[i].samples[node].e);
      h.col(i) = vector_of(modes[i].samples[node].h);
    }
    for (int step = 0; step < 4; ++step) {
      const MatrixXcd excess = (takes_conjugates ? MatrixXcd(h.adjoint()) : MatrixXcd(h.transpose())) * e -
                               MatrixXcd::Identity(count, count);
      Eigen::Index worst = 0;
      if (excess.cwiseAbs().rowwise().sum().maxCoeff(&worst) > 0.7) {
        if (node + 1 < modes.front().hertz.size()) {
          break;  // the patterns need not hold an evanescent mode well
        }
        throw InputError(origin, fmt::format("the mesh of this port is too coarse for its mode {}. Refine "
                                             "it, raise the order, or lower the band.",
                                             worst + 1));
      }
      e -= e * excess / 2;
      h -= h * (takes_conjugates ? MatrixXcd(excess.adjoint()) : MatrixXcd(excess.transpose())) / 2;
    }
    for (Eigen::Index i = 0; i < count; ++i) {
      std::ranges::copy(e.col(i), modes[i].samples[node].e.begin());
      std::ranges::copy(h.col(i), modes[i].samples[node].h.begin());
    }
  }
}

/// Makes a drive launch its nominal wave in the middle of where its mode travels.
void scale_drives(PortModel& model, const Band& band) {
  const auto unscaled = std::make_shared<const PortModel>(model);
  for (int mode = 0; mode < model.listed; ++mode) {
    const double cutoff = model.modes[mode].cutoff;
    const double hertz = cutoff < band.high ? (std::max(cutoff, band.low) + band.high) / 2 : band.centre();
    const double gain = 1 / std::abs(PortLine(unscaled, mode).launched(hertz));
    const int input = model.termination.signal_count() + mode;
    for (std::vector<double>& gains : model.termination.direct) gains[input] *= gain;
    for (Termination::Pole& pole : model.termination.poles) pole.gains[input] *= gain;
  }
}

}  // namespace

PortModel wave_port_model(ModalFields fields, int listed, const Band& band, const dg::Surface& surface,
                          const dg::Discretisation& space) {
  const MatchedSheet sheet(surface, space);
  PortModel model{.resistance = sheet.resistance,
                  .listed = listed,
                  .next_cutoff = fields.next_cutoff,
                  .has_pairs = fields.has_pairs,
                  .positions = sheet.positions,
                  .shown_hertz = band.high};
  const Point inward = -space.part.triangle(surface.own_faces().front().face).normal();
  for (const ModeTable& mode : std::span(fields.modes).first(listed)) {
    const ModeSample sample = mode.at(band.high);
    const double volts = std::sqrt(2 * std::abs(mode.impedance(band.high)));
    auto& [e, h] = model.fields.emplace_back(
        std::array{field_of(volts * fields.electric * vector_of(sample.e).real()),
                   field_of(2 / volts * fields.current * vector_of(sample.h).real())});
    for (Vec3<double>& value : h) value = cross(inward, value);
  }

  // First in orthonormal coordinates of all the fields, and then in the few that matter.
  MatrixXd all(fields.electric.rows(), fields.electric.cols() + fields.current.cols());
  all << fields.electric, sheet.as_fields(fields.current);
  const Eigen::SelfAdjointEigenSolver<MatrixXd> gram(sheet.products(all));
  const Eigen::Index rank = (gram.eigenvalues().array() > 1e-12 * gram.eigenvalues().maxCoeff()).count();
  const Eigen::VectorXd sizes = gram.eigenvalues().tail(rank).cwiseSqrt();
  const MatrixXd coordinates = sizes.asDiagonal() * gram.eigenvectors().rightCols(rank).transpose();
  model.modes = std::move(fields.modes);
  map_shapes(model.modes, coordinates.leftCols(fields.electric.cols()),
             coordinates.rightCols(fields.current.cols()));
  separate_matched_modes(model.modes, fields.measured);

  std::vector<MatrixXd> snapshots;
  snapshots.reserve(model.modes.size());
  for (const ModeTable& mode : model.modes) {
    snapshots.push_back(snapshots_of(mode, band, std::ssize(snapshots) < listed));
  }
  std::vector<ModeGroup> groups = groups_of(snapshots);
  MatrixXd basis(rank, 0);
  for (ModeGroup& group : groups) extend(basis, group, snapshots);
  map_shapes(model.modes, basis.transpose(), basis.transpose());
  make_orthonormal(model.modes, surface.origin());
  const MatrixXd patterns = sheet.conducted(
      all * (gram.eigenvectors().rightCols(rank) * sizes.cwiseInverse().asDiagonal() * basis));
  for (const auto& pattern : patterns.colwise()) model.patterns.push_back(field_of(pattern));

  model.termination.direct.assign(basis.cols(), std::vector<double>(basis.cols() + listed));
  for (const ModeGroup& group : groups) fit_termination(group, band, model);
  model.modes.resize(fields.measured);
  scale_drives(model, band);
  return model;
}

}  // namespace curlew::em
