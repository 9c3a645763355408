#pragma once

#include <optional>
#include <vector>

#include "device/buffer.hpp"
#include "maxwell/term.hpp"

namespace curlew {

/// A pipeline's terms, with their state.
template <class T>
class TermList {
 public:
  /// The terms, as one stage sees them.
  class InStage {
   public:
    InStage(const TermList& list, std::optional<double> time, FieldView<const T> fields,
            const LowStorageUpdate<T>& update)
        : list_(list), time_(time), fields_(fields), update_(update) {}

    void set_ghosts(EH<T>* ghosts) const {
      for_each_term([&](const Term<T>& term, const TermInput<T>& input) { term.set_ghosts(input, ghosts); });
    }
    void add_rates(const RateSink<T>& rates) const {
      for_each_term([&](const Term<T>& term, const TermInput<T>& input) { term.add_rates(input, rates); });
    }

   private:
    void for_each_term(const auto& call) const {
      if (!time_) return;
      LowStorageUpdate<T> update = update_;
      for (const Entry& entry : list_.entries_) {
        update.next_fields = entry.values.data();
        update.residual = entry.residual.data();
        call(*entry.term, {*time_, fields_, TermState<T>(update)});
      }
    }

    const TermList& list_;
    std::optional<double> time_;
    FieldView<const T> fields_;
    LowStorageUpdate<T> update_;
  };

  void add(Device& device, std::unique_ptr<Term<T>> term) {
    const std::int64_t size = term->state_size();
    entries_.push_back({std::move(term), Buffer<T>::zeros(device, size), Buffer<T>::zeros(device, size)});
  }

 private:
  struct Entry {
    std::unique_ptr<Term<T>> term;
    Buffer<T> values, residual;
  };

  std::vector<Entry> entries_;
};

}  // namespace curlew
