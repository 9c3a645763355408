#pragma once

#include <span>

#include "maxwell/graph_parameters.hpp"
#include "physics/low_storage_update.hpp"
#include "physics/lts_interface.hpp"

namespace curlew {

/// Which terms join the curl and the flux. The homogeneous operator has them all, but with the driven
/// currents, the incident waves and the ports' drives switched off. With none, the terms' ghosts keep
/// their values, which are zero until the terms first act.
enum class Terms { all, homogeneous, none };

/// One application of the operator to one time level. Auxiliary variables have an array for each term.
template <class T>
struct LevelStage {
  FieldView<const T> fields;
  std::span<const Buffer<T>> auxiliary;

  // The sink for the rates. The update's coefficients serve the auxiliary variables too.
  LowStorageUpdate<T> update;
  std::span<const Buffer<T>> next_auxiliary, auxiliary_residual;
  bool writes_plain_rates = false;  ///< whether the update only adds the rates to zeros

  Terms terms = Terms::all;
  StageTime time;                         ///< in seconds
  GraphParameters* parameters = nullptr;  ///< null outside a step
  TraceBlend from_finer, from_coarser;
};

}  // namespace curlew
