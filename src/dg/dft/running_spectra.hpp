#pragma once

#include <functional>
#include <vector>

#include "checkpoint/state.hpp"
#include "core/immovable.hpp"
#include "device/buffer.hpp"
#include "dg/dft/running_dft.hpp"
#include "dg/time/solver.hpp"

namespace curlew::dg {

/// The time of a sample, in seconds, and its weights in the two sums of a RunningSpectra.
struct Sample {
  double time;
  double in_total, in_estimate;
  int stretch = 0;  ///< see RunningDft::weigh_tail
};

/// The running DFT of the values that a subclass samples, such as the fields on a surface.
///
/// A run is cut into blocks. The total takes every sample whole. The estimate is the total up to the present
/// block, plus that block faded out, so that what still rings at other frequencies does not leak into it.
/// Once the ring-down has been fitted, weights that also sum its tail take the place of that fade.
class RunningSpectra : Immovable {
 public:
  static constexpr double bytes_per_sum = 32;

  virtual ~RunningSpectra() = default;

  const std::vector<double>& frequencies() const { return frequencies_; }

  /// Each queues its work, and does not communicate.
  void add(const Sample& sample);
  void start_block();
  void weigh_tail(const RunningDft::WeightsAt& weights_at, double lowest_hertz) {
    flush();
    dft_.weigh_tail(weights_at, lowest_hertz);
  }
  void clear();

  void serialize(const checkpoint::State& state);

  /// Queues the present values. Those that it leaves alone stay zero.
  virtual void sample(double time, double* values) const = 0;

  /// The faces or elements that the values belong to, in order and in equal numbers. It is empty if every
  /// rank instead holds a partial sum of the same values.
  virtual std::optional<std::vector<mesh::LocalFace>> owners() const = 0;

 protected:
  /// Throws an InputError if the sums do not fit.
  RunningSpectra(const Solver& solver, std::int64_t values, const Frequencies& frequencies);

  const Solver& solver() const { return *solver_; }
  const Discretisation& space() const { return solver_->space(); }

  /// The sums of one frequency, on the device.
  const DeviceComplex* estimates(int frequency);
  const DeviceComplex* totals(int frequency);

  /// Calls `queue(frequency, where its sum goes)` for each, and returns the sums over all ranks.
  std::vector<double> integrate(const std::function<void(int, double*)>& queue) const;

 private:
  void flush();

  const Solver* solver_;
  std::int64_t values_;
  std::vector<double> frequencies_;
  RunningDft dft_;
  std::vector<DftInstant> waiting_;
  device::Buffer<double> samples_, integrals_;
};

}  // namespace curlew::dg
