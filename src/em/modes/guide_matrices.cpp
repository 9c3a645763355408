#include "em/modes/guide_matrices.hpp"

#include <set>

namespace curlew::em {
namespace {

using Eigen::MatrixXd;
using Wall = Triangulation::Wall;

Eigen::Matrix2d across(const Tensor& tensor, const CrossSection& section) {
  const auto [xx, xy] = section.in_plane(tensor * section.axes[0]);
  return Eigen::Matrix2d{{xx, xy}, {xy, section.in_plane(tensor * section.axes[1])[1]}};
}

double along(const Tensor& tensor, const CrossSection& section) {
  return dot(section.normal, tensor * section.normal);
}

MatrixXd products(const MatrixXd& vectors, const Eigen::VectorXd& weights, const Eigen::Matrix2d& tensor) {
  MatrixXd weighted(vectors.rows(), vectors.cols());
  for (Eigen::Index i = 0; i < weights.size(); ++i) {
    weighted.middleRows<2>(2 * i) = weights[i] * tensor * vectors.middleRows<2>(2 * i);
  }
  return vectors.transpose() * weighted;
}

MatrixXd products(const MatrixXd& values, const Eigen::VectorXd& weights) {
  return values.transpose() * weights.asDiagonal() * values;
}

/// A term while it is being added up.
struct TermSum {
  std::function<Complex(double)> factor;
  SparseSum first, second;

  GuideTerm<Sparse> term() const { return {factor, first.matrix(), second.matrix()}; }
};

/// One cell's functions along one of its edges, with a row for each point.
struct Side {
  Side(const GuideMatrices& guide, int index, int corner, const element::LineQuadrature& rule) : cell(index) {
    const Triangulation::Cell& own = guide.triangles.cells[cell];
    const int from = corner == 0 ? 1 : 0, to = corner == 2 ? 1 : 2;
    std::vector<element::FacePoint> points(rule.points.size());
    for (std::size_t i = 0; i < points.size(); ++i) {
      points[i][from] = 1 - rule.points[i];
      points[i][to] = rule.points[i];
    }
    const NedelecSpace::Values values = guide.space.values(cell, points);
    scalars = values.scalars;
    axial_h = values.curls / along(guide.section.permeability(own.face), guide.section);
    tangential = current = axial_h;
    lengths.resize(std::ssize(points));
    for (Eigen::Index i = 0; i < lengths.size(); ++i) {
      const auto [a, b] = guide.section.tangents(own, points[i]);
      const std::array<Eigen::Vector2d, 3> corners{{{0, 0}, {a[0], a[1]}, {b[0], b[1]}}};
      const Eigen::Vector2d edge = corners[to] - corners[from], unit = edge.normalized();
      const Eigen::Vector2d away = corners[from] - corners[corner],
                            outward = (away - away.dot(unit) * unit).normalized();
      lengths[i] = rule.weights[i] * edge.norm();
      stretch = guide.section.stretch(own.face, unit.x(), unit.y());
      tangential.row(i) = unit.transpose() * values.vectors.middleRows<2>(2 * i);
      current.row(i) =
          outward.transpose() * guide.reluctivity(own.face) * values.vectors.middleRows<2>(2 * i);
    }
  }

  int cell;
  MatrixXd tangential, scalars, current, axial_h;  ///< the current flows along the line
  Eigen::VectorXd lengths;
  double stretch = 1;  ///< of the edge, by a thick sheet's widening
};

enum class Currents { one_sided, even, odd };

/// The impedance of the even currents in the last layer but one, which stands for all within it. The loss
/// there goes as 1 / x, and ends where it does in the volume's mesh.
Complex impedance_for_the_rim(const dg::Boundary& metal, double hertz, const dg::RimFace& rim,
                              double innermost) {
  const Complex plain =
      metal.sheet_impedance ? metal.sheet_impedance(hertz, {}).even : metal.surface_impedance(hertz);
  const Complex added = metal.sheet_impedance ? metal.sheet_impedance(hertz, rim).even - plain : 0;
  return (plain * std::log(innermost / rim.resolved()) + added * rim.own_logarithm()) /
         -std::log(Triangulation::grading);
}

Complex impedance_for(Currents currents, const dg::Boundary& metal, double hertz) {
  if (currents == Currents::one_sided || !metal.sheet_impedance) return metal.surface_impedance(hertz);
  const dg::SheetImpedance sheet = metal.sheet_impedance(hertz, {});
  return currents == Currents::even ? sheet.even : sheet.odd;
}

/// Adds up the loss in the metal, with a term for each impedance.
class MetalLoss {
 public:
  MetalLoss(const GuideMatrices& guide, int order) : guide_(guide), order_(order) {}

