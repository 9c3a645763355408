// The terms that fill elements, the PML and the media's currents, as data for a main kernel that applies
// them.
#pragma once

#include "physics/pml.hpp"

namespace curlew::kernels {

template <class T>
struct BulkTerm {
  bool is_pml;
  PmlAdes<T> pml;
  MediumAdes<T> currents;
  std::int64_t column_size;  ///< of its state
};

/// An element's term among those of its time level, and its entry in that term's list.
struct alignas(8) BulkPlace {
  int term = -1, entry = 0;
};

template <class T>
struct StateAddress {
  T* values;
};

/// The bulk terms of one time level, in one stage.
template <class T>
struct BulkView {
  TileRange tiles;           ///< of the batch; no other tile has a term
  const BulkPlace* places;   ///< for one column's slots in those tiles
  const BulkTerm<T>* terms;  ///< by their numbers, as are the addresses of their states
  const StateAddress<T>*states, *next_states, *residuals;

  CURLEW_HOST_DEVICE BulkPlace place(int slot, Batch batch) const {
    return tiles.contains(slot / tile_size) ? places[batch.plain_slot(slot - tiles.begin * tile_size)]
                                            : BulkPlace{};
  }

  /// `update` is that of the fields.
  CURLEW_HOST_DEVICE TermState<T> state(int term, LowStorageUpdate<T> update) const {
    update.next_fields = next_states[term].values;
    update.residual = residuals != nullptr ? residuals[term].values : nullptr;
    return {states[term].values, terms[term].column_size, update};
  }
};

}  // namespace curlew::kernels
