// The RL ladder (Foster network) by which a wall with a memory follows its impedance in time.
#pragma once

#include "dg/space/discretisation.hpp"
#include "em/boundaries/conductor_wall.hpp"

namespace curlew::em {

/// Chooses a ladder network that is accurate down to `lowest_hertz` on every impedance wall. It is finer and
/// reaches lower if its time response is needed, as by SlowTail. All ranks must call it.
dg::WallLadder choose_wall_ladder(const mesh::MeshPart& part, const dg::Media& media, int order,
                                  double lowest_hertz, bool is_followed_in_time,
                                  const parallel::Communicator& ranks);

/// The ladder's highest pole lies above all that the element resolves, but too low to tighten the CFL limit.
double top_of_ladder(double crossing_rate, int order);

/// Approximates √s = (1/π) ∫ √p s / (s + p) d(ln p) by the trapezoidal rule, with one rung per point. Each
/// end rung matches the first two moments of the truncated tail. The real part is within 0.3% for ω from 0.1
/// down to 2.5 times the last pole but one.
template <class T>
Ladder<T> make_ladder(const dg::WallLadder& layout);

}  // namespace curlew::em
