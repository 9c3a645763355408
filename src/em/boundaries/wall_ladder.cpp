#include "em/boundaries/wall_ladder.hpp"

#include <algorithm>

namespace curlew::em {

dg::WallLadder choose_wall_ladder(const mesh::MeshPart& part, const dg::Media& media, int order,
                                  double lowest_hertz, bool is_followed_in_time,
                                  const parallel::Communicator& ranks) {
  double crossing = 0;  // in 1/s
  for (const mesh::PartElement& element : part.elements) {
    const auto is_metal = [&](const mesh::FaceNeighbour& neighbour) {
      return media.wall_is(&dg::Boundary::has_memory, neighbour);
    };
    if (std::ranges::none_of(element.faces, is_metal)) continue;
    crossing = std::max(crossing, si::c0 * media.speed(element) / inradius_of(element.corners));
  }
  dg::WallLadder ladder;
  if (is_followed_in_time) ladder.spacing = 0.7;
  const double slowest_pole = two_pi * lowest_hertz / (is_followed_in_time ? 30 : 2.5);
  const double range = top_of_ladder(ranks.max(crossing), order) / end_gap_of(ladder.spacing) / slowest_pole;
  constexpr int most_rungs = 40;
  ladder.rungs = static_cast<int>(
      std::clamp<double>(3 + std::ceil(std::log(range) / ladder.spacing), ladder.rungs, most_rungs));
  return ladder;
}

}  // namespace curlew::em
