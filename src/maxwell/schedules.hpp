// The order in which each pipeline takes one time level through a stage.
#pragma once

#include "device/launch.hpp"
#include "maxwell/operator_data.hpp"
#include "maxwell/term_list.hpp"

namespace curlew {

/// What the parts of one stage share.
template <class T, class Kernels>
struct StageWork {
  Device& device;
  const Kernels& kernels;
  LevelTiles tiles;
  typename TermList<T>::InStage terms;
  OperatorInput<T> input;
  LowStorageUpdate<T> update;

  FieldView<T> residual() const { return {update.residual, kernels.residual_layout()}; }
  FieldView<T> next() const { return {update.next_fields, kernels.field_layout()}; }
};

/// A whole stage in one kernel: the interior during the exchange, and the rim after it.
///
/// Terms add to the residual before the kernel reads it. In a stage where it does not, they amend what it
/// wrote instead, so that the elements without a term never pay for them.
struct Fused {
  static constexpr bool stores_rates = false;

  static TileRange overlapped_tiles(const LevelTiles& tiles) { return tiles.interior; }

  static void prepare(const auto& work) {
    if (work.update.reads_residual) work.terms.add_rates({{work.residual(), work.update.dt}, {}});
  }

  static void during_exchange(TileRange tiles, const auto& work) {
    if (tiles.size() > 0) work.kernels.whole_stage(tiles, work.input, work.update);
  }

  template <class T, class Kernels>
  static void after_exchange(const StageWork<T, Kernels>& work) {
    const LowStorageUpdate<T>& update = work.update;
    during_exchange(work.tiles.rim, work);
    if (update.reads_residual) return;
    work.terms.add_rates(
        {{work.next(), update.b * update.dt},
         {update.writes_residual ? work.residual() : FieldView<T>{}, update.next_a * update.dt}});
  }
};

/// The volume kernel during the exchange; then the surface kernel, the weights, the terms and the update.
struct Split {
  static constexpr bool stores_rates = true;

  static TileRange overlapped_tiles(const LevelTiles& tiles) { return tiles.all(); }

  /// They go in whichever array the update does not read.
  static auto rates_of(const auto& work) { return work.update.adds_to_next ? work.residual() : work.next(); }

  static void prepare(const auto& /*work*/) {}

  static void during_exchange(TileRange tiles, const auto& work) {
    work.kernels.set_volume_rates(tiles, work.input, rates_of(work).values);
  }

  template <class T, class Kernels>
  static void after_exchange(const StageWork<T, Kernels>& work) {
    const FieldView<T> rates = rates_of(work);
    const TileRange tiles = work.tiles.all();
    work.kernels.add_surface_rates(tiles, work.input, rates.values);
    work.kernels.weigh_rates(rates.values);
    work.terms.add_rates({{rates, 1}, {}});
    const auto runs_in = [&](int tile_count) {
      return rates.layout.tile_start(tile_count) / UpdateRuns<T>::run_length;
    };
    for_each(work.device, runs_in(tiles.size()),
             UpdateRuns<T>{work.update, work.input.fields, rates.values, rates.layout, runs_in(tiles.begin)});
  }
};

}  // namespace curlew
