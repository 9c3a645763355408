// A sector's corners 0 and 1 are the ends of the edge, and 2 and 3 are its `first` and `second`.
#include "dg/edges/ring_galerkin.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <vector>

#include "element/lattice.hpp"
#include "element/quadrature.hpp"
#include "element/reference_face.hpp"

namespace curlew::dg {
namespace {

/// The derivatives of each basis function along r, s and t.
Eigen::MatrixX3d slopes_at(const element::Lattice& lattice, const Barycentric& point) {
  Eigen::MatrixX3d slopes(lattice.indices().size(), 3);
  lattice.for_each_polynomial(point, [&](std::size_t node, double /*value*/, const Vec3<double>& own) {
    slopes.row(static_cast<Eigen::Index>(node)) << own.x, own.y, own.z;
  });
  return slopes;
}

/// The field does not vary along the edge, so one quadrature point stands for a whole line parallel to it.
struct QuadratureLine {
  double of_first, of_second;  ///< the barycentric weights of the corners off the edge
  double weight;
  Eigen::MatrixX3d mean_slopes;
};

/// A Gauss rule in the cube root of the distance from the edge, which smooths the singularity. It is exact
/// for the polynomials, so that the small difference of two energies is still a sum of squares.
std::vector<QuadratureLine> lines_for(const element::Lattice& lattice, int degree) {
  const element::LineQuadrature outward(3 * degree), around(degree + 3), along(degree / 2);
  std::vector<QuadratureLine> lines;
  for (std::size_t i = 0; i < outward.points.size(); ++i) {
    const double root = outward.points[i], distance = root * root * root;
    const double shell = 6 * distance * (1 - distance) * 3 * root * root * outward.weights[i];
    for (std::size_t j = 0; j < around.points.size(); ++j) {
      QuadratureLine line{distance * (1 - around.points[j]), distance * around.points[j],
                          shell * around.weights[j],
                          Eigen::MatrixX3d::Zero(std::ssize(lattice.indices()), 3)};
      for (std::size_t k = 0; k < along.points.size(); ++k) {
        const double second_end = (1 - distance) * along.points[k];
        line.mean_slopes += along.weights[k] * slopes_at(lattice, {1 - distance - second_end, second_end,
                                                                   line.of_first, line.of_second});
      }
      lines.push_back(std::move(line));
    }
  }
  return lines;
}

/// Numbers the ring's unknowns: one for each node that no wall holds at 0.
class RingUnknowns {
 public:
  static constexpr int held = -1;

  RingUnknowns(const element::Lattice& lattice, int sectors, std::array<bool, 2> is_held) {
    const auto nodes = static_cast<int>(lattice.indices().size());
    // Each sector has a block of slots for its inner nodes, its first face and, in sector 0, the edge.
    constexpr int unnumbered = -2;
    std::vector<int> numbers(static_cast<std::size_t>(sectors + 1) * nodes, unnumbered);
    const bool is_floating = !is_held[0] && !is_held[1];
    if (is_floating) numbers[0] = held;  // this fixes the potential's constant
    of_sectors.resize(sectors);
    for (int sector = 0; sector < sectors; ++sector) {
      for (const element::MultiIndex& index : lattice.indices()) {
        std::array<int, 4> place{index[0], index[1], index[2], index[3]};
        int block = sector;
        if (place[2] == 0) {
          block = place[3] == 0 ? 0 : sector + 1;
          std::swap(place[2], place[3]);
        }
        const bool is_on_first_wall = block == 0 && place[3] == 0;
        const bool is_on_last_wall = block == sectors || place[2] == 0;
        int& number = numbers[block * nodes + element::place_of(place)];
        if ((is_on_first_wall && is_held[0]) || (is_on_last_wall && is_held[1])) {
          number = held;
        }
        if (number == unnumbered) number = count++;
        of_sectors[sector].push_back(number);
      }
    }
  }

  std::vector<std::vector<int>> of_sectors;  ///< for each node
  int count = 0;
};

struct GalerkinSystem {
  Eigen::MatrixXd stiffness;
  Eigen::VectorXd loads;
  double energy = 0;  ///< of the field itself

  explicit GalerkinSystem(Eigen::Index size)
      : stiffness(Eigen::MatrixXd::Zero(size, size)), loads(Eigen::VectorXd::Zero(size)) {}

