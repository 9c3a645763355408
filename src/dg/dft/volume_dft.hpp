#pragma once

#include <complex>

#include "checkpoint/state.hpp"
#include "dg/access/resampler.hpp"
#include "dg/dft/running_spectra.hpp"

namespace curlew::dg {

/// The running DFT of E and H at every node of one rank.
class VolumeDft : Immovable {
 public:
  /// One frequency's sums, on the host.
  struct Copy {
    const Discretisation* space;
    std::vector<std::complex<double>> sums;

    /// The real part of the sums times `factor`, in SI.
    ElementFields read(mesh::LocalElement element, std::complex<double> factor) const;
  };

  /// Throws an InputError if the sums do not fit.
  VolumeDft(const Solver& solver, const Frequencies& frequencies);

  static double bytes_per_frequency(const Discretisation& space);

  /// Queues the present fields as a sample. The time is in seconds.
  void add(double time, double weight, int stretch = 0) const;
  void weigh_tail(const RunningDft::WeightsAt& weights_at, double lowest_hertz) {
    dft_.weigh_tail(weights_at, lowest_hertz);
  }
  /// Waits for the device.
  Copy fetch(int frequency) const;

  void clear() const { dft_.clear(); }
  void serialize(const checkpoint::State& state) const;

 private:
  const Solver* solver_;
  RunningDft dft_;
};

}  // namespace curlew::dg
