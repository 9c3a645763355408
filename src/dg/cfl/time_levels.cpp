#include "dg/cfl/time_levels.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/constants.hpp"
#include "core/disjoint_sets.hpp"
#include "dg/cfl/element_cost.hpp"
#include "dg/operator/integrator.hpp"
#include "dg/space/element_rates.hpp"
#include "element/stable_length.hpp"

namespace curlew::dg {
namespace {

constexpr int most_levels = 13;

/// Each element's own CFL limit, and the cost of updating it.
struct Elements {
  std::vector<double> steps, costs;
  double shortest_for_waves = Bounds::infinity;
};

Elements survey(const mesh::Mesh& mesh, const Media& media, int order) {
  const Integrator& integrator = Integrator::of(IntegratorKind::linear54);
  std::vector<Stiffness> stiffnesses;
  for (const MaterialSettings& each : media.materials()) stiffnesses.push_back(each.material.stiffness());
  Elements elements;
  for (int index = 0; index < mesh.size(); ++index) {
    const mesh::GlobalElement number{index};
    const mesh::Tetrahedron& element = mesh[number];
    const Material& material = media.material(element.regions);
    const Stiffness& stiffness = stiffnesses[media.material_number(element.regions)];
    const double speed = si::c0 * material.speed() * mesh.factors(number).speed_up();
    const double radius = radius_bound(speed / stable_length_of(mesh.shape(element)), order);
    elements.steps.push_back(integrator.longest_step(radius + stiffness.decay, stiffness.oscillation));
    elements.costs.push_back(element_cost(material, ElementKind::of(number, mesh), order));
    elements.shortest_for_waves = std::min(elements.shortest_for_waves, integrator.longest_step(radius));
  }
  return elements;
}

/// The LTS levels for a given finest step. Constrained elements and periodic neighbours share a level.
class Levelling {
 public:
  Levelling(const mesh::Mesh& mesh, const DisjointSets::Numbering& lumps, const Elements& elements,
            double finest)
      : mesh_(&mesh), lumps_(&lumps), levels_(lumps.count, most_levels - 1), sizes_(lumps.count) {
    for (int element = 0; element < mesh.size(); ++element) {
      lower(element, std::ilogb(std::max(elements.steps[element] / finest, 1.0)));
      ++sizes_[lumps.set_of[element]];
    }
    for (int level = 0; level + 1 < most_levels; ++level) {
      for (int sweep = 0; sweep < 2; ++sweep) absorb_hemmed_in(level);
      hold_neighbours_of(level);
    }
  }

  int of(int element) const { return levels_[lumps_->set_of[element]]; }

  /// The cost per finest step, in element updates, for each choice of the coarsest level.
  std::array<double, most_levels> costs(const Elements& elements, const LaunchCosts& launch_costs) const {
    constexpr double ghost_cost = 0.8;
    std::array<double, most_levels> in_level{}, joints_above{};
    for (int element = 0; element < mesh_->size(); ++element) {
      in_level[of(element)] += elements.costs[element];
      joints_above[of(element)] += neighbours(element, [&](int level) { return level > of(element); });
    }
    std::array<double, most_levels> all{};
    double finer = 0;
    double left = std::accumulate(in_level.begin(), in_level.end(), 0.0);
    for (int level = 0; level < most_levels; ++level) {
      const double launches = level == 0 ? launch_costs.finest : launch_costs.coarser;
      all[level] = finer + std::ldexp(left + launches, -level);
      finer += std::ldexp(in_level[level] + launches + 1.5 * ghost_cost * joints_above[level], -level);
      left -= in_level[level];
    }
    return all;
  }

 private:
  void lower(int element, int level) {
    std::uint8_t& own = levels_[lumps_->set_of[element]];
    own = std::min<int>(own, level);
  }

  int neighbours(int element, const auto& counts) const {
    const auto& faces = mesh_->tetrahedra[element].neighbours;
    return static_cast<int>(std::count_if(faces.begin(), faces.end(), [&](mesh::GlobalFace face) {
      return face.exists() && counts(of(face.element().value()));
    }));
  }

