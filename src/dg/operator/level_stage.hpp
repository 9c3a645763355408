#pragma once

#include <span>

#include "dg/operator/graph_parameters.hpp"
#include "physics/low_storage_update.hpp"
#include "physics/lts_interface.hpp"

namespace curlew::dg {

/// Which terms join the curl and the flux. The homogeneous operator has them all, but with the driven
/// currents, the incident waves and the ports' drives switched off. With none, the terms' ghosts keep
/// their values, which are zero until the terms first act.
enum class Terms { all, homogeneous, none };

/// One application of the operator to one time level. Auxiliary variables have an array for each term.
template <class T>
struct LevelStage {
  kernels::FieldView<const T> fields;
  std::span<const device::Buffer<T>> auxiliary;

  // The sink for the rates. The update's coefficients serve the auxiliary variables too.
  kernels::LowStorageUpdate<T> update;
  std::span<const device::Buffer<T>> next_auxiliary, auxiliary_residual;
  bool writes_plain_rates = false;  ///< whether the update only adds the rates to zeros

  Terms terms = Terms::all;
  kernels::StageTime time;                ///< in seconds
  GraphParameters* parameters = nullptr;  ///< null outside a step
  kernels::TraceBlend from_finer, from_coarser;
};

}  // namespace curlew::dg
