// The RL ladder (Foster network) by which a wall with a memory follows its impedance in time.
#pragma once

#include "dg/space/element_rates.hpp"
#include "em/boundaries/ladder_wall.hpp"

namespace curlew::em {

/// Chooses a ladder network that is accurate down to `lowest_hertz` on every impedance wall. It is finer and
/// reaches lower if its time response is needed, as by SlowTail. All ranks must call it.
dg::WallLadder choose_wall_ladder(const mesh::MeshPart& part, const dg::Media& media, int order,
                                  double lowest_hertz, bool is_followed_in_time,
                                  const parallel::Communicator& ranks);

/// The ladder's highest pole lies above all that the element resolves, but too low to tighten the CFL limit.
inline double top_of_ladder(double crossing_rate, int order) {
  return dg::radius_bound(crossing_rate, order) / 4;
}

/// The ratio between the pole of an end rung and that of its neighbour.
inline double end_gap_of(double spacing) { return 1 + std::exp(spacing / 2) + std::exp(spacing); }

/// A rational approximation of √s, for |s| up to about 1.
template <class T>
struct Ladder {
  std::vector<Rung<T>> rungs;
  T total_resistance = 0;
};

/// Approximates √s = (1/π) ∫ √p s / (s + p) d(ln p) by the trapezoidal rule, with one rung per point. Each
/// end rung matches the first two moments of the truncated tail. The real part is within 0.3% for ω from 0.1
/// down to 2.5 times the last pole but one.
template <class T>
Ladder<T> make_ladder(const dg::WallLadder& layout) {
  const int rungs = layout.rungs;
  const double spacing = layout.spacing, root_ratio = std::exp(spacing / 2), end_gap = end_gap_of(spacing);
  Ladder<T> ladder{std::vector<Rung<T>>(rungs)};
  const auto set = [&](int rung, double resistance, double pole) {
    ladder.rungs[rung] = {static_cast<T>(resistance), static_cast<T>(pole)};
    ladder.total_resistance += ladder.rungs[rung].resistance;
  };
  for (int rung = 1; rung + 1 < rungs; ++rung) {
    const double pole = std::exp(-spacing * (rung - 1)) / end_gap;
    const double resistance = spacing / std::numbers::pi * std::sqrt(pole);
    set(rung, resistance, pole);
    if (rung == 1) set(0, resistance * end_gap / (root_ratio - 1), 1);
    if (rung + 2 == rungs) set(rungs - 1, resistance / (root_ratio - 1), pole / end_gap);
  }
  return ladder;
}

}  // namespace curlew::em
