#pragma once

#include <memory>
#include <span>
#include <variant>

#include "maxwell/discretisation.hpp"
#include "maxwell/integrator.hpp"
#include "maxwell/stage_timeline.hpp"
#include "maxwell/term.hpp"

#include "device/launch.hpp"

namespace curlew {

class State;

/// One stage of all the time levels up to one. They start their steps together.
struct Stage {
  Integrator::Stage rule;
  int index;  ///< within the step
  int last_level;
  double dt;  ///< the finest level's step
  FaultRecord fault;
  std::optional<double> start;  ///< of the step, in seconds; without one, the terms are left out
  Tape& tape;
};

/// The arrays, as they are between two steps. Elements are in the slots of the Tiling.
template <class T>
struct Storage {
  using Real = T;

  OperatorView<T> op;                      ///< with the weights of the finest level
  std::span<const WeightView<T>> weights;  ///< of all levels that have any, on the device
  FieldView<T> fields;
  T* scratch;  ///< as large as the fields
  int tiles;
  const EH<T>* halo;
};

using AnyStorage = std::variant<Storage<float>, Storage<double>>;

/// Owns two or three copies of the fields and two of the terms' state, and takes them through a stage.
class Pipeline : Immovable {
 public:
  virtual ~Pipeline() = default;

  /// Queues a stage. Ranks that share faces must call it together. The recorder may be null.
  virtual void advance(const Stage& stage, StageRecorder* recorder) = 0;

  /// Takes note of a step that a graph has taken, with the arrays as they were when it was recorded.
  virtual void note_replayed_step() = 0;

  /// Changes whenever a graph of a step no longer holds.
  virtual int term_count() const = 0;

  /// Follows the stages of a step, once all levels have reached the same time.
  virtual void end_step() = 0;

  /// Queues the replacement of the fields by their rates without the terms, each times its level's step.
  virtual void take_rates(double finest_dt, FaultRecord fault) = 0;

  /// Its precision must be the pipeline's.
  virtual void add(int level, AnyTerm term) = 0;
  /// See Term::radius_with. The radius is that of the operator with each level's rows times its step over the
  /// finest.
  virtual double radius_with_terms(double bare_radius) const = 0;

  /// How many terms store energy.
  virtual int energy_store_count() const = 0;
  /// Queues one sum for each of them, between steps.
  virtual void measure_stored_energy(const Summation& summation, double* joules) const = 0;

  /// Queues the ghosts of the present fields, for those who watch between steps. The time is in seconds.
  virtual void refresh_ghosts(double time) = 0;

  /// Sets the fields and the terms' state to zero, between steps.
  virtual void clear() = 0;

  /// The fields and the terms' state, between steps.
  virtual void keep(const State& state) = 0;

  /// Good until the next stage, which may leave the fields elsewhere.
  virtual AnyStorage storage() = 0;
};

/// Adds a `Kind<T>`, made from the arguments.
template <template <class> class Kind>
void add_term(Pipeline& pipeline, int level, const auto&... arguments) {
  std::visit(
      [&]<class T>(const Storage<T>& /*storage*/) {
        pipeline.add(level, std::unique_ptr<Term<T>>(std::make_unique<Kind<T>>(arguments...)));
      },
      pipeline.storage());
}

std::unique_ptr<Pipeline> make_pipeline(const Discretisation& space);

}  // namespace curlew
