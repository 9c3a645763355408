#include "em/statics/poisson.hpp"

#include <fmt/format.h>

#include <set>

#include "core/disjoint_sets.hpp"
#include "em/statics/multigrid.hpp"
#include "parallel/gather.hpp"

namespace curlew::em {
namespace {

using Values = ContinuousSpace::Values;

bool has_a_potential(const mesh::FaceNeighbour& face, const dg::Media& media) {
  return media.wall(face) != nullptr && !media.wall(face)->is_magnetic;
}

/// The highest value of the walls at each DOF, with 0 for the PML, or -∞ for a DOF that lies on none.
Values highest_on_walls(const ContinuousSpace& dofs, const dg::Discretisation& space,
                        const std::function<double(int element, int face)>& value_of) {
  Values values(dofs.size(), -Bounds::infinity);
  for (int index = 0; index < space.part.size(); ++index) {
    const mesh::PartElement& element = space.part.elements[index];
    const std::span<const int> own = dofs.dofs_of(index);
    for (int face = 0; face < faces_per_element; ++face) {
      const bool is_pml = space.media.material(element.regions).is_pml;
      if (!is_pml && !has_a_potential(element.faces[face], space.media)) continue;
      const double value = is_pml ? 0 : value_of(index, face);
      for (int node = 0; node < dofs.node_count(); ++node) {
        constexpr double rounding = 1e-12;
        if (is_pml || dofs.nodes()[node][face] < rounding) {
          values[own[node]] = std::max(values[own[node]], value);
        }
      }
    }
  }
  dofs.combine(values, [](double a, double b) { return std::max(a, b); });
  return values;
}

Values free_among(const ContinuousSpace& dofs, const dg::Discretisation& space) {
  Values flags = highest_on_walls(dofs, space, [](int /*element*/, int /*face*/) { return 0; });
  for (double& flag : flags) flag = std::isinf(flag) ? 1 : 0;
  return flags;
}

}  // namespace

class Poisson::Parts {
 public:
  Parts(const dg::Discretisation& own, const Point& beta) : space(own), laplacian(space, dofs, beta) {}

  /// Completes the potential, which has its values on the walls.
  Values solve(Values volts, Values load) {
    constexpr double tolerance = 1e-11;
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
      if (std::abs(square) <= tolerance * tolerance * first) return volts;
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
  ContinuousSpace corners{space, 1};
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
    Values coarse(corners.size());
    for (int dof = 0; dof < dofs.owned(); ++dof) {
      const auto [element, node] = dofs.place_of(dof);
      for (int i = 0; i < 4; ++i) coarse[corners.dofs_of(element)[i]] += dofs.nodes()[node][i] * load[dof];
    }
    corners.combine(coarse, std::plus());
    std::ranges::transform(coarse, corner_is_free_, coarse.begin(), std::multiplies());
    coarse = multigrid_(coarse);
    corners.combine(coarse, std::plus());
    Values result(dofs.size());
    for_each_dof([&](int dof) {
      const auto [element, node] = dofs.place_of(dof);
      double sum = load[dof] / diagonal_[dof];
      for (int i = 0; i < 4; ++i) sum += dofs.nodes()[node][i] * coarse[corners.dofs_of(element)[i]];
      result[dof] = is_free[dof] * sum;
    });
    return result;
  }

  Values diagonal_ = laplacian.diagonal();
  Values corner_is_free_ = free_among(corners, space);
  Multigrid multigrid_{laplacian, corners, corner_is_free_, space};
};

Poisson::Poisson(const dg::Discretisation& space, const Point& beta)
    : parts_(std::make_unique<Parts>(space, beta)) {}
Poisson::~Poisson() = default;
int Poisson::iterations() const { return parts_->iterations; }

std::vector<Poisson::Contact> Poisson::contacts_of(const WallNumber& number_of) const {
  const auto& [space, dofs] = std::tie(parts_->space, parts_->dofs);
  const auto number_at = [&](int element, int face) {
    return number_of(parts_->space.part.elements[element].faces[face].surfaces);
  };
  const Values highest = highest_on_walls(dofs, space, number_at);
  const Values lowest =
      highest_on_walls(dofs, space, [&](int element, int face) { return -number_at(element, face); });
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

Poisson::Pieces Poisson::pieces() const {
  const auto& [space, corners] = std::tie(parts_->space, parts_->corners);
  const std::vector<mesh::LocalFace> faces =
      faces_where(space.part, [&](const auto& /*own*/, const mesh::FaceNeighbour& other) {
        return has_a_potential(other, parts_->space.media);
      });
  const auto dof_of = [&](const mesh::LocalFace& face, int i) {
    return parts_->corners.dofs_of(face.element.value())[corner_of_face(face.face, i)];
  };
  // Each piece takes the name of its first face.
  DisjointSets joined(corners.size());
  Values names(corners.size(), Bounds::infinity), earlier;
  for (const mesh::LocalFace& face : faces) {
    for (const int i : {1, 2}) joined.join(dof_of(face, 0), dof_of(face, i));
    double& name = names[dof_of(face, 0)];
    name = std::min(name, 1.0 * faces_per_element * space.part[face.element].number.value() + face.face);
  }
  do {
    earlier = names;
    for (int dof = 0; dof < corners.size(); ++dof) {
      names[joined.first_of(dof)] = std::min(names[joined.first_of(dof)], names[dof]);
    }
    for (int dof = 0; dof < corners.size(); ++dof) names[dof] = names[joined.first_of(dof)];
    corners.combine(names, [](double a, double b) { return std::min(a, b); });
  } while (space.ranks.max(names != earlier ? 1 : 0) > 0);

  std::set<double> all(names.begin(), names.end());
  all.erase(Bounds::infinity);
  for (const double name : gathered(space.ranks, Values(all.begin(), all.end()))) all.insert(name);
  Pieces pieces{.count = static_cast<int>(all.size())};
  for (const mesh::LocalFace& face : faces) {
    pieces.of_faces[{face.element.value(), face.face}] =
        static_cast<int>(std::distance(all.begin(), all.find(names[dof_of(face, 0)])));
  }
  return pieces;
}

Poisson::Fields Poisson::unit_field(const Pieces& pieces, int piece) {
  const auto volts_on = [&](int element, int face) {
    return pieces.of_faces.at({element, face}) == piece ? 1 : 0;
  };
  Values given = highest_on_walls(parts_->dofs, parts_->space, volts_on);
  std::ranges::replace(given, -Bounds::infinity, 0.0);
  return parts_->laplacian.fields_of(parts_->solve(std::move(given), Values(parts_->dofs.size())));
}

Poisson::Fields Poisson::field_of_charges(std::span<const PointCharge> charges, const Fields& given) {
  Values load = parts_->laplacian.load_of(charges);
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
  Values volts = parts_->solve(Values(parts_->dofs.size()), load);
  // This is the given field's projection on the charges' own, in the product of their energy.
  const double share =
      parts_->dofs.dot(parts_->laplacian.load_held_by(given), volts) / parts_->dofs.dot(load, volts);
  if (constexpr double leeway = 0.25; std::abs(share - 1) < leeway) std::ranges::fill(volts, 0);
  return parts_->laplacian.fields_of(volts);
}

}  // namespace curlew::em
