#pragma once

#include <vector>

#include "core/complex.hpp"
#include "em/ports/port_spectra.hpp"
#include "monitors/incident_spectrum.hpp"
#include "monitors/monitor_case.hpp"
#include "monitors/spectral/port_history.hpp"
#include "monitors/spectral/power_sinks.hpp"
#include "monitors/spectral/radiating_surface.hpp"
#include "monitors/spectral/settling.hpp"
#include "monitors/spectral/slow_tail.hpp"
#include "monitors/spectral/undamping.hpp"

namespace curlew::monitors {

/// A monitor of the steady-state response to the first source at some frequencies, by a running DFT. It also
/// estimates how far that response has converged.
class SpectralMonitor : public Monitor {
 public:
  void plan(const TimeGrid& grid, Log& log) final;
  void start_block(const Block& block, const RingDownRecord* record) final;
  void observe(std::int64_t instant) final;
  std::optional<double> end_block(const Remainder& remainder) final;
  void shorten(const TimeGrid& grid) final { grid_ = grid; }
  std::optional<std::string> obstacle_to_new_end(const TimeGrid& /*earlier*/, const TimeGrid& grid,
                                                 std::int64_t instant) const final {
    return spectrum_.obstacle_to_new_end(name(), grid, instant);
  }
  void serialize(const checkpoint::State& state, const Pause& pause) final;
  void close(std::int64_t instant, Log& log) final;
  std::optional<SpectralReport> report() const final {
    return is_finished_ ? std::optional(report_) : std::nullopt;
  }
  std::optional<Sensitivity> sensitivity() const final {
    if (reference_powers_.empty()) return std::nullopt;
    return Sensitivity{hertz(), reference_powers_, report_.numerical_loss.has_value(), error_of_the_ports_};
  }

 protected:
  /// The largest of some relative errors, and its frequency.
  struct Worst {
    std::optional<double> share;
    double hertz = 0;

    void note(double own, double at) {
      if (!share || own > *share || std::isnan(own)) *this = {own, at};
    }
  };

  /// All ranks must call it.
  SpectralMonitor(results::Dataset result, const dg::Frequencies& wanted, const Subject& subject,
                  PowerSinks::Escape escape);

  const dg::Discretisation& space() const { return solver_.space(); }
  const em::Excitations& excitations() const { return excitations_; }
  const std::vector<double>& hertz() const { return spectrum_.frequencies; }

  /// Starts a running DFT on a surface. All ranks must call it.
  std::unique_ptr<dg::SurfaceSpectra> follow(const dg::Surface& surface);
  /// Feeds sums that only check the result, which therefore does not wait for them to converge.
  void follow_too(const std::vector<dg::RunningSpectra*>& spectra) {
    followed_.insert(followed_.end(), spectra.begin(), spectra.end());
  }

  /// The divisor that turns a DFT sum into the response to a waveform of cos ωt.
  Complex drive(int frequency) const;

  // These give the response to cos ωt. All ranks must call them.
  std::vector<double> power_through(dg::SurfaceSpectra& surface) const;
  std::vector<dg::SurfaceSpectra::ComplexVector> far_field(dg::SurfaceSpectra& spectra,
                                                           const RadiatingSurface& surface,
                                                           const std::vector<Point>& directions) const;
  std::vector<std::vector<em::PortPhasors>> port_phasors();
  std::vector<PowerSinks::Budget> budgets();
  /// The ports' phasors without the scheme's damping, where that can be taken out. `spent` is all the power
  /// that escapes or becomes heat. It is for `finish`.
  std::vector<Undamping::Correction> undamped(const std::vector<PowerSinks::Budget>& spent);
  /// False below the cutoff of a port's mode that the first source drives.
  bool drives_a_travelling_wave(double frequency) const;
  const PowerSinks& sinks() const { return sinks_; }

