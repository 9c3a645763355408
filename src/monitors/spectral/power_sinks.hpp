#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "dg/dft/medium_spectra.hpp"
#include "dg/dft/surface_spectra.hpp"

namespace curlew::monitors {

/// Measures the power lost in media and walls, and that which escapes, but not the ports'. Its DFTs can be
/// far larger than a monitor's own, so on a large mesh it keeps only some of the frequencies.
class PowerSinks {
 public:
  /// Powers in W, taking the DFT sums as amplitudes.
  struct Budget {
    int frequency;  ///< an index into the monitor's frequencies
    double media, walls;
    double escaped;  ///< into the PML and absorbing walls

    double heat() const { return media + walls; }
  };

  enum class Escape { left_out, measured };

  /// All ranks must make each call.
  PowerSinks(const dg::Solver& solver, const dg::Frequencies& frequencies, Escape escape);

  std::vector<dg::RunningSpectra*> spectra();
  std::vector<Budget> budgets();

  bool has_all_frequencies() const { return has_all_; }
  bool makes_heat() const { return makes_heat_; }

 private:
  std::vector<int> kept_;
  bool has_all_ = true;
  bool makes_heat_ = false;
  std::vector<std::unique_ptr<dg::MediumSpectra>> media_;
  std::optional<dg::SurfaceSpectra> walls_, exits_;
};

}  // namespace curlew::monitors
