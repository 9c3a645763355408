#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "dg/dft/volume_dft.hpp"
#include "dg/space/model_symmetry.hpp"
#include "monitors/convergence.hpp"
#include "monitors/field_frames.hpp"
#include "monitors/incident_spectrum.hpp"
#include "monitors/spectral/settling.hpp"
#include "monitors/spectrum_case.hpp"

namespace curlew::monitors {
namespace {

/// Takes the DFTs of the fields and of the first source's waveform. Their ratio is the steady response to
/// that source at each frequency, with a waveform of cos(ωt).
class SpectrumMonitor final : public Monitor {
 public:
  SpectrumMonitor(const std::string& name, const dg::Frequencies& frequencies,
                  std::vector<MirrorPlane> mirrors, const Subject& subject)
      : Monitor(frames_dataset(name, false)),
        spectrum_(frequencies, subject),
        space_(subject.solver.space()),
        excitations_(subject.excitations),
        arrays_{.suffixes = {"_real", "_imag"},
                .in_double = space_.scheme.precision == dg::Precision::float64,
                .mirrors = std::move(mirrors)},
        sums_(subject.solver, frequencies) {}

  void plan(const TimeGrid& grid, Log& log) override {
    grid_ = grid;
    if (spectrum_.reference) spectrum_.reference = spectrum_.reference->in_steps_of(grid.step, grid.end_time);
    stride_ = sampling_stride(spectrum_, grid);
    window_start_ = grid.end_time / 2;
    sum_references(log);
    if (spectrum_.sine() != nullptr && 2 * spectrum_.sine()->ramp > grid.end_time) {
      log.warn(
          fmt::format("monitor \"{}\" sums over the run's second half, but the sine's ramp lasts until {}. "
                      "Raise end_time.",
                      name(), format_quantity(spectrum_.sine()->ramp, "s")));
    }
  }

  void open(const std::filesystem::path& folder) override {
    frames_.emplace(folder, name(), arrays_, space_);
  }

  void start_block(const Block& block, const RingDownRecord* record) override {
    record_ = record;
    const bool is_wanted = grid_.fewest_steps || block.last == grid_.steps;
    if (ending_ || record == nullptr || !record->forecast() || !is_wanted || !trial_.has_passed()) return;
    ending_ = record->forecast();
    weigh_tail();
  }

  void observe(std::int64_t instant) override {
    observed_ = instant;
    if (instant % stride_ != 0 || weight(instant) <= 0 || has_ended_by(instant)) return;
    sums_.add(grid_.time(instant), weight(instant), ending_ ? ending_->taps_reached(instant) : 0);
  }

  std::optional<std::string> obstacle_to_new_end(const TimeGrid& /*earlier*/, const TimeGrid& grid,
                                                 std::int64_t instant) const override {
    return spectrum_.obstacle_to_new_end(name(), grid, instant);
  }

  void shorten(const TimeGrid& grid) override { grid_ = grid; }

  void serialize(const checkpoint::State& state, const Pause& pause) override {
    sums_.serialize(state / "sums");
    state.common("window", window_start_, left_);
    if (state.version() >= 2) state.common("tail", stride_, trial_.error, trial_.round_off, ending_);
    if (!state.is_restoring()) return;
    if (state.version() < 2) stride_ = stride_of_format_1();
    if (ending_) weigh_tail();
    if (pause.has_new_end && spectrum_.sine() != nullptr) {
      sums_.clear();
      window_start_ = std::max(grid_.end_time / 2, grid_.time(pause.instant - 1));
    }
    Log quiet;
    space_.ranks.together([&] { sum_references(quiet); });
  }

  std::optional<double> end_block(const Remainder& remainder) override {
    left_ = std::sqrt(remainder.energy_share);
    if (ending_) {
      left_ = 1;  // which counts only if the run ends before the fit's last tap
      return has_ended_by(observed_) ? 0 : 1;
    }
    if (record_ == nullptr) return left_ / 2;
    trial_ = try_forecast();
    // A sharp resonance can be faint at all times, and still make up most of the sums.
    const bool can_be_fitted =
        spectrum_.frequencies.back() >= TailFit::lowest_hertz_at(grid_.time(observed_));
    return can_be_fitted ? 1 : left_ / 2;
  }

