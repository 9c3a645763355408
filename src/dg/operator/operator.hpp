#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "dg/halo/halo_exchange.hpp"
#include "dg/operator/field_state.hpp"
#include "dg/operator/lts_interface.hpp"
#include "dg/operator/schedule.hpp"

namespace curlew::dg {

/// Interpolates to the quadrature's points, and scales each row by the root of its weight.
Matrix weighted_to_quadrature(const element::ReferenceElement& element);

/// The right-hand side of the semi-discrete equations  dq/dt = L q + f(t),  in the solver's units. It holds
/// no q: its halo and its terms' buffers are scratch space, so it can serve any number of states in turn.
/// It acts on all columns of a state at once. Ranks that share faces must apply it together.
template <class T>
class Operator : Immovable {
 public:
  /// L has the curl and the flux alone, until terms are added. This does not communicate.
  explicit Operator(const Discretisation& space);

  /// For its transports; see HaloExchange::connect.
  HaloExchange<T>& exchange() { return exchange_; }

  /// Existing states need FieldState::grow afterwards.
  void add(int level, std::unique_ptr<Term<T>> term);

  /// Queues  rates = L q + f(time),  or the part of it that `terms` selects. The time is in seconds, and the
  /// two states must differ.
  void apply(const FieldState<T>& q, FieldState<T>& rates, Terms terms, double time = 0);

  /// Queues one stage of the finest time levels, each into its own sink. `waiting` holds the fields of the
  /// next coarser level, if that has just ended a step. The recorder may be null.
  void apply(std::span<const LevelStage<T>> stages, const T* waiting, StageRecorder* recorder);

  /// Queues this rank's share of one column's energy inner product, in joules: <q, q> is the energy of q's
  /// fields and poles. The auxiliary variables of walls, ports and the PML have no part in it.
  /// A Bloch wave's two columns count together.
  void inner_product(const FieldState<T>& a, const FieldState<T>& b, int column, double* joules) const {
    product(a, b, column, true, joules);
  }
  /// The same for the fields alone.
  void field_product(const FieldState<T>& a, const FieldState<T>& b, int column, double* joules) const {
    product(a, b, column, false, joules);
  }

  /// Queues the terms' ghosts for q, unless the halo still holds them. Monitors read them between steps.
  void refresh_ghosts(const FieldState<T>& q, double time);
  /// Must follow any change to a state that does not pass through `apply`.
  void invalidate_ghosts() { ghosts_of_ = {}; }

  /// See Term::radius_with. Both radii are of L with each level's rows scaled by its step over the finest.
  double radius_with_terms(double bare_radius) const;

  const Discretisation& space() const { return space_; }
  /// It has the weights of one level, and is indexed by the slots of the whole batch.
  kernels::OperatorView<T> view(int level = 0) const { return data_.view(level); }
  const EH<T>* halo() const { return exchange_.slot(0); }

  // The tiles and the layout are those of one column.
  kernels::TileRange tiles(int level) const { return data_.tiles(level).all(); }
  kernels::FieldLayout layout() const { return levels_.front().schedule->field_layout(); }
  int level_count() const { return static_cast<int>(levels_.size()); }
  int tile_count() const { return tiles(level_count() - 1).end; }
  const TermList<T>& terms(int level) const { return levels_[level].terms; }
  int term_count() const { return term_count_; }

 private:
  struct Level {
    std::unique_ptr<Schedule<T>> schedule;
    TermList<T> terms;
    std::optional<LtsInterface<T>> to_finer, to_coarser;
  };

  StageWork<T> work_of(int level, const LevelStage<T>& stage) const;
  void product_of_fields(const FieldState<T>& a, const FieldState<T>& b, int column, double* joules) const;
  void product(const FieldState<T>& a, const FieldState<T>& b, int column, bool with_terms,
               double* joules) const;
  /// For a rank that shares no faces.
  void apply_alone(std::span<const LevelStage<T>> stages, const T* waiting) const;
  void advance_jointly(int count, std::span<const LevelStage<T>> stages, const T* waiting) const;
  kernels::FieldView<const T> fields_of(int level, std::span<const LevelStage<T>> stages,
                                        const T* waiting) const {
    return level < std::ssize(stages) ? stages[level].fields : kernels::FieldView<const T>{waiting, layout()};
  }
  void prepare(int number, std::span<const LevelStage<T>> stages, const T* waiting, bool blends = true) const;
  void during_exchange(int number, const LevelStage<T>& stage) const;
  void on_arrival(int number, const LevelStage<T>& stage) const;

  const Discretisation& space_;
  OperatorData<T> data_;
  HaloExchange<T> exchange_;
  std::vector<Level> levels_;
  int term_count_ = 0;
  std::pair<const FieldState<T>*, double> ghosts_of_;  // and their time
  device::Buffer<kernels::FaultRecord::Word> unread_fault_;

  device::Buffer<T> mass_factor_, to_quadrature_;
  device::Summation summation_;
  device::Buffer<double> energies_;  // of the fields, and then of each term that stores any, for each part
};

}  // namespace curlew::dg
