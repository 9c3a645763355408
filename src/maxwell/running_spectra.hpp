#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/error.hpp"
#include "core/immovable.hpp"
#include "device/buffer.hpp"
#include "maxwell/solver.hpp"

namespace curlew {

struct Phase;
class State;

struct Frequencies {
  std::vector<double> hertz;
  Origin origin;
};

/// An instant at which the fields are summed. The time is in seconds.
struct Sample {
  double time;
  double in_total, in_estimate;
};

/// Sums of some numbers times exp(-jωt), kept on the device in double precision.
///
/// A run is cut into blocks. The total takes every sample whole. The estimate is the total up to the present
/// block, plus that block faded out, so that what still rings at other frequencies does not leak into it.
class RunningSpectra : Immovable {
 public:
  static constexpr double bytes_per_sum = 32;

  virtual ~RunningSpectra();

  const std::vector<double>& frequencies() const { return frequencies_; }

  /// Each queues its work, and does not communicate.
  void add(const Sample& sample);
  void start_block();
  void clear();

  void keep(const State& state);

 protected:
  /// Throws an InputError if the sums do not fit.
  RunningSpectra(const Solver& solver, std::int64_t values, const Frequencies& frequencies);

  const Solver& solver() const { return *solver_; }
  const Discretisation& space() const { return solver_->space(); }

  /// The estimates of one frequency, on the device.
  const Phase* estimates(int frequency);

  /// Calls `queue(frequency, where its sum goes)` for each, and returns the sums over all ranks.
  std::vector<double> integrate(const std::function<void(int, double*)>& queue) const;

 private:
  /// Queues the present values. Those that it leaves alone stay zero.
  virtual void sample(double time, double* values) const = 0;

  /// Those that the values belong to, as many to each. Nothing, if all ranks have shares of the same values.
  virtual std::optional<std::vector<LocalFace>> owners() const = 0;

  void flush();

  struct Arrays;
  const Solver* solver_;
  std::int64_t values_;
  std::vector<double> frequencies_;
  std::vector<Sample> waiting_;

  std::unique_ptr<Arrays> arrays_;
};

}  // namespace curlew