  std::optional<SpectralReport> report() const override {
    if (!spectrum_.reference || spectrum_.sine() != nullptr) return std::nullopt;
    return SpectralReport{name(), is_completed() ? trial_.error + trial_.round_off : left_};
  }

  std::optional<Sensitivity> sensitivity() const override { return Sensitivity{spectrum_.frequencies}; }

  void close(std::int64_t instant, Log& log) override {
    if (instant < grid_.steps) return;  // the sums of a run that failed mean nothing
    point_out_errors(log);
    space_.ranks.together([&] {
      for (int i = 0; i < std::ssize(references_); ++i) {
        const dg::VolumeDft::Copy sums = sums_.fetch(i);
        frames_->write(i, [&](mesh::LocalElement element, int part) {
          const Complex factor = (part == 0 ? 1.0 : Complex(0, -1)) / references_[i];
          return real_part_of(sums, factor, element, spectrum_.frequencies[i]);
        });
      }
    });
    frames_->publish(spectrum_.frequencies);
  }

 private:
  /// Tilted time has taken the incident wave's phase out of the sums.
  dg::ElementFields real_part_of(const dg::VolumeDft::Copy& sums, Complex factor, mesh::LocalElement element,
                                 double hertz) const {
    dg::ElementFields fields = sums.read(element, factor);
    if (space_.scheme.tilt == Point{}) return fields;
    const dg::ElementFields imaginary = sums.read(element, Complex(0, -1) * factor);
    const element::Shape shape = space_.part.shape(space_.part[element]);
    for (std::size_t node = 0; node < fields.size(); ++node) {
      const double lag =
          two_pi * hertz / si::c0 * dot(space_.scheme.tilt, shape.position(space_.element.nodes()[node]));
      fields[node] = std::cos(lag) * fields[node] + std::sin(lag) * imaginary[node];
    }
    return fields;
  }

  /// How well the last block's forecast of the ring-down would have completed the sums.
  struct Trial {
    double error = 1, round_off = 0;
    bool has_passed() const { return error <= std::max(Convergence::tolerance, round_off); }
  };

  void point_out_errors(Log& log) const {
    constexpr double negligible = 0.01;
    if (is_completed() && trial_.round_off > negligible) {
      log.warn(round_off_warning(name(), trial_.round_off));
    } else if (ending_ && !is_completed()) {
      log.warn(
          fmt::format("monitor \"{}\" is wrong, since its sums need the run to go on to {}. Raise end_time.",
                      name(), format_quantity(ending_->end_time(), "s")));
    } else if (!ending_ && spectrum_.reference && spectrum_.sine() == nullptr && left_ > negligible) {
      log.warn(
          fmt::format("monitor \"{}\": the fields end at {:.0f}% of their peak, so the sums have not "
                      "converged. At a resonance the shape is right, but not the size. Raise end_time.",
                      name(), 100 * left_));
    }
  }

  /// The sums are too large to keep a second set, so a forecast is first tried on the state's sketch.
  Trial try_forecast() const {
    const std::optional<TailFit>&forecast = record_->forecast(), &hindsight = record_->hindsight();
    if (!forecast || spectrum_.frequencies.back() < forecast->lowest_hertz()) return {};
    Trial trial{0};
    for (std::size_t i = 0; i < densities_.size(); ++i) {
      const double hertz = spectrum_.frequencies[i];
      if (hertz < forecast->lowest_hertz()) {
        trial.error = std::max(trial.error, left_ / 2);  // this sum is merely cut short
        continue;
      }
      const RingDownRecord::Verdict verdict = record_->judge_forecast(hertz, densities_[i]);
      const double miss =
          hindsight ? record_->distance(*forecast, *hindsight, hertz, dg::StateSketch::channels) : 0;
      if (std::isnan(verdict.hidden_peak + miss)) return {};
      trial = {std::max(trial.error, verdict.hidden_peak + miss),
               std::max(trial.round_off, verdict.round_off)};
    }
    return trial;
  }

