#pragma once

#include "device/launch.hpp"
#include "dg/operator/operator_data.hpp"
#include "dg/operator/term_list.hpp"
#include "physics/level_work.hpp"

namespace curlew::dg {

template <class T>
struct StageWork {
  const LevelStage<T>& stage;
  const TermList<T>& terms;
  kernels::LevelWork<T> fused;  ///< without its blends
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

  /// Whether `advance_jointly` is the faster way for so many of the finest levels, with so many tiles in all.
  virtual bool would_join(int /*levels*/, int /*tiles*/, const GpuShare& /*gpu*/) const { return false; }
  /// Queues those levels' blends, and what they do during the exchange and on its arrival, as one kernel.
  virtual void advance_jointly(std::span<const kernels::LevelWork<T>> /*levels*/,
                               const GpuShare& /*gpu*/) const {}
};

}  // namespace curlew::dg
