#include "em/potentials/surface_laplacian.hpp"

#include <Spectra/SymGEigsShiftSolver.h>

#include <Eigen/Dense>
#include <Eigen/Sparse>

#include "core/disjoint_sets.hpp"
#include "core/error.hpp"
#include "element/lattice.hpp"
#include "em/potentials/surface_basis.hpp"

namespace curlew::em {
namespace {

using Sparse = Eigen::SparseMatrix<double>;

/// Spectra's operator (K - σM)⁻¹, with the modes that are already known projected out.
struct DeflatedInverse {
  using Scalar = double;

  const Sparse &stiffness, &mass;
  Eigen::MatrixXd known{mass.rows(), 0};  // M-orthonormal columns
  Eigen::SimplicialLDLT<Sparse>
      factors{};  // NOLINT(readability-redundant-member-init): its constructor is explicit

  Eigen::Index rows() const { return mass.rows(); }
  void set_shift(double shift) {
    if (known.cols() == 0) factors.compute(stiffness - shift * mass);
  }
  void perform_op(const double* in, double* out) const {
    const Eigen::VectorXd solution = factors.solve(Eigen::VectorXd::Map(in, rows()));
    Eigen::VectorXd::Map(out, rows()) = solution - known * (known.transpose() * (mass * solution));
  }
};

}  // namespace

struct SurfaceLaplacian::System {
  std::vector<dg::FaceShape> faces;
  int order;
  int nodes = element::nodes_per_face(order);
  /// The nodes of each face on that edge, from the key's first end.
  std::multimap<mesh::EdgeKey, std::vector<int>> edge_nodes;
  DisjointSets::Numbering unknowns{};  // of each node of each face
  Sparse stiffness, mass;
  double area = 0;

  void list_edge_nodes() {
    const std::vector<element::MultiIndex>& indices = element::Lattice::of_order(order).indices();
    for (int face = 0; face < std::ssize(faces); ++face) {
      for (int opposite = 0; opposite < 3; ++opposite) {
        const int a = (opposite + 1) % 3, b = (opposite + 2) % 3;
        const mesh::EdgeKey edge(faces[face].corner(a), faces[face].corner(b));
        const int far_end = faces[face].corner(a) == edge.end(0) ? b : a;
        std::vector<int> along(order + 1);
        for (int node = 0; node < nodes; ++node) {
          if (indices[node][opposite] == 0) along[indices[node][far_end]] = face * nodes + node;
        }
        edge_nodes.emplace(edge, std::move(along));
      }
    }
  }

  void number_unknowns(const std::set<mesh::EdgeKey>& cuts) {
    DisjointSets same(static_cast<int>(faces.size()) * nodes);
    for (const auto& [edge, along] : edge_nodes) {
      const std::vector<int>& first = edge_nodes.lower_bound(edge)->second;
      for (int i = 0; i <= order && !cuts.contains(edge); ++i) same.join(first[i], along[i]);
    }
    unknowns = same.numbered();
  }

  void assemble() {
    const FaceIntegrator integrate(order);
    std::vector<Eigen::Triplet<double>> stiffness_terms;
    std::vector<Eigen::Triplet<double>> mass_terms;
    for (int face = 0; face < std::ssize(faces); ++face) {
      const auto [own_stiffness, own_mass] = integrate(faces[face]);
      area += own_mass.sum();
      for (int entry = 0; entry < nodes * nodes; ++entry) {
        const int row = unknown(face, entry % nodes), column = unknown(face, entry / nodes);
        stiffness_terms.emplace_back(row, column, own_stiffness(entry));
        mass_terms.emplace_back(row, column, own_mass(entry));
      }
    }
    stiffness = mass = Sparse(unknowns.count, unknowns.count);
    stiffness.setFromTriplets(stiffness_terms.begin(), stiffness_terms.end());
    mass.setFromTriplets(mass_terms.begin(), mass_terms.end());
  }

  int unknown(int face, int node) const { return unknowns.set_of[face * nodes + node]; }

