#pragma once

#include <span>
#include <vector>

#include "device/graph.hpp"
#include "dg/operator/auxiliary_arrays.hpp"
#include "dg/operator/bulk_tables.hpp"
#include "physics/low_storage_update.hpp"
#include "physics/lts_interface.hpp"

namespace curlew::dg {

/// Which terms join the curl and the flux. The homogeneous operator has them all, but with the driven
/// currents, the incident waves and the ports' drives switched off. With none, the terms' ghosts keep
/// their values, which are zero until the terms first act.
enum class Terms { all, homogeneous, none };

/// One application of the operator to one time level.
template <class T>
struct LevelStage {
  kernels::FieldView<const T> fields;  ///< of the first column
  const AuxiliaryArrays<T>* auxiliary;

  // The sink for the rates. The update's coefficients serve the auxiliary variables too.
  kernels::LowStorageUpdate<T> update;
  const AuxiliaryArrays<T>* next_auxiliary;
  const AuxiliaryArrays<T>* auxiliary_residual = nullptr;
  bool writes_plain_rates = false;  ///< whether the update only adds the rates to zeros

  Terms terms = Terms::all;
  kernels::StageTime time;                ///< in seconds
  GraphParameters* parameters = nullptr;  ///< null outside a step
  kernels::TraceBlend from_finer, from_coarser;
  const std::vector<kernels::TileRange>* window = nullptr;  ///< see Stepper::move_window
};

/// The terms of one time level.
template <class T>
class TermList {
 public:
  TermList(device::Device& device, int columns) : device_(&device), columns_(columns) {}

  /// `first_ghost` is where the term's ghosts start among the halo's nodes, and each column has `ghosts`.
  void add(std::unique_ptr<Term<T>> term, std::int64_t first_ghost, std::int64_t ghosts) {
    const std::optional<Bulk<T>> bulk = term->bulk();
    if (bulk) bulk_tables_.add(size(), *bulk, *device_);
    (bulk ? bulk_terms_ : other_terms_).push_back(size());
    terms_.push_back(std::move(term));
    ghosts_.push_back({first_ghost, ghosts});
  }

  int size() const { return static_cast<int>(terms_.size()); }
  const Term<T>& operator[](int i) const { return *terms_[i]; }

  void set_ghosts(const LevelStage<T>& stage, EH<T>* halo) const {
    if (stage.terms == Terms::none) return;
    side_by_side(*device_, size(), [&](int i) {
      terms_[i]->set_ghosts(input_of(i, stage), {halo + ghosts_[i].first, ghosts_[i].column_size});
    });
  }

  /// For a main kernel that applies the bulk terms, in place of `add_bulk_rates`.
  kernels::BulkView<T> bulk(const LevelStage<T>& stage) const {
    if (stage.terms == Terms::none) return {};
    kernels::BulkView<T> view = bulk_tables_.view({columns_});
    view.states = stage.auxiliary->addresses.data();
    view.next_states = stage.next_auxiliary->addresses.data();
    if (stage.auxiliary_residual != nullptr) view.residuals = stage.auxiliary_residual->addresses.data();
    return view;
  }

  /// These terms share no element, so they may run at once.
  void add_bulk_rates(const LevelStage<T>& stage, const kernels::RateSink<T>& rates) const {
    if (stage.terms == Terms::none) return;
    side_by_side(*device_, static_cast<int>(bulk_terms_.size()),
                 [&](int i) { terms_[bulk_terms_[i]]->add_rates(input_of(bulk_terms_[i], stage), rates); });
  }

  void add_other_rates(const LevelStage<T>& stage, const kernels::RateSink<T>& rates) const {
    if (stage.terms == Terms::none) return;
    for (const int i : other_terms_) terms_[i]->add_rates(input_of(i, stage), rates);
  }

 private:
  struct GhostRun {
    std::int64_t first, column_size;
  };

  TermInput<T> input_of(int i, const LevelStage<T>& stage) const {
    kernels::LowStorageUpdate<T> update = stage.update;
    update.next_fields = stage.next_auxiliary->arrays[i].data();
    update.residual =
        stage.auxiliary_residual != nullptr ? stage.auxiliary_residual->arrays[i].data() : nullptr;
    return {stage.time,
            columns_,
            stage.fields,
            kernels::TermState<T>(stage.auxiliary->arrays[i].data(), terms_[i]->state_size(), update),
            stage.terms == Terms::all,
            stage.parameters,
            stage.window};
  }

  device::Device* device_;
  int columns_;
  std::vector<std::unique_ptr<Term<T>>> terms_;
  std::vector<GhostRun> ghosts_;
  std::vector<int> bulk_terms_, other_terms_;
  BulkTables<T> bulk_tables_;
};

}  // namespace curlew::dg
