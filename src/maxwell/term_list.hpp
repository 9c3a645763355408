#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "device/buffer.hpp"
#include "maxwell/term.hpp"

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
            const LowStorageUpdate<T>& update)
        : list_(list), time_(time), fields_(fields), update_(update) {}

    void set_ghosts(EH<T>* halo) const {
      for_each_term([&](const Entry& entry, const TermInput<T>& input) {
        entry.term->set_ghosts(input, halo + entry.first_ghost);
      });
    }

    void add_rates(const RateSink<T>& rates) const {
      for_each_term(
          [&](const Entry& entry, const TermInput<T>& input) { entry.term->add_rates(input, rates); });
    }

   private:
    void for_each_term(const auto& call) const {
      if (!time_) return;
      LowStorageUpdate<T> update = update_;
      for (const Entry& entry : list_.entries_) {
        // A stage that stands still only sets the ghosts, and must leave both arrays as they are.
        update.next_fields = (list_.is_in_place_ || update.dt == 0 ? entry.values : entry.other).data();
        update.residual = entry.other.data();
        call(entry, {*time_, fields_, TermState<T>(entry.values.data(), update)});
      }
    }

    const TermList& list_;
    std::optional<StageTime> time_;
    FieldView<const T> fields_;
    LowStorageUpdate<T> update_;
  };

  /// With a residual, the state advances in place.
  explicit TermList(bool has_residual) : is_in_place_(has_residual) {}

  /// Follows each stage that had a time.
  void end_stage() {
    if (is_in_place_) return;
    for (Entry& entry : entries_) std::swap(entry.values, entry.other);
  }

  /// `first_ghost` is where its ghosts start among the halo's nodes.
  void add(Device& device, std::unique_ptr<Term<T>> term, std::int64_t first_ghost) {
    const std::int64_t size = term->state_size();
    entries_.push_back(
        {std::move(term), Buffer<T>::zeros(device, size), Buffer<T>::zeros(device, size), first_ghost});
  }

  void clear_state(Device& device) const {
    for (const Entry& entry : entries_) device.stream().fill(entry.values.data(), 0, entry.values.bytes());
  }

  double radius_with(double bare_radius) const {
    double radius = bare_radius;
    for (const Entry& entry : entries_) radius = std::max(radius, entry.term->radius_with(bare_radius));
    return radius;
  }

 private:
  bool is_in_place_;
  std::vector<Entry> entries_;
};

}  // namespace curlew