  void add(const mesh::EdgeKey& edge, const Wall& wall, const std::vector<Side>& sides) {
    if (wall.layer == 1) return;
    for (const Side& side : sides) {
      sum_for(Currents::one_sided, wall)
          .second.add(unknowns_of(side), products(side.axial_h, side.lengths * side.stretch));
    }
    const Side &front = sides.front(), &back = sides.back();
    if (sides.size() == 1) {
      return sum_for(Currents::one_sided, wall)
          .first.add(unknowns_of(front), products(front.current, front.lengths / front.stretch));
    }
    std::vector<int> both = unknowns_of(front);
    std::ranges::copy(unknowns_of(back), std::back_inserter(both));
    const auto loss_with = [&](double sign) {
      MatrixXd currents(front.current.rows(), 2 * front.current.cols());
      currents << front.current, sign * back.current;
      return products(currents, front.lengths / (2 * front.stretch));
    };
    sum_for(Currents::even, wall).first.add(both, loss_with(1));
    sum_for(Currents::odd, wall).first.add(both, loss_with(-1));
    if (wall.layer != 2) return;
    const double innermost = norm(edge.end(1) - edge.end(0)) / (1 / Triangulation::grading - 1);
    const dg::RimFace rim{wall.ungraded_length, order_};
    sums_.push_back(new_sum([=, metal = wall.along_the_line](double hertz) {
      return impedance_for_the_rim(*metal, hertz, rim, innermost);
    }));
    sums_.back().first.add(both, loss_with(1));
  }

  const std::vector<TermSum>& sums() const { return sums_; }

 private:
  const std::vector<int>& unknowns_of(const Side& side) const { return guide_.space.vectors_of(side.cell); }

  TermSum new_sum(const std::function<Complex(double)>& ohms) const {
    const SparseSum empty(guide_.space.vector_count());
    return {[ohms, guide = &guide_](double hertz) {
              return ohms(hertz) / Complex(0, si::z0 * guide->wave_number(hertz));
            },
            empty, empty};
  }

  TermSum& sum_for(Currents currents, const Wall& wall) {
    const auto [place, is_new] = places_.try_emplace({currents, wall.along_the_line}, sums_.size());
    if (is_new) {
      sums_.push_back(new_sum([currents, metal = wall.along_the_line](double hertz) {
        return impedance_for(currents, *metal, hertz);
      }));
    }
    return sums_[place->second];
  }

