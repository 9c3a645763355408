// A track-length tally that PIC particles score in as they move.
#pragma once

#include "tally/scoring/chords.hpp"
#include "tally/scoring/grid_walk.hpp"
#include "tally/scoring/mesh_walk.hpp"
#include "tally/scoring/scoring.hpp"

namespace curlew::particles {

struct LiveTally {
  /// A particle's batch is id mod `batches`. A prime lets evenly spaced ids fill all the batches.
  static constexpr int batches = 31;
  enum class On { own_elements, grid, mesh };

  On on;
  tally::GridCells grid;
  tally::MeshCells mesh;
  int cells;
  double sagitta;
  const std::uint8_t* takes;  ///< whether each kind of particle is scored
  const double* energy_edges;
  int bins;
  tally::ResponseView response;
  double* sums;  ///< [flux, any response, each bin][cell][batch]

  CURLEW_HOST_DEVICE static int batch_of(std::int64_t id) {
    return static_cast<int>((id % batches + batches) % batches);
  }
  CURLEW_HOST_DEVICE int first_bin() const { return response.count > 0 ? 2 : 1; }

  /// Scores one step, which must lie within one element.
  CURLEW_OUT_OF_LINE void score(const tally::StepCurve& curve, int element, std::int64_t id,
                                double weight) const {
    const int count = curve.chords(sagitta, bins > 0 || response.count > 0);
    for (int i = 0; i < count; ++i) {
      const tally::Segment chord = curve.chord(i, count);
      if (chord.weight == 0 ||
          (bins > 0 && (chord.energy < energy_edges[0] || chord.energy > energy_edges[bins]))) {
        continue;
      }
      const double whole = weight * chord.weight * norm(chord.end - chord.start);
      const auto add = [&](int cell, double share) {
        add_to(cell, batch_of(id), share * whole, chord.energy);
      };
      if (on == On::own_elements) add(element, 1);
      if (on == On::grid) grid.walk(chord, tally::part_in(grid.bounds, chord), add);
      if (on == On::mesh) mesh.walk(chord, tally::part_in(mesh.bounds, chord), add);
    }
  }

 private:
  CURLEW_OUT_OF_LINE void add_to(int cell, int batch, double length, double energy) const {
    const auto sum = [&](std::int64_t quantity) -> double& {
      return sums[(quantity * cells + cell) * batches + batch];
    };
    kernels::atomic_add(sum(0), length);
    if (response.count > 0) kernels::atomic_add(sum(1), length * response(energy));
    if (bins > 0) {
      kernels::atomic_add(sum(first_bin() + tally::ResponseView::interval_of(energy, energy_edges, bins)),
                          length);
    }
  }
};

}  // namespace curlew::particles
