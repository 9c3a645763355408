// What a step hands to a term, which knows nothing else of the scheme or the pipeline.
#pragma once

#include "physics/low_storage_update.hpp"

namespace curlew::kernels {

/// Runs `function(item, column)` over all columns of a batch in one launch.
template <class Function>
struct InColumns {
  std::int64_t items;  ///< of one column
  Function function;

  CURLEW_HOST_DEVICE void operator()(std::int64_t index) const {
    const std::int64_t column = index < items ? 0 : index / items;
    function(index - column * items, static_cast<int>(column));
  }
};

/// The fields beyond a term's faces, as [column][face][node].
template <class T>
struct Ghosts {
  EH<T>* values;
  std::int64_t column_size;

  CURLEW_HOST_DEVICE EH<T>* column(int index) const { return values + index * column_size; }
};

/// Takes a term's share of the rates, of E alone or of E and H, and adds it to one or two arrays, each with
/// its scale.
template <class T>
struct RateSink {
  struct Target {
    FieldView<T> array;
    T scale;

    CURLEW_HOST_DEVICE void add(int element, int node, const Vec3<T>& rate) const {
      T* const e = array.values + array.layout.offset(element, node);
      store_vector(e, array.layout.axis_stride, load_vector<T>(e, array.layout.axis_stride) + scale * rate);
    }

    CURLEW_HOST_DEVICE void add(int element, int node, const EH<T>& rate) const {
      array.write(element, node, array.read(element, node) + scale * rate);
    }
  };

  Target first;
  Target second;  ///< may have no array

  /// The sink of another column, from that of the first.
  CURLEW_HOST_DEVICE RateSink column(int index) const {
    return {{first.array.column(index), first.scale},
            {second.array.column(second.array.values != nullptr ? index : 0), second.scale}};
  }

  template <class Rate>
  CURLEW_HOST_DEVICE void add(int element, int node, const Rate& rate) const {
    first.add(element, node, rate);
    if (second.array.values != nullptr) second.add(element, node, rate);
  }
};

/// A term's auxiliary variables, column after column. In every stage, the term must load each once and hand
/// it back with its rate.
template <class T>
class TermState {
 public:
  /// `Value` is one number, or on the CPU a vector of adjacent ones.
  template <class Value = T>
  struct Variable {
    Value value, stored;
  };

  /// The update's arrays are those of the state. Its next values may be the present ones.
  CURLEW_HOST_DEVICE TermState(const T* values, std::int64_t column_size, const LowStorageUpdate<T>& update)
      : values_(values),
        column_size_(column_size),
        stored_(update.adds_to_next     ? update.next_fields
                : update.reads_residual ? update.residual
                                        : nullptr),
        update_(update) {}

  /// The index of a column's first number.
  CURLEW_HOST_DEVICE std::int64_t start_of(int column) const { return column * column_size_; }

  /// Calls `visit(address)` for each array's copy of a number that this stage reads.
  CURLEW_HOST_DEVICE void for_each_source(std::int64_t index, const auto& visit) const {
    visit(values_ + index);
    if (stored_ != nullptr) visit(stored_ + index);
  }

  /// A number that has yet to be advanced in this stage.
  CURLEW_HOST_DEVICE T peek(std::int64_t index) const { return values_[index]; }

  template <class Value = T>
  CURLEW_HOST_DEVICE Variable<Value> load(std::int64_t index) const {
    return {kernels::load<Value>(values_ + index),
            stored_ != nullptr ? kernels::load<Value>(stored_ + index) : Value{}};
  }

  template <class Value>
  CURLEW_HOST_DEVICE void advance(std::int64_t index, const Variable<Value>& variable,
                                  const Value& rate) const {
    // A conditional expression would choose between addresses, and take a pack out of the registers.
    Variable<Value> from = variable;
    if (update_.adds_to_next) from = {variable.stored, Value{}};
    const auto increment = update_.template increment<Value>(from.stored, rate);
    store(update_.next_fields + index, update_.template advanced<Value>(from.value, increment));
    if (update_.writes_residual) store(update_.residual + index, update_.template to_store<Value>(increment));
  }

 private:
  const T* values_;
  std::int64_t column_size_;
  const T* stored_;  // what else the update reads, if anything
  LowStorageUpdate<T> update_;
};

}  // namespace curlew::kernels
