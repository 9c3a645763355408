#include "em/boundaries/wall_ladder.hpp"

#include <algorithm>

#include "dg/space/element_rates.hpp"

namespace curlew::em {
namespace {

/// The ratio between the pole of an end rung and that of its neighbour.
double end_gap_of(double spacing) { return 1 + std::exp(spacing / 2) + std::exp(spacing); }

}  // namespace

double top_of_ladder(double crossing_rate, int order) { return dg::radius_bound(crossing_rate, order) / 4; }

template <class T>
Ladder<T> make_ladder(const dg::WallLadder& layout) {
  const int rungs = layout.rungs;
  const double spacing = layout.spacing, root_ratio = std::exp(spacing / 2), end_gap = end_gap_of(spacing);
  Ladder<T> ladder{rungs};
  const auto set = [&](int rung, double resistance, double pole) {
    ladder.resistances[rung] = static_cast<T>(resistance);
    ladder.poles[rung] = static_cast<T>(pole);
    ladder.total_resistance += ladder.resistances[rung];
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

template Ladder<float> make_ladder(const dg::WallLadder&);
template Ladder<double> make_ladder(const dg::WallLadder&);

dg::WallLadder choose_wall_ladder(const mesh::MeshPart& part, const dg::Media& media, int order,
                                  double lowest_hertz, bool is_followed_in_time,
                                  const parallel::Communicator& ranks) {
  double crossing = 0;  // in 1/s
  for (const mesh::PartElement& element : part.elements) {
    const auto is_metal = [&](const mesh::FaceNeighbour& neighbour) {
      return media.wall_is(&dg::Boundary::has_memory, neighbour);
    };
    if (std::none_of(element.faces.begin(), element.faces.end(), is_metal)) continue;
    crossing =
        std::max(crossing, si::c0 * media.material(element.regions).speed() / inradius_of(element.corners));
  }
  dg::WallLadder ladder;
  if (is_followed_in_time) ladder.spacing = 0.7;
  const double slowest_pole = two_pi * lowest_hertz / (is_followed_in_time ? 30 : 2.5);
  const double range = top_of_ladder(ranks.max(crossing), order) / end_gap_of(ladder.spacing) / slowest_pole;
  ladder.rungs = static_cast<int>(std::clamp<double>(3 + std::ceil(std::log(range) / ladder.spacing),
                                                     ladder.rungs, Ladder<float>::most_rungs));
  return ladder;
}

}  // namespace curlew::em
