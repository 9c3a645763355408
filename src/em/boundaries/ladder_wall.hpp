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
  static constexpr int nodes_per_item = 32, rows = 8, most_ladders = 4;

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
      team.for_each(rows * nodes_per_item, [&](int i) {
        const int row = i / nodes_per_item, lane = i % nodes_per_item;
        if (lane < count) visit(slice_of(row, first + lane, column), row, lane);
      });
    };

    for_each_slice(
        [&](const Slice& slice, int row, int lane) { scratch.drops[row][lane] = stored_drop(slice); });
    team.for_each(count, [&](int lane) {
      T drops[most_ladders], currents[most_ladders] = {};
      CURLEW_UNROLL
      for (int i = 0; i < most_ladders; ++i)
        drops[i] = scratch.drops[i][lane] + scratch.drops[i + most_ladders][lane];
      if (ladders == 2) {
        drops[0] += drops[2];
        drops[1] += drops[3];
      }
      wall.solve(first + lane, column, drops, currents);
      CURLEW_UNROLL
      for (int i = 0; i < most_ladders; ++i) scratch.currents[i][lane] = currents[i];
    });
    for_each_slice([&](const Slice& slice, int row, int lane) {
      advance(slice, scratch.currents[row & (ladders - 1)][lane], wall.rate_unit(first + lane));
    });
  }

 private:
  static constexpr int at_a_time = 4;

  struct Slice {
    const Rung<T>* rungs;
    int count;
    std::int64_t first;
  };

  CURLEW_HOST_DEVICE Slice slice_of(int row, int node, int column) const {
    const int ladder = row & (ladders - 1), index = row >> ladders / 2;
    const int begin = rungs * index * ladders / rows, end = rungs * (index + 1) * ladders / rows;
    return {wall.rungs_of(node, ladder) + begin, end - begin,
            state.start_of(column) + std::int64_t{ladder * rungs + begin} * all_nodes + node};
  }

  CURLEW_HOST_DEVICE T stored_drop(const Slice& slice) const {
    T drop = 0;
    for (int start = 0; start < slice.count; start += at_a_time) {
      CURLEW_UNROLL
      for (int i = 0; i < at_a_time; ++i) {
        const int k = std::min(start + i, slice.count - 1);
        const T own = slice.rungs[k].resistance * state.peek(slice.first + std::int64_t{k} * all_nodes);
        drop += start + i < slice.count ? own : 0;
      }
    }
    return drop;
  }

  CURLEW_HOST_DEVICE void advance(const Slice& slice, T current, T rate_unit) const {
    for (int start = 0; start < slice.count; start += at_a_time) {
      // All loads come before the first store, which might alias them.
      typename kernels::TermState<T>::template Variable<> in_inductors[at_a_time];
      T poles[at_a_time];
      CURLEW_UNROLL
      for (int i = 0; i < at_a_time; ++i) {
        const int k = std::min(start + i, slice.count - 1);
        in_inductors[i] = state.load(slice.first + std::int64_t{k} * all_nodes);
        poles[i] = rate_unit * slice.rungs[k].pole;
      }
      CURLEW_UNROLL
      for (int i = 0; i < at_a_time; ++i) {
        if (start + i >= slice.count) break;
        state.advance(slice.first + std::int64_t{start + i} * all_nodes, in_inductors[i],
                      poles[i] * (current - in_inductors[i].value));
      }
    }
  }
};

}  // namespace curlew::em
