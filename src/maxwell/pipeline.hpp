#pragma once

#include <memory>
#include <variant>

#include "maxwell/discretisation.hpp"
#include "maxwell/stage_timeline.hpp"
#include "physics/fault_record.hpp"

namespace curlew {

/// The numbers of one low-storage stage; see LowStorageUpdate.
struct Stage {
  double dt, b, next_a;
  bool reads_residual, writes_residual;
  FaultRecord fault;
};

/// The arrays, as they are between two stages.
template <class T>
struct Storage {
  using Real = T;

  OperatorView<T> op;
  FieldView<T> fields;
  FieldView<T> residual;
  int tiles;
};

using AnyStorage = std::variant<Storage<float>, Storage<double>>;

/// Owns three copies of the fields, and takes them through a stage.
class Pipeline : Immovable {
 public:
  virtual ~Pipeline() = default;

  /// Queues a stage. Ranks that share faces must call it together. The recorder may be null.
  virtual void advance(const Stage& stage, StageRecorder* recorder) = 0;

  /// Good until the next stage, which may leave the fields elsewhere.
  virtual AnyStorage storage() = 0;
};

std::unique_ptr<Pipeline> make_pipeline(const Discretisation& space);

}  // namespace curlew