  /// Sets the fixed unknowns in `known`, and returns the matrix that spreads the free ones over all.
  Sparse fix(const std::map<mesh::EdgeKey, double>& values, Eigen::VectorXd& known) const {
    known.setZero(unknowns.count);
    std::vector<bool> is_fixed(unknowns.count);
    for (const auto& [edge, along] : edge_nodes) {
      if (!values.contains(edge)) continue;
      for (const int node : along) {
        is_fixed[unknowns.set_of[node]] = true;
        known[unknowns.set_of[node]] = values.at(edge);
      }
    }
    std::vector<Eigen::Triplet<double>> ones;
    for (int i = 0; i < unknowns.count; ++i) {
      if (!is_fixed[i]) ones.emplace_back(i, static_cast<int>(ones.size()), 1.0);
    }
    Sparse spread(unknowns.count, std::ssize(ones));
    spread.setFromTriplets(ones.begin(), ones.end());
    return spread;
  }
};

SurfaceLaplacian::SurfaceLaplacian(std::vector<dg::FaceShape> faces, int order,
                                   const std::set<mesh::EdgeKey>& cuts) {
  auto system = std::make_unique<System>(System{std::move(faces), order});
  system->list_edge_nodes();
  system->number_unknowns(cuts);
  system->assemble();
  system_ = std::move(system);
}

SurfaceLaplacian::Function SurfaceLaplacian::potential(const std::map<mesh::EdgeKey, double>& values) const {
  Eigen::VectorXd all;
  const Sparse spread = system_->fix(values, all);
  const Eigen::SimplicialLDLT<Sparse> solver(Sparse(spread.transpose() * system_->stiffness * spread));
  const Eigen::VectorXd free = solver.solve(Eigen::VectorXd(spread.transpose() * (system_->stiffness * all)));
  all -= spread * free;
  return {all.begin(), all.end()};
}

SurfaceLaplacian::Function SurfaceLaplacian::solution(double kappa, const std::set<mesh::EdgeKey>& fixed,
                                                      const std::function<double(const Point&)>& on_edges,
                                                      const std::vector<Load>& loads) const {
  const System& own = *system_;
  std::map<mesh::EdgeKey, double> zeros;
  for (const mesh::EdgeKey& edge : fixed) zeros[edge] = 0;
  Eigen::VectorXd all;
  const Sparse spread = own.fix(zeros, all);
  const std::vector<Barycentric>& lattice = element::Lattice::of_order(own.order).points();
  for (const auto& [edge, along] : own.edge_nodes) {
    if (!fixed.contains(edge)) continue;
    for (const int node : along) {
      const dg::FaceShape& face = own.faces[node / own.nodes];
      const Barycentric& at = lattice[node % own.nodes];
      all[own.unknowns.set_of[node]] =
          on_edges(face.element.position(element::on_face(face.face, {at[0], at[1], at[2]})));
    }
  }
  const Sparse matrix = own.stiffness + kappa * kappa * own.mass;
  Eigen::VectorXd sources = -(matrix * all);
  for (const Load& load : loads) {
    const SurfaceBasis basis(own.order, load.point);
    for (int node = 0; node < own.nodes; ++node) {
      sources[own.unknown(load.face, node)] += load.strength * basis.values[node];
    }
  }
  const Eigen::SimplicialLDLT<Sparse> solver(Sparse(spread.transpose() * matrix * spread));
  const Eigen::VectorXd free = solver.solve(Eigen::VectorXd(spread.transpose() * sources));
  all += spread * free;
  return {all.begin(), all.end()};
}

double SurfaceLaplacian::value(const Function& function, int face, const element::FacePoint& point) const {
  const SurfaceBasis basis(system_->order, point);
  double sum = 0;
  for (int node = 0; node < system_->nodes; ++node) {
    sum += function[system_->unknown(face, node)] * basis.values[node];
  }
  return sum;
}

std::vector<SurfaceLaplacian::Mode> SurfaceLaplacian::lowest_modes(
    const std::set<mesh::EdgeKey>& zero_on) const {
  std::map<mesh::EdgeKey, double> zeros;
  for (const mesh::EdgeKey& edge : zero_on) zeros[edge] = 0;
  Eigen::VectorXd unused;
  const Sparse spread = system_->fix(zeros, unused);
  const Sparse stiffness = spread.transpose() * system_->stiffness * spread;
  const Sparse mass = spread.transpose() * system_->mass * spread / system_->area;

  // One Lanczos run sees only one mode of a degenerate pair, so each mode gets a run from a new start vector.
  // The eigenvalues are k² times the area. The shift is negative because a constant's is 0.
  constexpr double shift = -0.1, tolerance = 1e-12, constant_below = 1e-7;
  constexpr Eigen::Index krylov_size = 20, most_restarts = 500;
  DeflatedInverse inverse{stiffness, mass};
  Spectra::SparseSymMatProd<double> times_mass(mass);
  Spectra::SimpleRandom<double> random(1);
  std::vector<Mode> modes;
  for (Eigen::Index left = mass.rows(); left > 1 && modes.size() < 2; --left) {
    Spectra::SymGEigsShiftSolver<DeflatedInverse, decltype(times_mass), Spectra::GEigsMode::ShiftInvert>
        solver(inverse, times_mass, 1, std::min(krylov_size, left), shift);
    solver.init(random.random_vec(mass.rows()).data());
    if (solver.compute(Spectra::SortRule::LargestMagn, most_restarts, tolerance) == 0) {
      throw Error("the modes of a port did not converge. Check the mesh of its surface.");
    }
    inverse.known.conservativeResize(Eigen::NoChange, inverse.known.cols() + 1);
    inverse.known.rightCols<1>() = solver.eigenvectors();
    const double value = solver.eigenvalues()[0];
    const Eigen::VectorXd all = spread * inverse.known.rightCols<1>();
    if (value > constant_below) modes.push_back({std::sqrt(value / system_->area), {all.begin(), all.end()}});
  }
  return modes;
}

Vec3<double> SurfaceLaplacian::gradient(const Function& function, int face,
                                        const element::FacePoint& point) const {
  const SurfaceBasis basis(system_->order, point);
  Eigen::Vector2d slopes = Eigen::Vector2d::Zero();
  for (int node = 0; node < system_->nodes; ++node) {
    slopes += function[system_->unknown(face, node)] * basis.slopes.row(node);
  }
  const std::array<Point, 2> edges = system_->faces[face].edges_at(point);
  const Eigen::Vector2d along = metric_of(edges).inverse() * slopes;
  return along[0] * edges[0] + along[1] * edges[1];
}

}  // namespace curlew::em
