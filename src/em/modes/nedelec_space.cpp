#include "em/modes/nedelec_space.hpp"

#include "core/disjoint_sets.hpp"

namespace curlew::em {
namespace {

using Powers = std::array<int, 3>;
using Kind = Triangulation::Wall::Kind;

/// The ends of the edge opposite each corner, in the edge's direction.
constexpr std::array<std::array<int, 2>, 3> edge_ends{{{1, 2}, {0, 2}, {0, 1}}};

std::vector<Powers> powers_of_degree(int degree, int least) {
  std::vector<Powers> all;
  for (int a = least; a <= degree - 2 * least; ++a) {
    for (int b = least; a + b <= degree - least; ++b) all.push_back({degree - a - b, a, b});
  }
  return all;
}

/// A polynomial's value, and its derivatives along the edges from corner 0.
struct Polynomial {
  double value;
  Eigen::Vector2d slope;
};

Polynomial bernstein(const Powers& powers, const element::FacePoint& point) {
  Polynomial product{1, {0, 0}};
  const std::array<Eigen::Vector2d, 3> slopes{{{-1, -1}, {1, 0}, {0, 1}}};
  for (int corner = 0, degree = 0; corner < 3; ++corner) {
    for (int power = 1; power <= powers[corner]; ++power) {
      const double factor = 1.0 * ++degree / power;
      product = {factor * product.value * point[corner],
                 factor * (product.slope * point[corner] + product.value * slopes[corner])};
    }
  }
  return product;
}

double curl_of(const Eigen::Vector2d& a, const Eigen::Vector2d& b) { return a.x() * b.y() - a.y() * b.x(); }

/// Those of the edge opposite a corner, in a cell whose slots start at `first`.
std::vector<int> slots_of_edge(int first, int corner, int degree) {
  std::vector own{first + edge_ends[corner][0], first + edge_ends[corner][1], first + 3 + corner};
  for (int i = 0; i < degree - 1; ++i) own.push_back(first + 6 + corner * (degree - 1) + i);
  return own;
}

int slot_of_scalar(int scalar) { return scalar < 3 ? scalar : scalar + 3; }

}  // namespace

NedelecSpace::NedelecSpace(const CrossSection& section, const Triangulation& triangles, Field field,
                           int degree, int curl_degree)
    : section_(section),
      triangles_(triangles),
      degree_(degree),
      scalar_powers_{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
      bubble_powers_(powers_of_degree(curl_degree, 0)) {
  bubble_powers_.pop_back();  // they add up to zero
  for (const auto& [from, to] : edge_ends) {
    for (int power = 1; power < degree; ++power) {
      Powers& own = scalar_powers_.emplace_back();
      own[from] = degree - power;
      own[to] = power;
    }
  }
  std::ranges::copy(powers_of_degree(degree, 1), std::back_inserter(scalar_powers_));
  number(field);
}

// A cell's slots are its three vertices, and then its vectors. The vectors after Whitney's three are the
// gradients of the scalars with the same index.
void NedelecSpace::number(Field field) {
  const auto scalars = static_cast<int>(scalar_powers_.size());
  const int slots = 3 + scalars + static_cast<int>(bubble_powers_.size());
  const auto cells = static_cast<int>(triangles_.cells.size());
  const Kind fixing = field == Field::electric ? Kind::metal : Kind::magnetic;
  DisjointSets same(cells * slots);
  std::map<mesh::EdgeKey, std::vector<int>> first_side;
  std::map<int, int> fixed;  // to the conductor
  for (int side = 0; side < 3 * cells; ++side) {
    const int first = side / 3 * slots, corner = side % 3;
    const std::vector<int> own = slots_of_edge(first, corner, degree_);
    const mesh::EdgeKey edge = triangles_.cells[side / 3].edge(corner);
    const auto wall = triangles_.walls.find(edge);
    const bool is_wall = wall != triangles_.walls.end();
    for (std::size_t i = 0; is_wall && wall->second.kind == fixing && i < own.size(); ++i) {
      fixed[own[i]] = wall->second.conductor;
    }
    if (is_wall && (wall->second.kind != Kind::film || field == Field::magnetic)) continue;
    const std::vector<int>& other = first_side.try_emplace(edge, own).first->second;
    for (std::size_t i = 0; i < own.size(); ++i) same.join(own[i], other[i]);
  }

  const DisjointSets::Numbering sets = same.numbered();
  std::map<int, int> fixed_sets, vector_numbers, scalar_numbers;
  for (const auto& [slot, conductor] : fixed) fixed_sets[sets.set_of[slot]] = conductor;
  const auto unknown = [&](std::map<int, int>& numbers, int slot) {
    const int set = sets.set_of[slot];
    return fixed_sets.contains(set) ? -1 : numbers.try_emplace(set, numbers.size()).first->second;
  };
  vectors_.resize(cells);
  scalars_.resize(cells);
  for (int cell = 0; cell < cells; ++cell) {
    for (int i = 3; i < slots; ++i) vectors_[cell].push_back(unknown(vector_numbers, cell * slots + i));
    for (int i = 0; i < scalars; ++i) {
      scalars_[cell].push_back(unknown(scalar_numbers, cell * slots + slot_of_scalar(i)));
    }
  }
  vector_count_ = static_cast<int>(vector_numbers.size());
  scalar_count_ = static_cast<int>(scalar_numbers.size());
  vertex_columns_.resize(cells);
  for (int i = 0; i < 3 * cells; ++i) {
    const int own = scalars_[i / 3][i % 3];
    vertex_columns_[i / 3][i % 3] =
        own >= 0 ? own : scalar_count_ + fixed_sets.at(sets.set_of[i / 3 * slots + i % 3]);
  }
}

NedelecSpace::Values NedelecSpace::values(int cell, const std::vector<element::FacePoint>& points) const {
  const auto count = std::ssize(points), scalars = std::ssize(scalar_powers_);
  const auto vectors = scalars + std::ssize(bubble_powers_);
  Values all{Eigen::MatrixXd(2 * count, vectors), Eigen::MatrixXd::Zero(count, vectors),
             Eigen::MatrixXd(count, scalars), Eigen::VectorXd(count)};
  for (Eigen::Index row = 0; row < count; ++row) {
    auto own = all.vectors.middleRows<2>(2 * row);
    for (Eigen::Index i = 0; i < scalars; ++i) {
      const Polynomial scalar = bernstein(scalar_powers_[i], points[row]);
      all.scalars(row, i) = scalar.value;
      own.col(i) = scalar.slope;
    }
    const Eigen::Matrix<double, 2, 3> hats = own.leftCols<3>();
    for (int i = 0; const auto& [from, to] : edge_ends) {
      own.col(i) = points[row][from] * hats.col(to) - points[row][to] * hats.col(from);
      all.curls(row, i++) = 2 * curl_of(hats.col(from), hats.col(to));
    }
    for (Eigen::Index i = scalars; const Powers& powers : bubble_powers_) {
      const Eigen::Vector3d shares(powers[0], -powers[1],
                                   powers[2]);  // the second edge runs against the others
      const Polynomial factor = bernstein(powers, points[row]);
      const Eigen::Vector2d whitney = own.leftCols<3>() * shares;
      own.col(i) = factor.value * whitney;
      all.curls(row, i++) =
          curl_of(factor.slope, whitney) + factor.value * all.curls.row(row).head<3>().dot(shares);
    }

    const auto [a, b] = section_.tangents(triangles_.cells[cell], points[row]);
    const Eigen::Matrix2d tangents{{a[0], a[1]}, {b[0], b[1]}};
    own = tangents.inverse() * own;
    all.curls.row(row) /= tangents.determinant();
    all.areas[row] = std::abs(tangents.determinant()) / 2;
  }
  return all;
}

Sparse NedelecSpace::gradient() const {
  std::map<int, std::vector<std::pair<int, double>>> rows;
  for (std::size_t cell = 0; cell < vectors_.size(); ++cell) {
    for (int i = 0; const auto& [from, to] : edge_ends) {
      rows[vectors_[cell][i++]] = {{vertex_columns_[cell][from], -1}, {vertex_columns_[cell][to], 1}};
    }
    for (std::size_t i = 3; i < scalar_powers_.size(); ++i) {
      rows[vectors_[cell][i]] = {{scalars_[cell][i], 1}};
    }
  }
  rows.erase(-1);
  std::vector<Eigen::Triplet<double>> terms;
  for (const auto& [row, entries] : rows) {
    for (const auto& [column, value] : entries) terms.emplace_back(row, column, value);
  }
  Sparse matrix(vector_count_, scalar_count_ + std::ssize(section_.conductors));
  matrix.setFromTriplets(terms.begin(), terms.end());
  return matrix;
}

void SparseSum::add(const std::vector<int>& unknowns, const Eigen::MatrixXd& own) {
  for (Eigen::Index column = 0; column < own.cols(); ++column) {
    for (Eigen::Index row = 0; row < own.rows(); ++row) {
      if (unknowns[row] < 0 || unknowns[column] < 0 || own(row, column) == 0) continue;
      terms_.emplace_back(unknowns[row], unknowns[column], own(row, column));
    }
  }
}

Sparse SparseSum::matrix() const {
  Sparse sum(size_, size_);
  sum.setFromTriplets(terms_.begin(), terms_.end());
  return sum;
}

Eigen::MatrixXd rows_of(const std::vector<int>& unknowns, const Eigen::MatrixXd& all) {
  Eigen::MatrixXd rows = Eigen::MatrixXd::Zero(std::ssize(unknowns), all.cols());
  for (Eigen::Index i = 0; i < rows.rows(); ++i) {
    if (unknowns[i] >= 0) rows.row(i) = all.row(unknowns[i]);
  }
  return rows;
}

}  // namespace curlew::em