  const GuideMatrices& guide_;
  int order_;
  std::map<std::pair<Currents, const dg::Boundary*>, std::size_t> places_;
  std::vector<TermSum> sums_;
};

}  // namespace

GuideMatrices::GuideMatrices(const CrossSection& own_section, int degree, int order)
    : section(own_section),
      triangles(section.triangles.graded()),
      space(section, triangles, NedelecSpace::Field::electric, degree, degree - 1),
      quadrature(degree),
      gradient(space.gradient()),
      lifts(gradient.middleCols(space.scalar_count(), section.signal_conductors())) {
  gradient = Sparse(gradient.leftCols(space.scalar_count()));
  add_cells();
  add_edges(degree, order);
}

Eigen::Matrix2d GuideMatrices::reluctivity(int face) const {
  const Eigen::Matrix2d permeability = across(section.permeability(face), section);
  return permeability / permeability.determinant();
}

void GuideMatrices::add_cells() {
  SparseSum masses(space.vector_count()), curls = masses;
  const TermSum constant{[](double /*hertz*/) { return 1.0; }, masses, SparseSum(space.scalar_count())};
  std::vector<TermSum> sums{constant};
  std::map<const dg::Material*, std::size_t> places;
  for (int cell = 0; cell < std::ssize(triangles.cells); ++cell) {
    const int face = triangles.cells[cell].face;
    const dg::Material* const material = section.materials[face];
    const NedelecSpace::Values own = space.values(cell, quadrature.points);
    const Eigen::VectorXd weights =
        own.areas.cwiseProduct(Eigen::VectorXd::Map(quadrature.weights.data(), own.areas.size()));
    masses.add(space.vectors_of(cell), products(own.vectors, weights, reluctivity(face)));
    curls.add(space.vectors_of(cell),
              products(own.curls, weights / along(section.permeability(face), section)));
    const auto add_to = [&](TermSum& sum, const Tensor& tensor) {
      sum.first.add(space.vectors_of(cell), products(own.vectors, weights, across(tensor, section)));
      sum.second.add(space.scalars_of(cell), products(own.scalars, weights * along(tensor, section)));
    };
    add_to(sums.front(), section.permittivity(face));
    if (!material->carries_currents()) continue;
    if (places.try_emplace(material, sums.size()).second) {
      sums.emplace_back(constant).factor = [material](double hertz) {
        return material->susceptibility(hertz);
      };
    }
    add_to(sums[places[material]], section.electric(face, material->current_by_axis()));
  }
  mass = masses.matrix();
  stiffness = curls.matrix();
  std::ranges::transform(sums, std::back_inserter(media), &TermSum::term);
}

void GuideMatrices::add_edges(int degree, int order) {
  const element::LineQuadrature rule(degree);
  std::map<mesh::EdgeKey, std::vector<Side>> sides;
  for (int i = 0; i < 3 * std::ssize(triangles.cells); ++i) {
    const auto wall = triangles.walls.find(triangles.cells[i / 3].edge(i % 3));
    if (wall == triangles.walls.end() || wall->second.along_the_line == nullptr) continue;
    sides[wall->first].emplace_back(*this, i / 3, i % 3, rule);
  }
  MetalLoss metal(*this, order);
  std::map<const dg::Boundary*, TermSum> films;
  for (const auto& [edge, own] : sides) {
    const Wall& wall = triangles.walls.at(edge);
    if (wall.kind == Wall::Kind::metal) {
      metal.add(edge, wall, own);
      continue;
    }
    const auto factor = [this, film = wall.along_the_line](double hertz) {
      return si::z0 / (film->surface_impedance(hertz) * Complex(0, wave_number(hertz)));
    };
    TermSum& sum = films
                       .try_emplace(wall.along_the_line, factor, SparseSum(space.vector_count()),
                                    SparseSum(space.scalar_count()))
                       .first->second;
    const Side& side = own.front();
    sum.first.add(space.vectors_of(side.cell), products(side.tangential, side.lengths));
    sum.second.add(space.scalars_of(side.cell), products(side.scalars, side.lengths));
  }
  std::ranges::transform(metal.sums(), std::back_inserter(walls), &TermSum::term);
  for (const auto& [film, sum] : films) media.push_back(sum.term());
}

GuideMatrices::Extremes GuideMatrices::extremes(double hertz) const {
  Extremes all;
  for (const dg::Material* const material : std::set(section.materials.begin(), section.materials.end())) {
    const Complex permittivity = material->permittivity.most() + material->susceptibility(hertz);
    all.real = std::max(all.real, permittivity.real() * material->permeability.most());
    all.size = std::max(all.size, std::abs(permittivity) * material->permeability.most());
    all.loss_tangent = std::max(all.loss_tangent, std::abs(permittivity.imag() / permittivity.real()));
  }
  const auto is_film = [](const auto& each) { return each.second.kind == Wall::Kind::film; };
  if (std::ranges::any_of(triangles.walls, is_film)) all.loss_tangent = INFINITY;
  return all;
}

}  // namespace curlew::em
