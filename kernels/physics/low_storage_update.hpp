#pragma once

#include "physics/fault_record.hpp"

namespace curlew::kernels {

/// One stage of a low-storage Runge-Kutta scheme:  res = A res + dt rate;  q += B res.
/// The residual is stored already multiplied by the next stage's A. So anything may add to it between
/// stages, a step's first stage need not read it, and its last need not write it.
///
/// A scheme for linear systems has no residual. Some of its stages add to `next_fields` instead of to q.
template <class T>
struct LowStorageUpdate {
  T* residual;
  T* next_fields;
  T dt, b, next_a;
  bool reads_residual, writes_residual, adds_to_next;
  FaultRecord fault;

  // Value is a scalar or a SIMD vector. Fields is a Value or an EH<Value>.

  template <class Value = T, class Fields>
  CURLEW_HOST_DEVICE Fields increment(const Fields& stored_residual, const Fields& rate) const {
    return stored_residual + in_all_lanes<Value>(dt) * rate;
  }
  template <class Value = T, class Fields>
  CURLEW_HOST_DEVICE Fields advanced(const Fields& q, const Fields& increment) const {
    return q + in_all_lanes<Value>(b) * increment;
  }
  template <class Value = T, class Fields>
  CURLEW_HOST_DEVICE Fields to_store(const Fields& increment) const {
    return in_all_lanes<Value>(next_a) * increment;
  }
};

/// The split pipeline's Runge-Kutta update. One item is 16 bytes of values. The fields, their rates and the
/// residual share one layout.
template <class T>
struct UpdateRuns {
  static constexpr int run_length = 16 / sizeof(T);
  struct alignas(16) Run {
    T values[run_length];
  };

  LowStorageUpdate<T> update;
  const T* fields;
  const T* rates;  ///< may alias the next fields
  FieldLayout layout;
  std::int64_t first_run;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const std::int64_t run = first_run + item;
    const Run rate = reinterpret_cast<const Run*>(rates)[run];
    Run q = reinterpret_cast<const Run*>(update.adds_to_next ? update.next_fields : fields)[run];
    Run residual = update.reads_residual ? reinterpret_cast<const Run*>(update.residual)[run] : Run{};
    T taint = 0;
    for (int i = 0; i < run_length; ++i) {
      const T increment = update.increment(residual.values[i], rate.values[i]);
      q.values[i] = update.advanced(q.values[i], increment);
      residual.values[i] = update.to_store(increment);
      taint += 0 * q.values[i];
    }
    reinterpret_cast<Run*>(update.next_fields)[run] = q;
    if (update.writes_residual) reinterpret_cast<Run*>(update.residual)[run] = residual;
    if (taint != 0) report(run * run_length, q);
  }

 private:
  CURLEW_HOST_DEVICE void report(std::int64_t first, const Run& q) const {
    for (int i = 0; i < run_length; ++i) {
      if (0 * q.values[i] == 0) continue;
      const auto tile = static_cast<int>((first + i) / layout.values_per_tile());
      update.fault.report(tile * tile_size + static_cast<int>((first + i) / layout.lane_stride % tile_size));
    }
  }
};

}  // namespace curlew::kernels
