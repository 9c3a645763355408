// The error of the electrodes' field, from the highest degree of each element's polynomials.
#pragma once

#include "em/statics/electrodes.hpp"
#include "simulation/accuracy/error_budget.hpp"

namespace curlew::simulation {

/// The elements that touch a sharp edge, in ascending order.
std::vector<std::int32_t> find_elements_at_sharp_edges(const mesh::Mesh& mesh, const dg::Media& media);

/// The largest relative error of: the field's rms value away from sharp edges, the field at each probe, the
/// emitted current, and four times that of each capacitance.
struct StaticError {
  /// `displacements` are those of `find_displacements`, for this rank's elements. It is collective.
  StaticError(const em::Electrodes& electrodes, const StaticUses& uses, const dg::Discretisation& space,
              const std::vector<double>& displacements, const std::vector<std::int32_t>& at_sharp_edges,
              Log& log);

  double scheme = 0, geometry = 0;
  double of_sharp_emitters = 0;            ///< the share of the current that no mesh would get right
  std::vector<ErrorIndicator> indicators;  ///< of this rank's elements
};

}  // namespace curlew::simulation