  void weigh_tail() {
    sums_.weigh_tail([&](double hertz) { return ending_->filter(hertz).weights; }, ending_->lowest_hertz());
  }
  bool has_ended_by(std::int64_t instant) const { return ending_ && instant >= ending_->last * stride_; }
  bool is_completed() const { return has_ended_by(grid_.steps); }

  /// Release 0.1 sampled more often, and a DFT must keep its rate.
  std::int64_t stride_of_format_1() const {
    if (!spectrum_.highest_present) return 1;
    const double interval = 1 / (2 * (spectrum_.frequencies.back() + *spectrum_.highest_present));
    return static_cast<std::int64_t>(std::max(interval / grid_.step, 1.0));
  }

  void sum_references(Log& log) {
    references_ = sum_excitation(
        spectrum_, name(), grid_, stride_, [&](std::int64_t instant) { return weight(instant); }, log);
    if (spectrum_.reference) densities_ = drive_densities(spectrum_, grid_, stride_, references_);
    for (std::size_t i = 0; i < references_.size(); ++i) {
      references_[i] *= excitations_.delivered(spectrum_.driven_port, spectrum_.frequencies[i]);
    }
  }

  double weight(std::int64_t instant) const {
    if (spectrum_.sine() != nullptr) {
      // A smooth window over the run's second half leaves the start behind.
      const double share = (grid_.time(instant) - window_start_) / (grid_.end_time - window_start_);
      return share > 0 ? (1 - std::cos(two_pi * share)) / 2 : 0;
    }
    return instant == 0 || instant == grid_.steps ? 0.5 : 1;
  }

  SpectrumSettings spectrum_;
  const dg::Discretisation& space_;
  const em::Excitations& excitations_;
  double left_ = 0;  // of the fields' peak, at the end
  io::FieldArrays arrays_;
  dg::VolumeDft sums_;
  TimeGrid grid_{};
  std::int64_t stride_ = 1;
  std::vector<std::complex<double>> references_;
  std::vector<double> densities_;
  const RingDownRecord* record_ = nullptr;
  std::int64_t observed_ = 0;
  Trial trial_;
  std::optional<TailFit> ending_;  // the fit that completes the sums, after which they rest
  double window_start_ = 0;        // of a sine's sums
  std::optional<FieldFrames> frames_;
};

MonitorRecipe read_spectrum(const config::Table& table, const MonitorContext& context) {
  const dg::Frequencies frequencies = read_frequencies(table, context.em);
  const auto requirements =
      [name = context.settings.name, fixed = spectrum_requirements(frequencies, context),
       count = static_cast<double>(frequencies.hertz.size())](const config::RunSize& size) {
        config::Requirements needs = fixed;
        needs.results = {{name + ".pvd", count * size.frame_bytes(2)}};
        needs.checkpoint_bytes = count * size.nodes * 2 * field_components * sizeof(double);
        // In a run that ends while a cavity rings, a narrow band is what singles out one mode's shape.
        needs.pulse_dependence = config::PulseDependence::if_cut_short;
        return needs;
      };
  const auto make = [name = context.settings.name, frequencies](const Subject& subject) {
    return maker_of<SpectrumMonitor>(name, frequencies, symmetry_of(subject.space()).mirrors)(subject);
  };
  return {requirements, make};
}

}  // namespace

MonitorType spectrum_monitor() {
  return {"spectrum",
          "The complex fields in the whole mesh at some frequencies, by a running DFT.",
          {frequencies_key()},
          read_spectrum,
          nullptr,
          {.at_an_angle = true}};
}

}  // namespace curlew::monitors