  /// Demotes elements with mostly finer neighbours, which would cost more in LTS interfaces than they save.
  void absorb_hemmed_in(int level) {
    for (int element = 0; element < mesh_->size(); ++element) {
      if (of(element) <= level || sizes_[lumps_->set_of[element]] > 1) continue;
      const int finer = neighbours(element, [&](int other) { return other <= level; });
      if (finer > 0 && finer > neighbours(element, [&](int other) { return other > level; })) {
        lower(element, level);
      }
    }
  }

  void hold_neighbours_of(int level) {
    for (int element = 0; element < mesh_->size(); ++element) {
      if (of(element) != level) continue;
      for (const mesh::GlobalFace face : mesh_->tetrahedra[element].neighbours) {
        if (face.exists()) lower(face.element().value(), level + 1);
      }
    }
  }

  const mesh::Mesh* mesh_;
  const DisjointSets::Numbering* lumps_;
  std::vector<std::uint8_t> levels_;
  std::vector<int> sizes_;
};

DisjointSets::Numbering lumps_of(const mesh::Mesh& mesh) {
  DisjointSets inseparable(mesh.size());
  for (const auto& [a, b] : mesh.partition_constraints) inseparable.join(a.value(), b.value());
  for (const auto& [face, order] : mesh.periodic_faces) {
    inseparable.join(face.element().value(), mesh[face.element()].neighbours[face.face()].element().value());
  }
  return inseparable.numbered();
}

/// The cost below which LTS is worth using, in element updates per shortest step.
double cost_to_beat(const Elements& elements, double shortest, const LevelRequest& request) {
  if (request.is_forced) return Bounds::infinity;
  // A stiff medium is usually an input error, which global stepping reports.
  if (2 * shortest < elements.shortest_for_waves) return 0;
  constexpr double margin = 1.2;
  return (std::accumulate(elements.costs.begin(), elements.costs.end(), 0.0) + request.launches.global) /
         (margin * request.head_start);
}

}  // namespace

double assign_time_levels(const Media& media, const LevelRequest& request, mesh::Mesh& mesh) {
  Elements elements = survey(mesh, media, request.order);
  const double shortest = std::ranges::min(elements.steps);
  double longest = request.longest_step;
  if (request.ends_at_the_median) {
    std::vector<double> steps = elements.steps;
    const auto median = steps.begin() + std::ssize(steps) / 2;
    std::ranges::nth_element(steps, median);
    longest = std::min(longest, *median);
  }
  for (double& step : elements.steps) step = std::min(step, std::max(shortest, longest));
  double best_cost = cost_to_beat(elements, shortest, request);

  // Power-of-two levels cost about 1.4 times as much as giving every element its own step.
  double ideal = 0;
  for (int element = 0; element < mesh.size(); ++element) {
    ideal += elements.costs[element] * shortest / elements.steps[element];
  }
  if (1.4 * ideal + request.launches.finest > best_cost) return 1;

  // A slightly shorter finest step may let the bulk of the mesh rise a level.
  const DisjointSets::Numbering lumps = lumps_of(mesh);
  double best_share = 1;
  for (const double share : {1.0, 0.84, 0.71, 0.59}) {
    const Levelling levels(mesh, lumps, elements, share * shortest * (1 - 1e-9));
    const std::array costs = levels.costs(elements, request.launches);
    const double least = *std::min_element(costs.begin() + 1, costs.end());
    if (least / share >= best_cost) continue;
    best_cost = least / share;
    best_share = share;
    constexpr double negligible = 1.03;
    const auto coarsest = static_cast<int>(
        std::find_if(costs.begin() + 1, costs.end(), [&](double cost) { return cost < negligible * least; }) -
        costs.begin());
    std::vector<std::uint8_t> chosen(mesh.size());
    for (int element = 0; element < mesh.size(); ++element) {
      chosen[element] = std::min(levels.of(element), coarsest);
    }
    mesh.set_levels(std::move(chosen));
  }

  const int coarsest = mesh.outline.level_count() - 1;
  return coarsest == 0 ? 1 : best_share * std::ldexp(mesh.size(), coarsest) / updates_per_stage(mesh.outline);
}

double updates_per_stage(const mesh::MeshOutline& mesh) {
  if (mesh.elements_in_level.empty()) return static_cast<double>(mesh.element_count);
  double updates = 0;
  for (const std::int64_t count : mesh.elements_in_level) updates = 2 * updates + static_cast<double>(count);
  return updates;
}

}  // namespace curlew::dg
