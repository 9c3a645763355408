#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "config/requirements.hpp"
#include "dg/dft/power_sweep.hpp"

namespace curlew::monitors {

/// Measures the power lost in media and walls, and that which escapes, but not the ports'.
class PowerSinks {
 public:
  /// Powers in W, taking the DFT sums as amplitudes.
  struct Budget {
    double media = 0, walls = 0;
    double escaped = 0;  ///< into the PML and absorbing walls
    double doubt = 0;    ///< a bound on the error of their sum, against direct sums at this frequency

    double heat() const { return media + walls; }
    /// Release 0.1 kept no sums at some frequencies of a large run. If that run is resumed, the powers there
    /// are NaN, and the doubt is infinite.
    static Budget unknown() { return {NAN, NAN, NAN, INFINITY}; }
    bool is_known() const { return !std::isinf(doubt); }
    /// By how much, beyond doubt, the sinks fail to take this power.
    double mismatch(double supplied) const {
      return std::max(std::abs(supplied - heat() - escaped) - doubt, 0.0);
    }

    friend Budget operator*(double factor, const Budget& own) {
      return {factor * own.media, factor * own.walls, factor * own.escaped, factor * own.doubt};
    }
  };

  enum class Escape { left_out, measured };

  /// A monitor's requirements, with the memory and the checkpoints that these sums will take.
  static std::function<config::Requirements(const config::RunSize&)> added_to(
      const config::Requirements& needs, const dg::Frequencies& frequencies, Escape escape);

  /// All ranks must make each call.
  PowerSinks(const dg::Solver& solver, const dg::Frequencies& frequencies, Escape escape,
             int started_in_format);

  std::vector<dg::RunningSpectra*> spectra();
  /// One for each frequency.
  std::vector<Budget> budgets();

  bool makes_heat() const;

 private:
  struct Meter {
    config::SinkSize size;
    dg::PowerSweep sweep;
  };

  std::size_t frequency_count_;
  std::vector<int> known_;  // the numbers of the meters' frequencies
  std::vector<Meter> meters_;
};

}  // namespace curlew::monitors
