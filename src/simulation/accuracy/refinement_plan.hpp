// Chooses the order and the sizes that should reach an accuracy in the least time.
#pragma once

#include "simulation/accuracy/error_budget.hpp"

namespace curlew::simulation {

struct RefinementGoal {
  int order;          ///< of the pass that gave the indicators
  int highest_order;  ///< that the next may have
  bool may_remesh;
  double error_share;  ///< the error wanted, over the present one
};

struct RefinementPlan {
  int order;
  std::vector<double> size_factors;  ///< by vertex; empty if the mesh stays
  double error_share;                ///< as forecast
  double element_growth, memory_growth, time_growth;
};

/// The mesh must be the one whose elements have the indicators. There is no plan if nothing can be refined.
std::optional<RefinementPlan> plan_refinement(const mesh::Mesh& mesh, const CaseSettings& settings,
                                              std::span<const ErrorIndicator> indicators,
                                              const RefinementGoal& goal);

}  // namespace curlew::simulation
