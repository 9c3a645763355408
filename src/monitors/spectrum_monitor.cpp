#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "maxwell/energy_meter.hpp"
#include "maxwell/fourier_sums.hpp"
#include "monitors/frame_files.hpp"
#include "monitors/monitor.hpp"

namespace curlew {
namespace {

/// Sums the fields and the first source's waveform alike. Their ratio is the steady response to that source
/// at each frequency, with a waveform of cos(ωt).
class SpectrumMonitor final : public Monitor {
 public:
  SpectrumMonitor(const MonitorSettings& settings, SpectrumSettings kind, const Solver& solver)
      : name_(settings.name),
        kind_(std::move(kind)),
        space_(solver.space()),
        meter_(solver),
        joules_(space_.device, energy_checks + 1, Memory::pinned) {
    std::fill_n(joules_.data(), joules_.size(), 0.0);
    const double bytes =
        FourierSums::bytes_per_frequency(space_) * static_cast<double>(kind_.frequencies.size());
    if (bytes > static_cast<double>(space_.device.free_bytes())) {
      throw InputError(kind_.origin,
                       fmt::format("the sums need {} on one rank, which has {} free. Ask for fewer "
                                   "frequencies, or use more ranks.",
                                   format_quantity(bytes, "B"),
                                   format_quantity(static_cast<double>(space_.device.free_bytes()), "B")));
    }
    sums_.emplace(solver, kind_.frequencies);
  }

  void plan(const TimeGrid& grid, Log& log) override {
    grid_ = grid;
    const double highest = kind_.frequencies.back();
    if (2 * highest * grid.step > 1) {
      throw InputError(kind_.origin,
                       fmt::format("steps of {} cannot follow {}. Check the unit, and length_unit.",
                                   format_quantity(grid.step, "s"), format_quantity(highest, "Hz")));
    }
    // Twice as often as it takes to keep all that is present from folding onto what is asked for.
    if (kind_.highest_present) {
      const double interval = 1 / (2 * (highest + *kind_.highest_present));
      stride_ = static_cast<std::int64_t>(
          std::clamp(interval / grid.step, 1.0, 1.0 + static_cast<double>(grid.steps)));
    }
    sum_reference(log);
    if (kind_.waveforms_differ) {
      log.warn(
          fmt::format("monitor \"{}\" divides by the first source's waveform, so sources with another one "
                      "count with a size and phase that change with frequency. Give all the same.",
                      name_));
    }
    if (sine() != nullptr && 2 * sine()->ramp > grid.end_time) {
      log.warn(
          fmt::format("monitor \"{}\" sums over the run's second half, but the sine's ramp lasts until {}. "
                      "Raise end_time.",
                      name_, format_quantity(sine()->ramp, "s")));
    }
  }

  void open(const std::filesystem::path& folder) override {
    series_ = start_series(folder, name_, arrays_, space_);
  }

  void observe(std::int64_t instant) override {
    if (instant % stride_ == 0 && weight(instant) > 0) sums_->add(grid_.time(instant), weight(instant));
    const auto check_at = [&](std::int64_t when) { return when * energy_checks / grid_.steps; };
    if (instant > 0 && kind_.reference && check_at(instant) > check_at(instant - 1)) {
      meter_.measure(joules_.data() + check_at(instant));
    }
  }

  void collect(std::int64_t /*instant*/) override {}

  void close(std::int64_t instant, Log& log) override {
    if (instant < grid_.steps) return;  // the sums of a run that failed mean nothing
    if (kind_.reference && sine() == nullptr) point_out_ringing(log);
    space_.ranks.together([&] {
      if (space_.part.size() == 0) return;
      PieceWriter writer(space_, arrays_);
      for (int i = 0; i < std::ssize(references_); ++i) {
        const FourierSums::Copy sums = sums_->fetch(i);
        const std::array<std::complex<double>, 2> parts{1.0 / references_[i],
                                                        std::complex(0.0, -1.0) / references_[i]};
        writer.write(series_->piece_path(i, space_.ranks.rank()),
                     [&](LocalElement element, int part) { return sums.read(element, parts[part]); });
      }
    });
    space_.ranks.on_root([&] { series_->publish(kind_.frequencies); });
  }

 private:
  static constexpr int energy_checks = 32;

  const RampedSine* sine() const { return kind_.reference ? kind_.reference->as<RampedSine>() : nullptr; }

  void point_out_ringing(Log& log) const {
    std::vector<double> joules(joules_.data(), joules_.data() + joules_.size());
    space_.ranks.sum_to_root(joules);
    const double left = std::sqrt(joules.back() / *std::max_element(joules.begin(), joules.end()));
    constexpr double negligible = 0.01;
    if (!(left > negligible)) return;
    log.warn(
        fmt::format("monitor \"{}\": the fields end at {:.0f}% of their peak, so the sums have not "
                    "converged. At a resonance the shape is right, but not the size. Raise end_time.",
                    name_, 100 * left));
  }

  double weight(std::int64_t instant) const {
    if (sine() != nullptr) {
      // A smooth window over the run's second half leaves the start behind.
      const double share = 2 * grid_.time(instant) / grid_.end_time - 1;
      return share > 0 ? (1 - std::cos(two_pi * share)) / 2 : 0;
    }
    return instant == 0 || instant == grid_.steps ? 0.5 : 1;
  }

  /// Without a source it is half the sum of the weights, which gives a ringing mode its amplitude.
  void sum_reference(Log& log) {
    references_.assign(kind_.frequencies.size(), 0);
    double most_possible = 0;
    for (std::int64_t instant = 0; instant <= grid_.steps; instant += stride_) {
      const double time = grid_.time(instant);
      const double term = weight(instant) * (kind_.reference ? (*kind_.reference)(time) : 0.5);
      most_possible += std::abs(term);
      for (std::size_t i = 0; term != 0 && i < references_.size(); ++i) {
        references_[i] += term * std::polar(1.0, kind_.reference ? -two_pi * kind_.frequencies[i] * time : 0);
      }
    }
    const auto weakest = std::min_element(references_.begin(), references_.end(),
                                          [](auto a, auto b) { return std::abs(a) < std::abs(b); });
    const std::string frequency = format_quantity(kind_.frequencies[weakest - references_.begin()], "Hz");
    constexpr double nothing = 1e-7;
    constexpr double little = 1e-3;
    if (!(std::abs(*weakest) > nothing * most_possible)) {
      throw InputError(kind_.origin, fmt::format("in this run the first source has nothing at {}, so there "
                                                 "is no response to it. Widen its band, or lengthen the run.",
                                                 frequency));
    }
    if (std::abs(*weakest) < little * most_possible) {
      log.warn(
          fmt::format("monitor \"{}\": the first source has very little at {}, so the result there is mostly "
                      "error. Widen its band.",
                      name_, frequency));
    }
  }

  std::string name_;
  SpectrumSettings kind_;
  const Discretisation& space_;
  EnergyMeter meter_;
  Buffer<double> joules_;  // at evenly spaced instants
  FieldArrays arrays_{{"_real", "_imag"}, space_.scheme.precision == Precision::float64};
  std::optional<FourierSums> sums_;
  TimeGrid grid_{};
  std::int64_t stride_ = 1;
  std::vector<std::complex<double>> references_;
  std::optional<VtkSeries> series_;
};

}  // namespace

std::unique_ptr<Monitor> make_monitor(const MonitorSettings& settings, const SpectrumSettings& kind,
                                      const Solver& solver) {
  return solver.space().ranks.make_together(
      [&] { return std::make_unique<SpectrumMonitor>(settings, kind, solver); });
}

}  // namespace curlew
