#include "monitors/spectral/spectral_monitor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numbers>

#include "core/constants.hpp"
#include "core/text.hpp"
#include "monitors/convergence.hpp"

namespace curlew::monitors {

SpectralMonitor::SpectralMonitor(results::Dataset result, const dg::Frequencies& wanted,
                                 const Subject& subject, PowerSinks::Escape escape)
    : Monitor(std::move(result)),
      solver_(subject.solver),
      leads_its_pass_(subject.leads_its_pass),
      excitations_(subject.excitations),
      spectrum_(wanted, subject),
      sinks_(solver_, frequencies(), escape, subject.started_in_format),
      ports_(space().ranks.make_together(
          [&] { return std::make_unique<em::PortSpectra>(solver_, excitations_.ports, frequencies()); })),
      followed_(sinks_.spectra()),
      report_{name()} {
  followed_.push_back(ports_.get());
  if (const auto* pulse = spectrum_.reference.value().as<signal::Pulse>();
      pulse != nullptr && pulse->is_baseband) {
    tail_.emplace(solver_, excitations_.ports, *pulse);
  }
}

std::unique_ptr<dg::SurfaceSpectra> SpectralMonitor::follow(const dg::Surface& surface) {
  auto spectra = space().ranks.make_together(
      [&] { return std::make_unique<dg::SurfaceSpectra>(solver_, surface.own_faces(), frequencies()); });
  followed_.push_back(spectra.get());
  follows_surfaces_ = true;
  return spectra;
}

void SpectralMonitor::plan(const TimeGrid& grid, Log& log) {
  advise(log);
  grid_ = grid;
  spectrum_.reference = spectrum_.reference.value().in_steps_of(grid.step, grid.end_time);
  stride_ = sampling_stride(spectrum_, grid);
  const auto whole = [](std::int64_t /*instant*/) { return 1.0; };
  drive_densities_ =
      drive_densities(spectrum_, grid, stride_, sum_excitation(spectrum_, name(), grid, stride_, whole, log));
  drive_totals_.assign(hertz().size(), 0);
  settling_ = {};
  port_history_.reset();
  for (dg::RunningSpectra* spectra : followed_) spectra->clear();
  if (tail_) tail_->clear();
}

void SpectralMonitor::start_block(const Block& block, const RingDownRecord* record) {
  block_ = block;
  record_ = record;
  has_weighed_tail_ = false;
  if (record != nullptr && !excitations_.ports.empty() && !port_history_) {
    port_history_.emplace(space(), *ports_);
  }
  drive_estimates_ = drive_totals_;
  for (dg::RunningSpectra* spectra : followed_) spectra->start_block();
  if (tail_) tail_->start_block();
}

void SpectralMonitor::weigh_tail() {
  has_weighed_tail_ = true;
  if (record_ == nullptr) return;
  const std::optional<TailFit>& fit = record_->forecast();
  std::map<double, std::vector<Complex>> known;  // since the spectra share most frequencies
  const dg::RunningDft::WeightsAt weights_at = [&](double frequency) {
    if (!known.contains(frequency)) known[frequency] = fit->filter(frequency).weights;
    return known[frequency];
  };
  for (dg::RunningSpectra* spectra : followed_) {
    if (!fit) {
      spectra->weigh_tail({}, 0);
    } else if (spectra == ports_.get() && tail_ && sinks_.makes_heat()) {
      spectra->weigh_tail(weights_at,
                          SlowTail::highest_hertz(grid_.time(block_.last)));  // in case there is one
    } else {
      spectra->weigh_tail(weights_at, fit->lowest_hertz());
    }
  }
}

SpectralMonitor::PortTail SpectralMonitor::port_tail_at(double frequency) const {
  if (record_ == nullptr) return PortTail::taper;
  const auto serves = [&](const std::optional<TailFit>& fit) {
    return fit && frequency >= fit->lowest_hertz();
  };
  // Exponentials follow a power of t only for about as long again as they have seen it.
  const bool may_be_slow =
      tail_ && sinks_.makes_heat() && frequency < SlowTail::highest_hertz(grid_.time(block_.last));
  if (may_be_slow && tail_->is_power_law()) return PortTail::taper;
  if (port_history_ && serves(record_->hindsight())) return PortTail::hindsight;
  return serves(record_->forecast()) && !may_be_slow ? PortTail::forecast : PortTail::taper;
}

void SpectralMonitor::observe(std::int64_t instant) {
  if (instant % stride_ != 0 || instant <= block_.first || instant > block_.last) return;
  // For a pulse, the DFT is tapered to zero over the block. For a sine, it is a Hann window on the block.
  const double angle = std::numbers::pi * static_cast<double>(instant - block_.first) /
                       static_cast<double>(block_.last + 1 - block_.first);
  dg::Sample sample{grid_.time(instant), is_steady() ? 0.0 : 1.0,
                    std::pow(is_steady() ? std::sin(angle) : std::cos(angle / 2), 2)};
  if (!has_weighed_tail_) weigh_tail();
  if (record_ != nullptr && record_->forecast()) sample.stretch = record_->forecast()->taps_reached(instant);
  for (dg::RunningSpectra* spectra : followed_) spectra->add(sample);
  if (tail_) tail_->add(sample.time, angle);
  const double value = spectrum_.reference.value()(sample.time);
  if (port_history_) port_history_->add(sample.time, value);
  for (std::size_t i = 0; value != 0 && i < hertz().size(); ++i) {
    const Complex term = value * std::polar(1.0, -two_pi * hertz()[i] * sample.time);
    drive_totals_[i] += sample.in_total * term;
    drive_estimates_[i] += sample.in_estimate * term;
  }
}

void SpectralMonitor::serialize(const checkpoint::State& state, const Pause& /*pause*/) {
  state.common("progress", stride_, block_, drive_totals_, drive_estimates_, settling_, error_,
               report_.truncation_error);
  for (int number = 0; dg::RunningSpectra * spectra : followed_) {
    spectra->serialize(state / fmt::format("sums_{}", number++));
  }
  if (tail_) tail_->serialize(state / "tail");
  if (port_history_) port_history_->serialize(state / "history");
  if (record_ != nullptr) state.common("round_off", round_off_);
  if (leads_its_pass_) serialize_earlier_passes(state);
}

bool SpectralMonitor::is_too_slow_to_judge(double frequency) const {
  constexpr double fewest_periods = 2, low_share = 0.1;
  const double periods = frequency * grid_.time(block_.last);
  const double top = spectrum_.reference.value().band().value_or(Band{0, hertz().back()}).high;
  return periods < fewest_periods && frequency < low_share * top;
}

SpectralMonitor::Outlook SpectralMonitor::outlook() const {
  if (record_ == nullptr) return {{}, false};
  const std::optional<TailFit>&forecast = record_->forecast(), &hindsight = record_->hindsight();
  // A run that can go on waits for a fit, without which a sharp resonance looks like nothing at all.
  if (!forecast) return {{.hidden_peak = grid_.fewest_steps ? 1.0 : 0.0}, false};

  Outlook all{{}, port_tail_at(hertz().front()) != PortTail::taper, is_too_slow_to_judge(hertz().front())};
  std::vector<RingDownRecord::Verdict> verdicts(hertz().size());
  const bool has_several_lines = em::numbered_lines(excitations_.ports).size() > 1;
#pragma omp parallel for schedule(dynamic, 8)
  for (std::size_t i = 0; i < hertz().size(); ++i) {
    if (is_too_slow_to_judge(hertz()[i])) continue;
    RingDownRecord::Verdict& own = verdicts[i] = record_->judge_forecast(hertz()[i], drive_densities_[i]);
    if (follows_surfaces_) continue;
    // With hindsight the forecast serves the losses alone, for which it need only have found each mode.
    constexpr double leeway = 1000;
    const double of_losses = own.hidden_peak / leeway;
    if (hindsight) own = record_->judge(*hindsight, hertz()[i], drive_densities_[i]);
    // A mode that couples strongly to another port transmits the root of its peak in reflection.
    constexpr double highest_transmitted = 1e-3, weight = Convergence::tolerance / highest_transmitted;
    const double transmitted = has_several_lines ? weight * std::sqrt(own.hidden_peak) : 0;
    own.hidden_peak = std::max({own.hidden_peak, transmitted, of_losses});
  }
  for (const RingDownRecord::Verdict& own : verdicts) {
    all.hidden_peak = std::max(all.hidden_peak, std::isnan(own.hidden_peak) ? 1 : own.hidden_peak);
    all.round_off = std::max(all.round_off, own.round_off);
  }
  return all;
}

std::optional<double> SpectralMonitor::end_block(const Remainder& remainder) {
  if (port_history_) port_history_->collect();
  if (tail_) {
    tail_->end_block(static_cast<double>(block_.first) * grid_.step,
                     static_cast<double>(block_.last + 1) * grid_.step,
                     static_cast<double>(stride_) * grid_.step);
  }
  settling_.add(watch());

  const Outlook fits = outlook();
  const bool waits_for_tail = tail_ && tail_->is_found() && grid_.fewest_steps;
  error_ = fits.is_fitted ? settling_.error_with_fit(fits.has_slow_frequencies && grid_.fewest_steps)
                          : settling_.error_with_taper(remainder, is_steady() ? 0 : remainder.energy_share,
                                                       waits_for_tail);
  if (!remainder.has_crossed) error_ = std::max(error_, std::sqrt(remainder.energy_share));
  const double changes = error_;
  error_ = std::min(changes + fits.hidden_peak, 1.0);

  // Going on cannot mend round-off.
  round_off_ = fits.round_off;
  return changes <= round_off_ ? fits.hidden_peak : error_;
}

void SpectralMonitor::close(std::int64_t instant, Log& log) {
  if (instant < grid_.steps) return;  // the sums of a run that failed mean nothing
  report_.truncation_error = std::max(report_.truncation_error, error_ + round_off_);
  is_finished_ = finish(log);
  if (!is_finished_ || report_.truncation_error <= 4 * Convergence::tolerance) return;
  if (error_ <= round_off_ + Convergence::tolerance) {
    return log.warn(round_off_warning(name(), report_.truncation_error));
  }
  log.warn(fmt::format(
      "monitor \"{}\" had not converged when the run ended: its results may be off by {}. {}", name(),
      report_.truncation_error < 1 ? fmt::format("about {:.2g}%", 100 * report_.truncation_error)
                                   : "100% or more",
      grid_.fewest_steps || is_steady() ? "Give a later end_time."
                                        : "Give a later end_time, or leave it out."));
}

Complex SpectralMonitor::drive(int frequency) const {
  return drive_estimates_[frequency] * excitations_.delivered(spectrum_.driven_port, hertz()[frequency]);
}

std::vector<double> SpectralMonitor::power_through(dg::SurfaceSpectra& surface) const {
  std::vector<double> watts = surface.power();
  for (int i = 0; i < std::ssize(watts); ++i) watts[i] /= std::norm(drive(i));
  return watts;
}

std::vector<dg::SurfaceSpectra::ComplexVector> SpectralMonitor::far_field(
    dg::SurfaceSpectra& spectra, const RadiatingSurface& surface,
    const std::vector<Point>& directions) const {
  std::vector<dg::SurfaceSpectra::ComplexVector> fields =
      spectra.far_field(directions, surface.medium(), surface.mirrors(), surface.layers());
  auto field = fields.begin();
  for (int i = 0; i < std::ssize(hertz()); ++i) {
    const Complex factor = 1.0 / drive(i);
    for (const auto end = field + std::ssize(directions); field != end; ++field) *field = factor * *field;
  }
  return fields;
}

std::vector<std::vector<em::PortPhasors>> SpectralMonitor::port_phasors() {
  std::vector<std::vector<em::PortPhasors>> all = ports_->phasors();
#pragma omp parallel for schedule(dynamic, 8)
  for (std::size_t i = 0; i < all.size(); ++i) {
    const PortTail method = port_tail_at(hertz()[i]);
    if (method == PortTail::hindsight) {
      const TailFit& fit = record_->hindsight().value();
      all[i] = port_history_->at(fit, fit.filter(hertz()[i]), hertz()[i]).ports;
    } else if (method == PortTail::taper && tail_) {
      tail_->complete(all[i], hertz()[i]);
    }
    const Complex divisor = drive(static_cast<int>(i));
    for (em::PortPhasors& port : all[i]) port = port.over(divisor);
  }
  return all;
}

std::vector<PowerSinks::Budget> SpectralMonitor::budgets() {
  std::vector<PowerSinks::Budget> all = sinks_.budgets();
  for (int i = 0; i < std::ssize(all); ++i) all[i] = 1 / std::norm(drive(i)) * all[i];
  return all;
}

bool SpectralMonitor::drives_a_travelling_wave(double frequency) const {
  const std::optional<em::PortMode>& driven = spectrum_.driven_port;
  return !driven || excitations_.ports[driven->port].lines()[driven->mode].travels(frequency);
}

std::vector<Undamping::Correction> SpectralMonitor::undamped(const std::vector<PowerSinks::Budget>& spent) {
  std::vector<Undamping::Correction> all;
  for (std::vector<em::PortPhasors>& ports : port_phasors()) all.push_back({std::move(ports)});
  // Other sources supply power that is not measured, and a run that was cut short has not lost all of it.
  const bool has_settled = error_ <= std::max(4 * Convergence::tolerance, round_off_);
  if (!port_history_ || !excitations_.drives_ports_alone() || !has_settled) return all;

  const Undamping undamping(*record_, *port_history_);
  std::vector<double> losses(all.size());
#pragma omp parallel for schedule(dynamic)
  for (std::size_t i = 0; i < all.size(); ++i) {
    const auto measures_all = [&](const em::Port& port) { return port.measures_all(hertz()[i]); };
    if (is_too_slow_to_judge(hertz()[i]) || !std::ranges::all_of(excitations_.ports, measures_all)) continue;
    if (!drives_a_travelling_wave(hertz()[i])) continue;
    const double physical = spent[i].heat() + spent[i].escaped;
    const std::vector<em::PortPhasors> before = all[i].ports;
    all[i] = undamping({hertz()[i], drive_densities_[i], before, physical, spent[i].doubt},
                       excitations_.delivered(spectrum_.driven_port, hertz()[i]));
    losses[i] = (accepted_power(before) - physical - accepted_power(all[i].ports) + all[i].gain * physical) /
                incident_power(before);
  }
  report_.numerical_loss = std::max(report_.numerical_loss.value_or(0), std::ranges::max(losses));
  return all;
}

void SpectralMonitor::check_balance(const Worst& worst, Log& log) {
  constexpr double limit = 0.02;
  report_.power_balance = worst.share;
  if (constexpr double heavy = 0.1; report_.numerical_loss > heavy) {
    log.warn(fmt::format(
        "monitor \"{}\": the scheme damps up to {:.3g}% of the incident power. Its mean is taken out of "
        "the results, but the mesh is coarse: raise the order, or refine it, at sharp edges too.",
        name(), 100 * *report_.numerical_loss));
  }
  if (worst.share.value_or(0) <= limit) return;
  log.warn(
      fmt::format("monitor \"{}\": the power does not balance, by {:.3g}% at {}. The scheme damps what the "
                  "mesh does not resolve: raise the order, or refine it, at sharp edges too.{}",
                  name(), 100 * *worst.share, format_quantity(worst.hertz, "Hz"),
                  excitations_.current_count > 0
                      ? " Keep the surface three elements from any dipole, and the PML out of its near field."
                      : ""));
}

void SpectralMonitor::check_heat(const std::vector<PowerSinks::Budget>& all, Log& log) const {
  constexpr double limit = 0.01;
  Worst doubt;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (all[i].is_known() && all[i].heat() > 0) doubt.note(all[i].doubt / all[i].heat(), hertz()[i]);
  }
  if (doubt.share.value_or(0) <= limit) return;
  log.warn(
      fmt::format("monitor \"{}\": its losses may be off by {:.2g}% at {}, since the fields change their "
                  "shape too often over "
                  "the band. Divide the band among several monitors.",
                  name(), 100 * *doubt.share, format_quantity(doubt.hertz, "Hz")));
}

void SpectralMonitor::check_passivity(const Worst& worst, Log& log) {
  constexpr double limit = 0.005;
  if (worst.share) report_.passivity = std::max(*worst.share, 0.0);
  if (worst.share.value_or(0) <= limit) return;
  log.warn(
      fmt::format("monitor \"{}\" is not passive: at {}, {:.3g}% more comes out than goes in. The run is too "
                  "short, or the mesh too coarse.",
                  name(), format_quantity(worst.hertz, "Hz"), 100 * *worst.share));
}

void SpectralMonitor::check_reciprocity(const Worst& worst, Log& log) {
  constexpr double limit = 0.005;
  report_.reciprocity = worst.share;
  if (worst.share.value_or(0) <= limit) return;
  log.warn(
      fmt::format("monitor \"{}\" is not reciprocal: at {}, S differs from its transpose by {:.2g}. The run "
                  "is too short, or the mesh too coarse.",
                  name(), format_quantity(worst.hertz, "Hz"), *worst.share));
}

}  // namespace curlew::monitors
