#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "device/buffer.hpp"
#include "maxwell/term.hpp"

namespace curlew {

/// A pipeline's terms, with their state.
template <class T>
class TermList {
  struct Entry {
    std::unique_ptr<Term<T>> term;
    Buffer<T> values, residual;
    std::int64_t first_ghost;
  };

 public:
  /// The terms, as one stage sees them.
  class InStage {
   public:
    InStage(const TermList& list, std::optional<double> time, FieldView<const T> fields,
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
        update.next_fields = entry.values.data();
        update.residual = entry.residual.data();
        call(entry, {*time_, fields_, TermState<T>(update)});
      }
    }

    const TermList& list_;
    std::optional<double> time_;
    FieldView<const T> fields_;
    LowStorageUpdate<T> update_;
  };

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
  std::vector<Entry> entries_;
};

}  // namespace curlew
