#include "dg/access/moving_window.hpp"

#include "dg/time/system.hpp"

namespace curlew::dg {

MovingWindow::MovingWindow(Solver& solver)
    : solver_(&solver), reaches_(solver.space().tiling.slot_count() / kernels::tile_size) {
  const Discretisation& space = solver.space();
  for (int index = 0; index < space.part.size(); ++index) {
    const mesh::PartElement& element = space.part.elements[index];
    const Material& material = space.media.material(element.regions);
    // The scheme's precursors die out within an element or two. A medium's term adds to its elements in every
    // stage, so they never rest.
    const double margin =
        material.is_pml || material.carries_currents() ? Bounds::infinity : longest_edge_of(element.corners);
    Reach& reach = reaches_[space.tiling.slot(index) / kernels::tile_size];
    for (const Point& corner : element.corners) {
      reach = {std::min(reach.low, corner.z - margin), std::max(reach.high, corner.z + margin)};
    }
  }
}

void MovingWindow::cover(double low, double high) const {
  const auto is_within = [&](const Reach& reach) { return reach.low <= high && reach.high >= low; };
  // A short gap costs less than a launch.
  const std::int64_t least_gap = 4 + std::ranges::count_if(reaches_, is_within) / 16;
  std::vector<kernels::TileRange> runs;
  for (int tile = 0; tile < std::ssize(reaches_); ++tile) {
    if (!is_within(reaches_[tile])) continue;
    if (runs.empty() || tile - runs.back().end >= least_gap) runs.push_back({tile, tile});
    runs.back().end = tile + 1;
  }
  solver_->visit([&](auto& system) { system.stepper.move_window(runs); });
}

}  // namespace curlew::dg
