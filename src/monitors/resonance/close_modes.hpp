#pragma once

#include <functional>

#include "monitors/monitor.hpp"
#include "monitors/resonance/rayleigh_ritz.hpp"
#include "monitors/resonance/trial_basis.hpp"

namespace curlew::monitors {

/// Round-off and the mesh would choose any mixtures of degenerate modes. The pairs that this returns keep
/// unlike modes apart, and like ones are orthogonal and follow the axes. `rate_of` gives jω, less the decay
/// rate. All ranks must call it.
std::vector<RitzPair> with_degenerate_ones_parted(std::vector<RitzPair> pairs, const TrialBasis& basis,
                                                  const std::function<Complex(const RitzPair&)>& rate_of,
                                                  const dg::Discretisation& space);

/// The pairs among some modes that the mesh's error could mix. `currents` are their `wall_currents` at equal
/// energies, and `rates` are as above. All ranks must call it.
std::vector<CloseModes> close_modes_among(const std::vector<Complex>& rates,
                                          const std::vector<std::vector<Complex>>& currents,
                                          const parallel::Communicator& ranks);

}  // namespace curlew::monitors
