#include "simulation/accuracy/refinement_plan.hpp"

#include "dg/cfl/element_cost.hpp"
#include "dg/edges/sheet_thickness.hpp"
#include "dg/edges/wedge.hpp"

namespace curlew::simulation {
namespace {

/// One pass's indicators say little about elements that are much smaller than its own.
constexpr double least_factor = 0.35;

/// The elements around a vertex, which shrink together by a factor s. Their errors and cost are powers of it.
struct Patch {
  ErrorIndicator errors;
  double elements = 0, cost = 0;
  bool is_singular = false;  ///< whether it lies on a sharp edge
  double least = least_factor;

  double decay() const { return errors.scheme > 0 ? errors.at_next_order / errors.scheme : 0; }
  /// At an edge, the elements multiply only along it and in a few layers around it.
  double count_power() const { return is_singular ? 2.1 : 3; }
  double error_power(int order) const {
    return is_singular ? 1.2 : std::clamp(-1.7 * std::log2(decay()), 2.0, 2.0 * order + 1);
  }
  double error_at(int order, int earlier_order) const {
    const double by_degree = std::pow((earlier_order + 1.0) / (order + 1), 2);
    return errors.scheme *
           (is_singular ? by_degree : std::min(by_degree, std::pow(0.6 * decay(), order - earlier_order)));
  }
};

constexpr double geometry_power = 4;

/// Beyond this, only a higher order refines a sheet with a thickness.
void leave_room_for_metal(const mesh::Mesh& mesh, const dg::Media& media, std::vector<Patch>& patches) {
  for (const dg::ThickFace& thick : thick_faces_of(mesh, media)) {
    const mesh::GlobalFace face = thick.face;
    const auto vertex = [&](int i) {
      return mesh[face.element()].vertices[corner_of_face(face.face(), i % 3)];
    };
    double edge = 0;
    for (int i = 0; i < 3; ++i) edge += norm(mesh.vertices[vertex(i)] - mesh.vertices[vertex(i + 1)]) / 3;
    for (int i = 0; i < 3; ++i) {
      double& least = patches[vertex(i)].least;
      least = std::clamp(dg::least_edge_over_thickness * thick.thickness / edge, least, 1.0);
    }
  }
}

std::vector<Patch> patches_of(const mesh::Mesh& mesh, const CaseSettings& settings,
                              std::span<const ErrorIndicator> indicators, int order) {
  Log quiet;
  const dg::Media media(mesh.outline, settings.em.materials, settings.em.boundaries, quiet,
                        settings.em.port_surfaces());
  std::vector<Patch> patches(mesh.vertices.size());
  for (const dg::Wedge& wedge : find_wedges(mesh, media)) {
    for (const int vertex : wedge.vertices) {
      patches[vertex].is_singular = patches[vertex].is_singular || wedge.is_sharp();
    }
  }
  leave_room_for_metal(mesh, media, patches);
  for (auto indicator = indicators.begin(); const mesh::Tetrahedron& element : mesh.tetrahedra) {
    const dg::Material& material = media.material(element.regions);
    const double cost = dg::element_cost(material, {element.curved_shape >= 0}, order) * material.speed() /
                        inradius_of(mesh.corners(element));
    const auto singular = static_cast<double>(
        std::ranges::count_if(element.vertices, [&](int vertex) { return patches[vertex].is_singular; }));
    for (const int vertex : element.vertices) {
      Patch& patch = patches[vertex];
      const double share = singular == 0 ? 0.25 : patch.is_singular ? 1 / singular : 0;
      patch.errors.add(
          {share * indicator->scheme, indicator->geometry / 4, share * indicator->at_next_order});
      patch.elements += 0.25;
      patch.cost += cost / 4;
    }
    ++indicator;
  }
  return patches;
}

/// The nodes, times the steps that the CFL limit asks for.
double work_at(int order) { return element::nodes_per_element(order) * std::pow(order + 3, 2); }

/// Refines each patch as far as that gains `price` in error for each unit of cost.
RefinementPlan plan_at(double price, int order, const std::vector<Patch>& patches,
                       const RefinementGoal& goal) {
  RefinementPlan plan{order, std::vector(patches.size(), 1.0), 0, 0, 0, 0};
  double error = 0, elements = 0, cost = 0;
  for (auto factor = plan.size_factors.begin(); const Patch& patch : patches) {
    const double scheme = patch.error_at(order, goal.order), power = patch.error_power(order),
                 cost_power = patch.count_power() + 1;
    const auto best_for = [&](double own, double own_power) {
      return std::pow(price * cost_power * patch.cost / (own_power * own), 1 / (own_power + cost_power));
    };
    const double s = *factor++ = std::max(
        std::fmin(std::fmin(best_for(scheme, power), best_for(patch.errors.geometry, geometry_power)), 1.0),
        patch.least);
    plan.error_share += scheme * std::pow(s, power) + patch.errors.geometry * std::pow(s, geometry_power);
    plan.element_growth += patch.elements * std::pow(s, -patch.count_power());
    plan.time_growth += patch.cost * std::pow(s, -cost_power);
    error += patch.errors.scheme + patch.errors.geometry;
    elements += patch.elements;
    cost += patch.cost;
  }
  plan.error_share /= error;
  plan.element_growth /= elements;
  plan.memory_growth =
      plan.element_growth * element::nodes_per_element(order) / element::nodes_per_element(goal.order);
  plan.time_growth *= work_at(order) / work_at(goal.order) / cost;
  return plan;
}

RefinementPlan cheapest_at(int order, const std::vector<Patch>& patches, const RefinementGoal& goal) {
  RefinementPlan same_mesh = plan_at(INFINITY, order, patches, goal);
  same_mesh.size_factors.clear();
  // A new mesh differs everywhere by chance, so a small gain is not worth one.
  constexpr double leeway = 1.25;
  if (!goal.may_remesh || same_mesh.error_share <= (order > goal.order ? leeway : 1) * goal.error_share) {
    return same_mesh;
  }
  double high = 0;
  for (const Patch& patch : patches) {
    if (patch.cost > 0) {
      high = std::max(high, 10 * (patch.errors.scheme + patch.errors.geometry) / patch.cost);
    }
  }
  double low = 1e-8 * high;
  while (high > 1.05 * low) {
    const double middle = std::sqrt(low * high);
    (plan_at(middle, order, patches, goal).error_share > goal.error_share ? high : low) = middle;
  }
  return plan_at(low, order, patches, goal);
}

}  // namespace

std::optional<RefinementPlan> plan_refinement(const mesh::Mesh& mesh, const CaseSettings& settings,
                                              std::span<const ErrorIndicator> indicators,
                                              const RefinementGoal& goal) {
  const std::vector<Patch> patches = patches_of(mesh, settings, indicators, goal.order);
  std::optional<RefinementPlan> best;
  // A plan that falls short is charged for the pass that must follow it.
  const auto time_to_goal = [&](const RefinementPlan& plan) {
    // A new mesh costs more than foreseen and gains less, since the indicators are noisy.
    constexpr double for_remeshing = 2.5;
    return plan.time_growth * (plan.size_factors.empty() ? 1 : for_remeshing) *
           std::pow(std::max(1.0, plan.error_share / goal.error_share), 1.5);
  };
  for (int order = goal.order + (goal.may_remesh ? 0 : 1);
       order <= std::min(goal.order + (goal.may_remesh ? 2 : 1), goal.highest_order); ++order) {
    RefinementPlan plan = cheapest_at(order, patches, goal);
    constexpr double least_gain = 0.9;
    if (plan.error_share < least_gain && (!best || time_to_goal(plan) < time_to_goal(*best))) {
      best = std::move(plan);
    }
  }
  return best;
}

}  // namespace curlew::simulation
