#pragma once

#include <complex>
#include <optional>
#include <vector>

#include "checkpoint/state.hpp"
#include "maxwell/fourier_sums.hpp"
#include "monitors/harmonic_inversion.hpp"

namespace curlew {

/// A mode's complex fields on this rank, by element, for exp(+jωt).
struct ModeField {
  std::vector<ElementFields> real, imaginary;

  void multiply(std::complex<double> factor);
};

/// Draws the fields of modes, whose frequencies are known, out of a stretch of a run. It sums the fields
/// under a smooth window at each frequency, and then takes from each sum what the other modes have put there.
class ModeShapes {
 public:
  /// The instants that it sums.
  struct Window {
    std::int64_t first, last, stride;
    double step;

    /// Modes further apart than this, in Hz, do not leak into each other's sums.
    double reach() const { return 4 / (static_cast<double>(last - first) * step); }
  };

  /// Each mode goes as exp(rate t), with t in seconds. The solver must outlive it.
  ModeShapes(const Solver& solver, std::vector<std::complex<double>> rates, const Window& window);

  void observe(std::int64_t instant) const;
  void keep(const State& state) const { sums_.keep(state); }

  /// Of any size and phase, once the window has passed. Nothing if no mode is near that frequency, or if it
  /// had died out.
  std::optional<ModeField> field_at(double hertz) const;
  /// Whether it has taken the modes at these frequencies for one, so that both would get their mixture.
  bool confuses(double hertz, double other) const { return nearest(hertz) == nearest(other); }

 private:
  std::vector<std::complex<double>>::const_iterator nearest(double hertz) const;
  double weight(std::int64_t instant) const;

  const Discretisation& space_;
  std::vector<std::complex<double>> rates_;
  Window window_;
  FourierSums sums_;
};

}  // namespace curlew
