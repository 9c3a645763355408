#pragma once

#include <complex>

#include "maxwell/resampler.hpp"
#include "maxwell/solver.hpp"

#include "checkpoint/state.hpp"

namespace curlew {

/// Sums of one rank's fields times exp(-jωt), kept on the device in double precision.
class FourierSums : Immovable {
 public:
  /// One frequency's sums, on the host.
  class Copy {
   public:
    /// The real part of the sums times `factor`.
    ElementFields read(LocalElement element, std::complex<double> factor) const;

   private:
    friend class FourierSums;

    const Tiling* tiling_ = nullptr;
    int nodes_ = 0;
    std::vector<double> sums_;
  };

  /// The frequencies are in Hz.
  FourierSums(const Solver& solver, const std::vector<double>& frequencies);
  ~FourierSums();

  static double bytes_per_frequency(const Discretisation& space);

  /// Queues the term of the present fields. The time is in seconds.
  void add(double time, double weight) const;
  /// Waits for the device.
  Copy fetch(int frequency) const;

  void clear() const;
  void keep(const State& state) const;

 private:
  struct Arrays;

  const Solver* solver_;
  std::unique_ptr<Arrays> arrays_;
};

}  // namespace curlew