  // Each goes into the report, with a warning if it fails.
  void check_balance(const Worst& worst, Log& log);
  void check_passivity(const Worst& worst, Log& log);
  void check_reciprocity(const Worst& worst, Log& log);
  /// Warns if the heat is in doubt. It is for monitors that give it as a result.
  void check_heat(const std::vector<PowerSinks::Budget>& all, Log& log) const;
  void add_series(const std::string& key, std::vector<double> values) {
    report_.series.emplace_back(key, std::move(values));
  }
  /// For `finish`; see `Sensitivity`.
  void set_reference_powers(std::vector<double> watts) { reference_powers_ = std::move(watts); }
  void set_error_of_the_ports(double error) { error_of_the_ports_ = error; }
  /// For `finish` in a result that spans turns, whose truncation error is the worst of them all.
  void pool_truncation_error(double& worst) {
    worst = report_.truncation_error = std::max(worst, report_.truncation_error);
  }
  /// The same, for one that is also `undamped`.
  void pool_errors(double& truncation_error, std::optional<double>& numerical_loss) {
    pool_truncation_error(truncation_error);
    numerical_loss = report_.numerical_loss = std::max(numerical_loss, report_.numerical_loss);
  }

 private:
  virtual void advise(Log& /*log*/) const {}
  /// What a result that spans turns has pooled so far. Only the first monitor of a pass is asked.
  virtual void serialize_earlier_passes(const checkpoint::State& /*state*/) {}
  virtual std::vector<Watched> watch() = 0;

  /// Checks the result, and gives the root its values. Returns false if it waits for other turns.
  virtual bool finish(Log& log) = 0;

  /// What the fits of the ring-down say about all the frequencies together.
  struct Outlook : RingDownRecord::Verdict {
    bool is_fitted = true;  ///< whether they complete every frequency
    bool has_slow_frequencies = false;
  };

  /// What completes the ports' DFTs. A SlowTail may add to a taper.
  enum class PortTail { taper, forecast, hindsight };

  PortTail port_tail_at(double frequency) const;
  Outlook outlook() const;
  /// Whether the run so far is too short to tell a resonance at this frequency from a slow relaxation.
  bool is_too_slow_to_judge(double frequency) const;
  void weigh_tail();
  dg::Frequencies frequencies() const { return {spectrum_.frequencies, spectrum_.origin}; }
  bool is_steady() const { return spectrum_.sine() != nullptr; }

  const dg::Solver& solver_;
  bool leads_its_pass_;
  const em::Excitations& excitations_;
  SpectrumSettings spectrum_;
  PowerSinks sinks_;
  std::unique_ptr<em::PortSpectra> ports_;
  std::vector<dg::RunningSpectra*> followed_;
  bool follows_surfaces_ = false;
  std::optional<SlowTail> tail_;

  TimeGrid grid_{};
  std::int64_t stride_ = 1;
  Block block_{};
  std::vector<Complex> drive_totals_, drive_estimates_;
  std::vector<double> drive_densities_;
  const RingDownRecord* record_ = nullptr;
  bool has_weighed_tail_ = false;  // in this block
  std::optional<PortHistory> port_history_;
  Settling settling_;
  double error_ = 1;
  double round_off_ = 0;  // see RingDownRecord::Verdict
  SpectralReport report_;
  std::vector<double> reference_powers_;
  double error_of_the_ports_ = 0;
  bool is_finished_ = false;
};

/// A recipe for a monitor whose constructor takes `arguments` and the Subject. Its requirements are
/// these, and those of its PowerSinks.
template <class Kind>
MonitorRecipe spectral_recipe(const config::Requirements& needs, const dg::Frequencies& frequencies,
                              const auto&... arguments) {
  return {PowerSinks::added_to(needs, frequencies, Kind::escape),
          [=](const Subject& subject) { return std::make_unique<Kind>(arguments..., subject); }};
}

/// The same for a result that spans all turns; see `pooled_maker_of`.
template <class Kind>
MonitorRecipe pooled_recipe(const config::Requirements& needs, const dg::Frequencies& frequencies,
                            const auto&... arguments) {
  return {.requirements = PowerSinks::added_to(needs, frequencies, Kind::escape),
          .across_turns = pooled_maker_of<Kind>(arguments...)};
}

}  // namespace curlew::monitors
