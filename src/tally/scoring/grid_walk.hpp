// Traces a segment through a rectilinear grid.
#pragma once

#include "tally/segment.hpp"

namespace curlew::tally {

/// The cells are [x][y][z]. A segment that lies in the face between two cells belongs to the upper one.
struct GridCells {
  static constexpr bool is_a_grid = true;

  Bounds bounds;
  const double* edges[3];
  int counts[3];
  double diameter;  ///< of the largest cell

  /// Calls `visit(cell, share)` for each cell that `part` crosses, in order. The shares sum to its length.
  CURLEW_HOST_DEVICE void walk(const Segment& segment, const Stretch& part, auto& visit) const {
    Axis x(edges[0], counts[0], segment.start.x, segment.end.x, part.from);
    Axis y(edges[1], counts[1], segment.start.y, segment.end.y, part.from);
    Axis z(edges[2], counts[2], segment.start.z, segment.end.z, part.from);
    for (double at = part.from; at < part.to;) {
      const double next = std::min({x.next, y.next, z.next, part.to});
      if (next > at) {
        visit((x.cell * counts[1] + y.cell) * counts[2] + z.cell, next - at);
        at = next;
      }
      x.pass(next);
      y.pass(next);
      z.pass(next);
    }
  }

 private:
  struct Axis {
    const double* edges;
    int count;
    double start, inverse_run;
    int step;
    int cell = 0;
    double next = 0;  ///< where the segment leaves the cell for another

    CURLEW_HOST_DEVICE Axis(const double* all, int cells, double from, double to, double share)
        : edges(all), count(cells), start(from), inverse_run(1 / (to - from)), step(to > from ? 1 : -1) {
      const double first = from + share * (to - from);
      for (int high = count; high - cell > 1;) {
        const int middle = (cell + high) / 2;
        (first < edges[middle] ? high : cell) = middle;
      }
      look_ahead();
      if (!std::isfinite(inverse_run)) next = Bounds::infinity;
    }

    CURLEW_HOST_DEVICE void pass(double share) {
      if (next > share) return;
      cell += step;
      look_ahead();
    }

    CURLEW_HOST_DEVICE void look_ahead() {
      const int edge = step > 0 ? cell + 1 : cell;
      next = edge > 0 && edge < count ? (edges[edge] - start) * inverse_run : double{Bounds::infinity};
    }
  };
};

}  // namespace curlew::tally
