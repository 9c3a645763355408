#include "em/statics/poisson.hpp"

#include <fmt/format.h>

#include <map>

#include "em/statics/multigrid.hpp"
#include "parallel/gather.hpp"

namespace curlew::em {
namespace {

using Values = ContinuousSpace::Values;

/// The highest value of the walls at each DOF, or -∞ for a DOF that lies on none.
Values highest_on_walls(const ContinuousSpace& dofs, const dg::Discretisation& space,
                        const std::function<double(mesh::GroupSet)>& value_of, double in_the_pml) {
  Values values(dofs.size(), -Bounds::infinity);
  for (int index = 0; const mesh::PartElement& element : space.part.elements) {
    const std::span<const int> own = dofs.dofs_of(index++);
    for (int face = 0; face < faces_per_element; ++face) {
      const dg::Boundary* const wall = space.media.wall(element.faces[face]);
      const bool is_pml = space.media.material(element.regions).is_pml;
      if (!is_pml && (wall == nullptr || wall->is_magnetic)) continue;
      const double value = is_pml ? in_the_pml : value_of(element.faces[face].surfaces);
      for (int node = 0; node < dofs.node_count(); ++node) {
        constexpr double rounding = 1e-12;
        if (is_pml || dofs.nodes()[node][face] < rounding)
          values[own[node]] = std::max(values[own[node]], value);
      }
    }
  }
  dofs.combine(values, [](double a, double b) { return std::max(a, b); });
  return values;
}

Values free_among(const ContinuousSpace& dofs, const dg::Discretisation& space) {
  Values flags = highest_on_walls(
      dofs, space, [](mesh::GroupSet /*surfaces*/) { return 0; }, 0);
  for (double& flag : flags) flag = std::isinf(flag) ? 1 : 0;
  return flags;
}

}  // namespace

class Poisson::Parts {
 public:
  Parts(const dg::Discretisation& own, const Point& beta) : space(own), laplacian(space, dofs, beta) {}

  /// Completes the potential, which has its values on the walls.
  Fields solve(Values volts, Values load) {
    constexpr double tolerance = 1e-9;
    constexpr int most_iterations = 20000;
    const auto add_to_free = [&](double factor, const Values& more, Values& sum) {
      for_each_dof([&](int dof) { sum[dof] = is_free[dof] * (sum[dof] + factor * more[dof]); });
    };
    add_to_free(-1, laplacian(volts), load);
    Values direction(dofs.size());
    double first = 0, last = 1;
    for (iterations = 0;; ++iterations) {
      const Values guess = preconditioned(load);
      const double square = dofs.dot(load, guess);
      if (iterations == 0) first = square;
      if (std::abs(square) <= tolerance * tolerance * first) return laplacian.fields_of(volts);
      if (iterations == most_iterations || !std::isfinite(square)) {
        throw parallel::SharedError(fmt::format(
            "the electrostatic solve has not converged in {} iterations. Check the mesh for slivers, and for "
            "a closed part that holds charge but has no metal wall.",
            iterations));
      }
      const double kept = square / std::exchange(last, square);
      for_each_dof([&](int dof) { direction[dof] = guess[dof] + kept * direction[dof]; });
      const Values effect = laplacian(direction);
      const double length = square / dofs.dot(direction, effect);
      for_each_dof([&](int dof) { volts[dof] += length * direction[dof]; });
      add_to_free(-length, effect, load);
    }
  }

  const dg::Discretisation& space;
  ContinuousSpace dofs{space, space.scheme.order + 1};
  Laplacian laplacian;
  Values is_free = free_among(dofs, space);
  int iterations = 0;

 private:
  void for_each_dof(const auto& work) const {
#pragma omp parallel for if (dofs.size() > ContinuousSpace::least_for_threads)
    for (int dof = 0; dof < dofs.size(); ++dof) work(dof);
  }

