#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "checkpoint/state.hpp"
#include "device/buffer.hpp"
#include "device/graph.hpp"
#include "maxwell/term.hpp"

#include "device/launch.hpp"

namespace curlew {

/// The terms of one time level, with their state.
template <class T>
class TermList {
  struct Entry {
    std::unique_ptr<Term<T>> term;
    Buffer<T> values;
    Buffer<T> other;  // the residual, or else the next values
    std::int64_t first_ghost;
  };

 public:
  /// The terms, as one stage sees them.
  class InStage {
   public:
    InStage(const TermList& list, const std::optional<StageTime>& time, FieldView<const T> fields,
            const LowStorageUpdate<T>& update, Tape& tape)
        : list_(list), time_(time), fields_(fields), update_(update), tape_(tape) {}

    void set_ghosts(EH<T>* halo) const {
      for_each_at_once(
          [&](const Entry& entry) { entry.term->set_ghosts(input_of(entry), halo + entry.first_ghost); });
    }

    void add_rates(const RateSink<T>& rates) const {
      for_each_at_once([&](const Entry& entry) {
        if (entry.term->is_of_medium()) entry.term->add_rates(input_of(entry), rates);
      });
      for (const Entry& entry : list_.entries_) {
        if (time_ && !entry.term->is_of_medium()) entry.term->add_rates(input_of(entry), rates);
      }
    }

   private:
    void for_each_at_once(const auto& call) const {
      if (!time_) return;
      side_by_side(*list_.device_, static_cast<int>(list_.entries_.size()),
                   [&](int i) { call(list_.entries_[i]); });
    }

    TermInput<T> input_of(const Entry& entry) const {
      LowStorageUpdate<T> update = update_;
      // A stage that stands still only sets the ghosts, and must leave both arrays as they are.
      update.next_fields = (list_.is_in_place_ || update.dt == 0 ? entry.values : entry.other).data();
      update.residual = entry.other.data();
      return {*time_, fields_, TermState<T>(entry.values.data(), update), tape_};
    }

    const TermList& list_;
    std::optional<StageTime> time_;
    FieldView<const T> fields_;
    LowStorageUpdate<T> update_;
    Tape& tape_;
  };

  /// With a residual, the state advances in place.
  TermList(Device& device, bool has_residual) : device_(&device), is_in_place_(has_residual) {}

  /// Follows each stage that had a time.
  void end_stage() {
    if (is_in_place_) return;
    for (Entry& entry : entries_) std::swap(entry.values, entry.other);
  }

  /// `first_ghost` is where its ghosts start among the halo's nodes.
  void add(std::unique_ptr<Term<T>> term, std::int64_t first_ghost) {
    const std::int64_t size = term->state_size();
    entries_.push_back(
        {std::move(term), Buffer<T>::zeros(*device_, size), Buffer<T>::zeros(*device_, size), first_ghost});
  }

  void clear_state() const {
    for (const Entry& entry : entries_) device_->stream().fill(entry.values.data(), 0, entry.values.bytes());
  }

  void list_arrays(std::map<std::string, std::vector<State::Array<T>>>& tables) const {
    for (const Entry& entry : entries_) {
      if (entry.values.size() == 0) continue;
      StateTable table = entry.term->state_table();
      if (table.name.empty()) throw std::logic_error("a term has state that no checkpoint would hold");
      tables[table.name].push_back({{entry.values.data(), entry.values.size()}, std::move(table.layout)});
    }
  }

  int energy_store_count() const {
    return static_cast<int>(std::count_if(entries_.begin(), entries_.end(),
                                          [](const Entry& entry) { return entry.term->stores_energy(); }));
  }

  /// Queues one sum for each of those, and returns the place after them.
  double* measure_stored_energy(const Summation& summation, double* joules) const {
    for (const Entry& entry : entries_) {
      if (entry.term->stores_energy()) entry.term->measure_energy(entry.values.data(), summation, joules++);
    }
    return joules;
  }

  double radius_with(double bare_radius) const {
    double radius = bare_radius;
    for (const Entry& entry : entries_) radius = std::max(radius, entry.term->radius_with(bare_radius));
    return radius;
  }

 private:
  Device* device_;
  bool is_in_place_;
  std::vector<Entry> entries_;
};

}  // namespace curlew
