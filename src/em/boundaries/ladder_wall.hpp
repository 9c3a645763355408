// Advances the ladders of resistors and inductors that give a wall its impedance.
#pragma once

#include "device/launch.hpp"
#include "physics/out_of_line.hpp"
#include "physics/term_views.hpp"

namespace curlew::em {

/// A resistor in parallel with an inductor.
template <class T>
struct Rung {
  T resistance, pole;
};

/// One item is a run of nodes in one column. A team shares out their rungs, since one thread would take
/// longer over a node than the main kernel does over a small mesh. The state, the inductors' currents, is
/// [ladder][rung][node].
///
/// A `Wall` gives each node's `rungs_of` a ladder and its `rate_unit`. Its `solve` takes each ladder's drop
/// as it would be without any current from outside, sets the ghosts, and gives the currents.
template <class T, template <class> class Wall>
struct LadderWall {
  static constexpr int nodes_per_item = 32, rows = 8, most_ladders = 4, items_per_thread = 8;

  /// A row is one slice of one ladder's rungs.
  struct Scratch {
    T drops[rows][nodes_per_item], currents[most_ladders][nodes_per_item];
  };

  Wall<T> wall;
  int ladders, rungs;  ///< of a node, which has 2 or 4; and of a ladder
  int all_nodes, first_node, end_node;
  kernels::TermState<T> state;

  CURLEW_HOST_DEVICE int items_per_column() const { return groups_of(nodes_per_item, end_node - first_node); }

  CURLEW_HOST_DEVICE void operator()(std::int64_t item, const device::Team& team, Scratch& scratch) const {
    const int column = static_cast<int>(item) / items_per_column();
    const int first = first_node + (static_cast<int>(item) - column * items_per_column()) * nodes_per_item;
    const int count = std::min(end_node - first, int{nodes_per_item});
    const auto for_each_slice = [&](const auto& visit) {
      constexpr int per_row = nodes_per_item / width;
      team.for_each(rows * per_row, [&](int i) {
        const int row = i / per_row, lane = i % per_row * width;
        if (lane < count) {
          visit(slice_of(row, first + lane, std::min(count - lane, int{width}), column), row, lane);
        }
      });
    };

    for_each_slice(
        [&](const Slice& slice, int row, int lane) { find_drops(slice, &scratch.drops[row][lane]); });
    team.for_each(count, [&](int lane) {
      T drops[most_ladders], currents[most_ladders] = {};
      CURLEW_UNROLL
      for (int i = 0; i < most_ladders; ++i) {
        drops[i] = scratch.drops[i][lane] + scratch.drops[i + most_ladders][lane];
      }
      if (ladders == 2) {
        drops[0] += drops[2];
        drops[1] += drops[3];
      }
      wall.solve(first + lane, column, drops, currents);
      CURLEW_UNROLL
      for (int i = 0; i < most_ladders; ++i) scratch.currents[i][lane] = currents[i];
    });
    for_each_slice([&](const Slice& slice, int /*row*/, int lane) {
      advance(slice, &scratch.currents[slice.ladder][lane]);
    });
  }

 private:
  // A GPU's thread takes one node, and reads several rungs at a time. A CPU's sweeps all nodes, rung by rung.
#ifdef __CUDA_ARCH__
  static constexpr int width = 1, at_a_time = 4;
#else
  static constexpr int width = nodes_per_item, at_a_time = 1;
#endif

  /// Some rungs of one ladder, at some nodes.
  struct Slice {
    int ladder, first_rung, end_rung, first_node, nodes;
    std::int64_t start;  ///< of the ladder at the first node, in the state
  };

  CURLEW_HOST_DEVICE Slice slice_of(int row, int node, int nodes, int column) const {
    const int ladder = row & (ladders - 1), index = row >> ladders / 2;
    return {ladder,
            rungs * index * ladders / rows,
            rungs * (index + 1) * ladders / rows,
            node,
            nodes,
            state.start_of(column) + std::int64_t{ladder} * rungs * all_nodes + node};
  }
  CURLEW_HOST_DEVICE std::int64_t place(const Slice& slice, int rung, int lane) const {
    return slice.start + std::int64_t{rung} * all_nodes + lane;
  }

  CURLEW_HOST_DEVICE void find_drops(const Slice& slice, T* drops) const {
    T sums[width] = {};
    for (int start = slice.first_rung; start < slice.end_rung; start += at_a_time) {
      for (int lane = 0; lane < (width == 1 ? 1 : slice.nodes); ++lane) {
        const Rung<T>* const own = wall.rungs_of(slice.first_node + lane, slice.ladder);
        CURLEW_UNROLL
        for (int i = 0; i < at_a_time; ++i) {
          const int k = i == 0 ? start : std::min(start + i, slice.end_rung - 1);
          const T drop = own[k].resistance * state.peek(place(slice, k, lane));
          sums[lane] += k == start + i ? drop : 0;
        }
      }
    }
    for (int lane = 0; lane < width; ++lane) drops[lane] = sums[lane];
  }

  CURLEW_HOST_DEVICE void advance(const Slice& slice, const T* currents) const {
    const kernels::TermState<T> own_state = state;  // No store can alias a copy.
    for (int start = slice.first_rung; start < slice.end_rung; start += at_a_time) {
      for (int lane = 0; lane < (width == 1 ? 1 : slice.nodes); ++lane) {
        const Rung<T>* const own = wall.rungs_of(slice.first_node + lane, slice.ladder);
        // All loads come before the first store, which might alias them.
        typename kernels::TermState<T>::template Variable<> in_inductors[at_a_time];
        T rates[at_a_time];
        CURLEW_UNROLL
        for (int i = 0; i < at_a_time; ++i) {
          const int k = i == 0 ? start : std::min(start + i, slice.end_rung - 1);
          in_inductors[i] = own_state.load(place(slice, k, lane));
          rates[i] = wall.rate_unit(slice.first_node + lane) * own[k].pole *
                     (currents[lane] - in_inductors[i].value);
        }
        CURLEW_UNROLL
        for (int i = 0; i < at_a_time; ++i) {
          if (start + i < slice.end_rung) {
            own_state.advance(place(slice, start + i, lane), in_inductors[i], rates[i]);
          }
        }
      }
    }
  }
};

}  // namespace curlew::em
