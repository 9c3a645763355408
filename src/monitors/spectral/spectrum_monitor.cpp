#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "dg/dft/volume_dft.hpp"
#include "monitors/field_frames.hpp"
#include "monitors/incident_spectrum.hpp"
#include "monitors/model_symmetry.hpp"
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

  void observe(std::int64_t instant) override {
    if (instant % stride_ == 0 && weight(instant) > 0) sums_.add(grid_.time(instant), weight(instant));
  }

  std::optional<std::string> obstacle_to_new_end(const TimeGrid& /*earlier*/, const TimeGrid& grid,
                                                 std::int64_t instant) const override {
    return spectrum_.obstacle_to_new_end(name(), grid, instant);
  }
  void shorten(const TimeGrid& grid) override { grid_ = grid; }

  void serialize(const checkpoint::State& state, const Pause& pause) override {
    sums_.serialize(state / "sums");
    state.common("window", window_start_, left_);
    if (!state.is_restoring() || spectrum_.sine() == nullptr) return;
    if (pause.has_new_end) {
      sums_.clear();
      window_start_ = std::max(grid_.end_time / 2, grid_.time(pause.instant - 1));
    }
    Log quiet;
    space_.ranks.together([&] { sum_references(quiet); });
  }

  std::optional<double> end_block(const Remainder& remainder) override {
    left_ = std::sqrt(remainder.energy_share);
    return left_ / 2;
  }

  std::optional<SpectralReport> report() const override {
    return spectrum_.reference && spectrum_.sine() == nullptr ? std::optional(SpectralReport{name(), left_})
                                                              : std::nullopt;
  }

  void close(std::int64_t instant, Log& log) override {
    if (instant < grid_.steps) return;  // the sums of a run that failed mean nothing
    if (constexpr double negligible = 0.01;
        spectrum_.reference && spectrum_.sine() == nullptr && left_ > negligible) {
      log.warn(
          fmt::format("monitor \"{}\": the fields end at {:.0f}% of their peak, so the sums have not "
                      "converged. At a resonance the shape is right, but not the size. Raise end_time.",
                      name(), 100 * left_));
    }
    space_.ranks.together([&] {
      for (int i = 0; i < std::ssize(references_); ++i) {
        const dg::VolumeDft::Copy sums = sums_.fetch(i);
        const std::array<std::complex<double>, 2> parts{1.0 / references_[i],
                                                        std::complex(0.0, -1.0) / references_[i]};
        frames_->write(i,
                       [&](mesh::LocalElement element, int part) { return sums.read(element, parts[part]); });
      }
    });
    frames_->publish(spectrum_.frequencies);
  }

 private:
  void sum_references(Log& log) {
    references_ = sum_excitation(
        spectrum_, name(), grid_, stride_, [&](std::int64_t instant) { return weight(instant); }, log);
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
  double window_start_ = 0;  // of a sine's sums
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
          read_spectrum};
}

}  // namespace curlew::monitors