  /// The sum of Jacobi's method and a correction by the linear polynomials.
  Values preconditioned(const Values& load) const {
    Values coarse(corners_.size());
    for (int dof = 0; dof < dofs.owned(); ++dof) {
      const auto [element, node] = dofs.place_of(dof);
      for (int i = 0; i < 4; ++i) coarse[corners_.dofs_of(element)[i]] += dofs.nodes()[node][i] * load[dof];
    }
    corners_.combine(coarse, std::plus());
    std::ranges::transform(coarse, corner_is_free_, coarse.begin(), std::multiplies());
    coarse = multigrid_(coarse);
    corners_.combine(coarse, std::plus());
    Values result(dofs.size());
    for_each_dof([&](int dof) {
      const auto [element, node] = dofs.place_of(dof);
      double sum = load[dof] / diagonal_[dof];
      for (int i = 0; i < 4; ++i) sum += dofs.nodes()[node][i] * coarse[corners_.dofs_of(element)[i]];
      result[dof] = is_free[dof] * sum;
    });
    return result;
  }

  Values diagonal_ = laplacian.diagonal();
  ContinuousSpace corners_{space, 1};
  Values corner_is_free_ = free_among(corners_, space);
  Multigrid multigrid_{laplacian, corners_, corner_is_free_, space};
};

Poisson::Poisson(const dg::Discretisation& space, const Point& beta)
    : parts_(std::make_unique<Parts>(space, beta)) {}
Poisson::~Poisson() = default;
int Poisson::iterations() const { return parts_->iterations; }

std::vector<Poisson::Contact> Poisson::contacts_of(const WallNumber& number_of) const {
  const auto& [space, dofs] = std::tie(parts_->space, parts_->dofs);
  const Values highest = highest_on_walls(dofs, space, number_of, 0);
  const Values lowest = highest_on_walls(
      dofs, space, [&](mesh::GroupSet surfaces) { return -number_of(surfaces); }, 0);
  std::map<std::pair<int, int>, Point> found;
  for (int dof = 0; dof < dofs.size(); ++dof) {
    if (!(highest[dof] > -lowest[dof])) continue;
    const auto [element, node] = dofs.place_of(dof);
    found.try_emplace({static_cast<int>(-lowest[dof]), static_cast<int>(highest[dof])},
                      space.part.shape(space.part.elements[element]).position(dofs.nodes()[node]));
  }
  std::vector<Contact> own;
  own.reserve(found.size());
  for (const auto& [pair, position] : found) own.push_back({pair.first, pair.second, position});
  return gathered(space.ranks, own);
}

Poisson::Fields Poisson::field_of_walls(const WallNumber& number_of, const std::vector<double>& volts) {
  Values given = highest_on_walls(
      parts_->dofs, parts_->space, [&](mesh::GroupSet surfaces) { return volts[number_of(surfaces)]; },
      volts[0]);
  std::ranges::replace(given, -Bounds::infinity, 0.0);
  return parts_->solve(std::move(given), Values(parts_->dofs.size()));
}

Poisson::Fields Poisson::field_of_charges(std::span<const PointCharge> charges, const Fields& given) {
  Values load = parts_->laplacian.load_of(charges);
  std::ranges::transform(load, parts_->laplacian.load_held_by(given), load.begin(), std::minus());
  // Charge on an edge of the metal leaves only rounding beside it.
  const double all = parts_->dofs.dot(load, load);
  std::ranges::transform(load, parts_->is_free, load.begin(), std::multiplies());
  if (parts_->dofs.dot(load, load) < 1e-12 * all) std::ranges::fill(load, 0);
  if (parts_->space.ranks.min(std::ranges::count(parts_->is_free, 0) == 0 ? 1 : 0) == 1) {
    const Values uniform = parts_->laplacian.uniform_load();
    const double density =
        parts_->dofs.dot(load, parts_->is_free) / parts_->dofs.dot(uniform, parts_->is_free);
    for (std::size_t dof = 0; dof < load.size(); ++dof) load[dof] -= density * uniform[dof];
  }
  return parts_->solve(Values(parts_->dofs.size()), std::move(load));
}

}  // namespace curlew::em