  void add(const GalerkinSystem& part, const std::vector<int>& unknowns) {
    energy += part.energy;
    for (int column = 0; column < std::ssize(unknowns); ++column) {
      if (unknowns[column] == RingUnknowns::held) continue;
      loads[unknowns[column]] += part.loads[column];
      for (int row = 0; row < std::ssize(unknowns); ++row) {
        if (unknowns[row] == RingUnknowns::held) continue;
        stiffness(unknowns[row], unknowns[column]) += part.stiffness(row, column);
      }
    }
  }
};

}  // namespace

struct RingGalerkin::Tables {
  const element::Lattice& lattice;
  std::vector<QuadratureLine> lines;
  /// The means of the products of the slopes along two reference axes.
  std::array<std::array<Eigen::MatrixXd, 3>, 3> products;

  explicit Tables(int degree)
      : lattice(element::Lattice::of_order(degree)), lines(lines_for(lattice, degree)) {
    const auto nodes = std::ssize(lattice.indices());
    for (auto& row : products) row.fill(Eigen::MatrixXd::Zero(nodes, nodes));
    const element::Quadrature rule(degree - 1);
    for (std::size_t point = 0; point < rule.points.size(); ++point) {
      const Eigen::MatrixX3d slopes = slopes_at(lattice, rule.points[point]);
      for (int i = 0; i < 3; ++i) {
        for (int j = 0; j < 3; ++j) {
          products[i][j].noalias() += rule.weights[point] * slopes.col(i) * slopes.col(j).transpose();
        }
      }
    }
  }

  GalerkinSystem of_sector(int number, const Wedge& wedge, const SingularField& field,
                           const Envelope& envelope) const {
    const Wedge::Sector& sector = wedge.sectors[number];
    const Point start{0, 0, -wedge.length / 2};
    const Tensor edges{{0, 0, wedge.length}, sector.first - start, sector.second - start};
    const Tensor to_gradient = inverse(edges);
    const Tensor constant = std::abs(determinant(edges)) * field.constant(number);
    const Tensor to_load = transposed(to_gradient) * constant;

    GalerkinSystem system(std::ssize(lattice.indices()));
    const Tensor metric = to_load * to_gradient;
    for (int i = 0; const Point& row : {metric.x, metric.y, metric.z}) {
      system.stiffness += row.x * products[i][0] + row.y * products[i][1] + row.z * products[i][2];
      ++i;
    }
    for (const QuadratureLine& line : lines) {
      const Complex position =
          in_cross_section(line.of_first * sector.first + line.of_second * sector.second);
      const Point value = field.at(number, position, envelope(position));
      const Point load = line.weight * (to_load * value);
      system.loads.noalias() += line.mean_slopes.lazyProduct(Eigen::Vector3d(load.x, load.y, load.z));
      system.energy += line.weight * dot(value, constant * value);
    }
    return system;
  }
};

RingGalerkin::RingGalerkin(int degree) : tables_(std::make_shared<Tables>(degree)) {}

double RingGalerkin::relative_error(const Wedge& wedge, const SingularField& field,
                                    std::array<bool, 2> is_held, const Envelope& envelope) const {
  const auto sectors = static_cast<int>(wedge.sectors.size());
  const RingUnknowns unknowns(tables_->lattice, sectors, is_held);
  GalerkinSystem system(unknowns.count);
  for (int sector = 0; sector < sectors; ++sector) {
    system.add(tables_->of_sector(sector, wedge, field, envelope), unknowns.of_sectors[sector]);
  }
  // The error is orthogonal to the approximation, so their energies add up to the field's.
  const double approximated = system.loads.dot(system.stiffness.llt().solve(system.loads));
  return system.energy / approximated - 1;
}

std::vector<Tensor> RingGalerkin::second_moments(const Wedge& wedge, const SingularField& field,
                                                 const Envelope& envelope) const {
  std::vector<Tensor> moments;
  for (int number = 0; const Wedge::Sector& sector : wedge.sectors) {
    const double area = std::abs(cross(sector.first, sector.second).z);
    Tensor& sum = moments.emplace_back();
    for (const QuadratureLine& line : tables_->lines) {
      const Complex position =
          in_cross_section(line.of_first * sector.first + line.of_second * sector.second);
      const Point value = field.at(number, position, envelope(position));
      sum.x = sum.x + area * line.weight * value.x * value;
      sum.y = sum.y + area * line.weight * value.y * value;
    }
    ++number;
  }
  return moments;
}

}  // namespace curlew::dg
