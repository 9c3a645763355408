// On each face the current is the curl of a stream function ψ. The unknowns are the potentials λ on the
// edges. Each face has  K ψ = -C λ,  where K is its stiffness matrix, and C λ integrates λ against the
// outflows. Continuity of the current between faces gives a definite system for λ.
#include "em/potentials/surface_flow.hpp"

#include <Eigen/Sparse>
#include <map>

#include "em/potentials/surface_basis.hpp"

namespace curlew::em {
namespace {

/// The Legendre polynomials from degree 0 up, for a position from 0 to 1.
Eigen::VectorXd legendre_at(int order, double position) {
  Eigen::VectorXd values(order + 1);
  for (int degree = 0; degree <= order; ++degree) values[degree] = std::legendre(degree, 2 * position - 1);
  return values;
}

/// C, with a row for each node of ψ, and a column for each Legendre polynomial on each edge in turn.
Eigen::MatrixXd outflow_moments(int order) {
  constexpr std::array<std::array<double, 2>, 3> tangents{{{1, 0}, {-1, 1}, {0, -1}}};
  const int count = order + 1;
  Eigen::MatrixXd moments =
      Eigen::MatrixXd::Zero(element::nodes_per_face(order + 1), Eigen::Index{3} * count);
  const element::LineQuadrature rule(order);
  for (int edge = 0; edge < 3; ++edge) {
    for (int i = 0; i < count; ++i) {
      const double position = rule.points[i];
      element::FacePoint point{};
      point[edge] = 1 - position;
      point[(edge + 1) % 3] = position;
      const Eigen::VectorXd outflows =
          SurfaceBasis(order + 1, point).slopes * Eigen::Vector2d(tangents[edge][0], tangents[edge][1]);
      moments.middleCols(Eigen::Index{edge} * count, count) +=
          rule.weights[i] * outflows * legendre_at(order, position).transpose();
    }
  }
  return moments;
}

/// Numbers the potentials on the edges. Those of the terminals are known.
class EdgePotentials {
 public:
  /// One face's potentials, in the order of the columns of C.
  struct OfFace {
    std::vector<int> unknowns;  ///< -1 where it is known
    Eigen::VectorXd signs;      ///< odd polynomials change sign with the edge's direction
    Eigen::VectorXd known;
  };

  EdgePotentials(int order, const std::vector<mesh::EdgeKey>& from, const std::vector<mesh::EdgeKey>& to,
                 const std::set<mesh::EdgeKey>& cuts)
      : per_edge_(order + 1), cuts_(cuts) {
    for (const mesh::EdgeKey& edge : from) volts_[edge] = 1;
    for (const mesh::EdgeKey& edge : to) volts_[edge] = 0;
  }

  int count() const { return count_; }

  OfFace add(const dg::FaceShape& face) {
    const int size = 3 * per_edge_;
    OfFace own{std::vector<int>(size, -1), Eigen::VectorXd::Ones(size), Eigen::VectorXd::Zero(size)};
    for (int i = 0; i < 3; ++i) {
      const mesh::EdgeKey edge = face.edge(i);
      const int column = i * per_edge_;
      if (volts_.contains(edge)) {
        own.known[column] = volts_.at(edge);
        continue;
      }
      const int first = cuts_.contains(edge) ? count_ : firsts_.try_emplace(edge, count_).first->second;
      if (first == count_) count_ += per_edge_;
      for (int degree = 0; degree < per_edge_; ++degree) {
        own.unknowns[column + degree] = first + degree;
        if (degree % 2 == 1 && face.corner(i) != edge.end(0)) own.signs[column + degree] = -1;
      }
    }
    return own;
  }

 private:
  int per_edge_;
  const std::set<mesh::EdgeKey>& cuts_;
  std::map<mesh::EdgeKey, double> volts_;
  std::map<mesh::EdgeKey, int> firsts_;
  int count_ = 0;
};

struct FaceSystem {
  EdgePotentials::OfFace potentials;
  Eigen::MatrixXd to_stream;    ///< from λ to ψ
  Eigen::MatrixXd conductance;  ///< from λ to the moments of the current that enters
};

Eigen::VectorXd solve_potentials(const std::vector<FaceSystem>& faces, int count) {
  std::vector<Eigen::Triplet<double>> terms;
  Eigen::VectorXd loads = Eigen::VectorXd::Zero(count);
  for (const FaceSystem& face : faces) {
    const std::vector<int>& unknowns = face.potentials.unknowns;
    for (int row = 0; row < std::ssize(unknowns); ++row) {
      if (unknowns[row] < 0) continue;
      loads[unknowns[row]] -= face.conductance.row(row).dot(face.potentials.known);
      for (int column = 0; column < std::ssize(unknowns); ++column) {
        if (unknowns[column] < 0) continue;
        terms.emplace_back(unknowns[row], unknowns[column], face.conductance(row, column));
      }
    }
  }
  Eigen::SparseMatrix<double> matrix(count, count);
  matrix.setFromTriplets(terms.begin(), terms.end());
  // The shift holds at 0 V any piece that touches neither terminal.
  Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> solver;
  solver.setShift(0, 1 + 1e-13).compute(matrix);
  return solver.solve(loads);
}

}  // namespace

SurfaceFlow::SurfaceFlow(std::vector<dg::FaceShape> faces, int order, const std::vector<mesh::EdgeKey>& from,
                         const std::vector<mesh::EdgeKey>& to, const std::set<mesh::EdgeKey>& cuts)
    : faces_(std::move(faces)), order_(order) {
  const Eigen::MatrixXd moments = outflow_moments(order);
  const FaceIntegrator integrate(order + 1);
  EdgePotentials numbering(order, from, to, cuts);
  std::vector<FaceSystem> systems;
  for (const dg::FaceShape& face : faces_) {
    FaceSystem& own = systems.emplace_back(FaceSystem{numbering.add(face)});
    const Eigen::MatrixXd outflows = moments * own.potentials.signs.asDiagonal();
    Eigen::MatrixXd stiffness = integrate(face).stiffness;
    stiffness(0, 0) *= 2;  // fixes the constant in ψ, which carries no current
    own.to_stream = -stiffness.llt().solve(outflows);
    own.conductance = -outflows.transpose() * own.to_stream;
  }

  const Eigen::VectorXd solved = solve_potentials(systems, numbering.count());
  double amperes = 0;  // at 1 V
  for (const FaceSystem& own : systems) {
    Eigen::VectorXd potentials = own.potentials.known;
    for (Eigen::Index i = 0; i < potentials.size(); ++i) {
      if (own.potentials.unknowns[i] >= 0) potentials[i] = solved[own.potentials.unknowns[i]];
    }
    amperes += own.potentials.known.dot(own.conductance * potentials);
    const Eigen::VectorXd stream = own.to_stream * potentials;
    stream_functions_.emplace_back(stream.begin(), stream.end());
  }
  for (std::vector<double>& stream : stream_functions_) {
    for (double& value : stream) value /= amperes;
  }
}

Vec3<double> SurfaceFlow::density(int face, const element::FacePoint& point) const {
  const std::vector<double>& stream = stream_functions_[face];
  const Eigen::Vector2d slopes = SurfaceBasis(order_ + 1, point).slopes.transpose() *
                                 Eigen::Map<const Eigen::VectorXd>(stream.data(), std::ssize(stream));
  const auto [a, b] = faces_[face].edges_at(point);
  return 1 / norm(cross(a, b)) * (slopes[1] * a - slopes[0] * b);
}

}  // namespace curlew::em
