#include "monitors/spectral/spectral_monitor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "core/constants.hpp"
#include "core/text.hpp"
#include "monitors/convergence.hpp"

namespace curlew::monitors {

SpectralMonitor::SpectralMonitor(results::Dataset result, const dg::Frequencies& wanted,
                                 const Subject& subject, PowerSinks::Escape escape)
    : Monitor(std::move(result)),
      solver_(subject.solver),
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
  return spectra;
}

void SpectralMonitor::plan(const TimeGrid& grid, Log& log) {
  advise(log);
  grid_ = grid;
  spectrum_.reference = spectrum_.reference.value().in_steps_of(grid.step, grid.end_time);
  stride_ = sampling_stride(spectrum_, grid);
  sum_excitation(
      spectrum_, name(), grid, stride_, [](std::int64_t /*instant*/) { return 1.0; }, log);
  drive_totals_.assign(hertz().size(), 0);
  history_.clear();
  for (dg::RunningSpectra* spectra : followed_) spectra->clear();
  if (tail_) tail_->clear();
}

void SpectralMonitor::start_block(const Block& block) {
  block_ = block;
  drive_estimates_ = drive_totals_;
  for (dg::RunningSpectra* spectra : followed_) spectra->start_block();
  if (tail_) tail_->start_block();
}

void SpectralMonitor::observe(std::int64_t instant) {
  if (instant % stride_ != 0 || instant <= block_.first || instant > block_.last) return;
  // For a pulse, the DFT is tapered to zero over the block. For a sine, it is a Hann window on the block.
  const double angle = std::numbers::pi * static_cast<double>(instant - block_.first) /
                       static_cast<double>(block_.last + 1 - block_.first);
  const dg::Sample sample{grid_.time(instant), is_steady() ? 0.0 : 1.0,
                          std::pow(is_steady() ? std::sin(angle) : std::cos(angle / 2), 2)};
  for (dg::RunningSpectra* spectra : followed_) spectra->add(sample);
  if (tail_) tail_->add(sample.time, angle);
  const double value = spectrum_.reference.value()(sample.time);
  for (std::size_t i = 0; value != 0 && i < hertz().size(); ++i) {
    const Complex term = value * std::polar(1.0, -two_pi * hertz()[i] * sample.time);
    drive_totals_[i] += sample.in_total * term;
    drive_estimates_[i] += sample.in_estimate * term;
  }
}

void SpectralMonitor::serialize(const checkpoint::State& state, const Pause& /*pause*/) {
  state.common("progress", stride_, block_, drive_totals_, drive_estimates_, history_, error_,
               report_.truncation_error);
  for (int number = 0; dg::RunningSpectra * spectra : followed_) {
    spectra->serialize(state / fmt::format("sums_{}", number++));
  }
  if (tail_) tail_->serialize(state / "tail");
  if (solver_.column_index() == 0) serialize_earlier_passes(state);
}

double SpectralMonitor::change_between(std::size_t later, std::size_t earlier) const {
  if (earlier >= history_.size()) return 1;
  double change = 0;
  for (std::size_t i = 0; i < history_[later].size(); ++i) {
    const double step = std::abs(history_[later][i].value - history_[earlier][i].value);
    const double share = step == 0 ? 0 : step / history_.front()[i].scale;
    change = std::max(change, std::isnan(share) ? 1 : share);
  }
  return change;
}

std::optional<double> SpectralMonitor::end_block(const Remainder& remainder) {
  constexpr std::size_t blocks_kept = 4;
  if (tail_) {
    tail_->end_block(static_cast<double>(block_.first) * grid_.step,
                     static_cast<double>(block_.last + 1) * grid_.step,
                     static_cast<double>(stride_) * grid_.step);
  }
  history_.push_front(watch());
  history_.resize(std::min(history_.size(), blocks_kept));

  // A resonance that still rings adds a geometric series of further changes.
  constexpr double longest_series = 30;
  const double last = change_between(0, 1);
  const double ratio =
      std::min(last > 0 ? last / change_between(1, 2) : 0, std::sqrt(remainder.energy_ratio));
  error_ = last * (ratio < 1 ? std::clamp(ratio / (1 - ratio), 1.0, longest_series) : longest_series);

  // Remaining energy may still reach the monitor, so the more there is, the more blocks must agree.
  const double left = is_steady() ? 0 : remainder.energy_share;
  constexpr double trace = 1e-6, little = 1e-4, much = 1e-2;
  // Two estimates of a slow tail may agree by chance, so a run that can go on waits for a third.
  const bool waits_for_tail = tail_ && tail_->is_found() && grid_.fewest_steps;
  if (left > trace || waits_for_tail) error_ = std::max(error_, change_between(0, 2));
  if (left > little) error_ = std::max(error_, change_between(0, 3));
  if (left > much || !remainder.has_crossed) error_ = std::max(error_, std::sqrt(remainder.energy_share));
  error_ = std::min(error_, 1.0);
  return error_;
}

void SpectralMonitor::close(std::int64_t instant, Log& log) {
  if (instant < grid_.steps) return;  // the sums of a run that failed mean nothing
  report_.truncation_error = std::max(report_.truncation_error, error_);
  is_finished_ = finish(log);
  if (!is_finished_ || report_.truncation_error <= 4 * Convergence::tolerance) return;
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
      spectra.far_field(directions, surface.medium(), surface.mirrors());
  auto field = fields.begin();
  for (int i = 0; i < std::ssize(hertz()); ++i) {
    const Complex factor = 1.0 / drive(i);
    for (const auto end = field + std::ssize(directions); field != end; ++field) *field = factor * *field;
  }
  return fields;
}

std::vector<std::vector<em::PortPhasors>> SpectralMonitor::port_phasors() {
  std::vector<std::vector<em::PortPhasors>> all = ports_->phasors();
  for (int i = 0; i < std::ssize(all); ++i) {
    if (tail_) tail_->complete(all[i], hertz()[i]);
    for (em::PortPhasors& port : all[i]) {
      port = {port.voltage / drive(i), port.current / drive(i), port.impedance};
    }
  }
  return all;
}

std::vector<PowerSinks::Budget> SpectralMonitor::budgets() {
  std::vector<PowerSinks::Budget> all = sinks_.budgets();
  for (int i = 0; i < std::ssize(all); ++i) all[i] = 1 / std::norm(drive(i)) * all[i];
  return all;
}

void SpectralMonitor::check_balance(const Worst& worst, Log& log) {
  constexpr double limit = 0.02;
  report_.power_balance = worst.share;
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
      fmt::format("monitor \"{}\" is not passive: at {}, {:.2g}% more comes out than goes in. The run is too "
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
