#pragma once

#include "device/launch.hpp"
#include "dg/operator/operator_data.hpp"
#include "dg/operator/term_list.hpp"

namespace curlew::dg {

template <class T>
struct StageWork {
  const LevelStage<T>& stage;
  const TermList<T>& terms;
  kernels::OperatorInput<T> input;
  GpuShare gpu;
};

/// The kernels of one time level, in the order in which a pipeline launches them around the halo exchange.
template <class T>
class Schedule : Immovable {
 public:
  /// For the pipeline and the backend of `space`. The tiles are those of the whole batch.
  static std::unique_ptr<Schedule> make(const Discretisation& space, const kernels::OperatorView<T>& op,
                                        LevelTiles tiles);
  virtual ~Schedule() = default;

  /// That of one column.
  virtual kernels::FieldLayout field_layout() const = 0;

  virtual void prepare(const StageWork<T>& /*work*/) const {}
  /// Queues one of several pieces of the work that needs nothing from other ranks.
  virtual void during_exchange(const StageWork<T>& work, int piece, int pieces) const = 0;
  /// Queues work that needs the halo, and that may run beside those pieces.
  virtual void on_arrival(const StageWork<T>& /*work*/) const {}
  virtual void finish(const StageWork<T>& work) const = 0;
};

}  // namespace curlew::dg
