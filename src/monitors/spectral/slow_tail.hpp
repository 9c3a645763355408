#pragma once

#include "em/ports/port_spectra.hpp"
#include "monitors/monitor.hpp"

namespace curlew::monitors {

/// Extrapolates the ports' spectra beyond the run's end, for responses that decay slowly. After a baseband
/// pulse, the skin effect leaves a tail of t^(-3/2), a constant loss tangent one of about t^(-2), and a slow
/// relaxation an exponential. The tail is faint, but makes up most of the resistance at frequencies whose
/// period exceeds the run. It is fitted to the ports' means over the last blocks.
class SlowTail {
 public:
  /// All ranks must call it. The ports must outlive it.
  SlowTail(const dg::Solver& solver, const std::vector<em::Port>& ports, const signal::Pulse& pulse);

  void clear();
  void start_block() { means_->start_block(); }
  /// `angle` goes from 0 to π over a block.
  void add(double time, double angle);
  /// All ranks must call it. The times are those at which the angle is 0 and π.
  void end_block(double start, double end, double sampling_interval);
  void serialize(const checkpoint::State& state);

  bool is_found() const { return !windows_.empty() && windows_.back().decay; }
  bool is_power_law() const { return is_found() && windows_.back().decay->power > 0; }
  /// Above this frequency, a run of that length leaves little to such a tail.
  static double highest_hertz(double seconds) { return 2 / seconds; }
  /// Adds the tail that is missing from a DFT which was tapered over the last block. It adds nothing unless
  /// that block and the one before fit such a tail.
  void complete(std::vector<em::PortPhasors>& ports, double hertz) const;

 private:
  /// A tail of  t^(-power) exp(-rate t),  where either `power` or `rate` is 0.
  struct Decay {
    double power = 0, rate = 0;

    double operator()(double time) const { return std::pow(time, -power) * std::exp(-rate * time); }
    friend void serialize(auto& archive, Decay& own) { archive(own.power, own.rate); }
  };

  struct Window {
    double start, end;  ///< counted from the middle of the pulse
    /// Each port's voltage and then its current, summed with the window's weights.
    std::vector<double> sums;
    std::optional<Decay> decay;  ///< fitted against the previous window; empty if it is fast

    friend void serialize(auto& archive, Window& own) { archive(own.start, own.end, own.sums, own.decay); }
  };

  /// The integral of a tail with the window's weights.
  static double moment(const Window& window, const Decay& decay);
  /// The part of a tail's spectrum that a DFT tapered over the last window misses.
  std::complex<double> missing_of(const Decay& decay, double hertz) const;
  std::optional<Decay> decay_between(const Window& earlier, const Window& later) const;

  std::vector<double> ohms_;  // of each line
  double middle_;
  std::unique_ptr<em::PortSpectra> means_;
  std::vector<Window> windows_;  // the last few
};

}  // namespace curlew::monitors
