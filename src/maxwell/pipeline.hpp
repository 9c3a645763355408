#pragma once

#include <memory>
#include <variant>

#include "maxwell/discretisation.hpp"
#include "maxwell/stage_timeline.hpp"
#include "maxwell/term.hpp"

namespace curlew {

/// The numbers of one low-storage stage; see LowStorageUpdate.
struct Stage {
  double dt, b, next_a;
  bool reads_residual, writes_residual;
  FaultRecord fault;
  std::optional<double> time;  ///< in seconds; without one, the terms are left out
};

/// The arrays, as they are between two stages.
template <class T>
struct Storage {
  using Real = T;

  OperatorView<T> op;
  FieldView<T> fields;
  FieldView<T> residual;
  int tiles;
  const EH<T>* halo;
};

using AnyStorage = std::variant<Storage<float>, Storage<double>>;

/// Owns three copies of the fields and two of the terms' state, and takes them through a stage.
class Pipeline : Immovable {
 public:
  virtual ~Pipeline() = default;

  /// Queues a stage. Ranks that share faces must call it together. The recorder may be null.
  virtual void advance(const Stage& stage, StageRecorder* recorder) = 0;

  /// Its precision must be the pipeline's.
  virtual void add(AnyTerm term) = 0;
  /// See Term::radius_with.
  virtual double radius_with_terms(double bare_radius) const = 0;

  /// Queues the ghosts of the present fields, for those who watch between steps. The time is in seconds.
  virtual void refresh_ghosts(double time) = 0;

  /// Sets the fields and the terms' state to zero, between steps.
  virtual void clear() = 0;

  /// Good until the next stage, which may leave the fields elsewhere.
  virtual AnyStorage storage() = 0;
};

/// Adds a `Kind<T>`, made from the arguments.
template <template <class> class Kind>
void add_term(Pipeline& pipeline, const auto&... arguments) {
  std::visit(
      [&]<class T>(const Storage<T>& /*storage*/) {
        pipeline.add(std::unique_ptr<Term<T>>(std::make_unique<Kind<T>>(arguments...)));
      },
      pipeline.storage());
}

std::unique_ptr<Pipeline> make_pipeline(const Discretisation& space);

}  // namespace curlew
