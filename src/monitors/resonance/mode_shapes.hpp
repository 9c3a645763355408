#pragma once

#include <complex>
#include <optional>
#include <vector>

#include "checkpoint/state.hpp"
#include "dg/access/phasor_field.hpp"
#include "dg/dft/phasor_dft.hpp"
#include "signal/harmonic_inversion.hpp"

namespace curlew::monitors {

/// Extracts the fields of modes whose frequencies are known. It takes a windowed DFT of the fields at each
/// frequency, and solves a small linear system to undo the spectral leakage between the modes.
class ModeShapes {
 public:
  /// The instants that the DFT samples.
  struct Window {
    std::int64_t first, last, stride;
    double step;

    /// Modes further apart than this, in Hz, do not leak into each other's sums.
    double reach() const { return 4 / (static_cast<double>(last - first) * step); }
  };

  /// Each mode goes as exp(rate t), with t in seconds. The solver must outlive it.
  ModeShapes(const dg::Solver& solver, std::vector<std::complex<double>> rates, const Window& window);

  void observe(std::int64_t instant) const;
  void serialize(const checkpoint::State& state) const { sums_.serialize(state); }

  /// The mode's fields, in any normalisation, once the window has passed. It is empty if no mode is near that
  /// frequency, or if the mode had died out.
  std::optional<dg::PhasorField> field_at(double hertz) const;
  /// Whether the modes at these frequencies are unresolved, so that both would get a mixture of their fields.
  bool confuses(double hertz, double other) const { return nearest(hertz) == nearest(other); }

 private:
  std::vector<std::complex<double>>::const_iterator nearest(double hertz) const;
  double weight(std::int64_t instant) const;

  const dg::Discretisation& space_;
  std::vector<std::complex<double>> rates_;
  Window window_;
  dg::PhasorDft sums_;
};

}  // namespace curlew::monitors
