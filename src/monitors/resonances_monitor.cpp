#include <fmt/format.h>

#include <limits>

#include "core/hash.hpp"
#include "core/text.hpp"
#include "maxwell/point_sampler.hpp"
#include "monitors/harmonic_inversion.hpp"
#include "monitors/monitor.hpp"
#include "monitors/row_ring.hpp"
#include "output/csv_writer.hpp"

namespace curlew {
namespace {

constexpr int point_count = 16;
constexpr int channels = point_count * field_components;

/// Draws elements by lot, the same on any ranks: half of them by volume, and half by count, which favours the
/// places that were worth a fine mesh.
std::vector<std::optional<PointInElement>> pick_points(const Discretisation& space) {
  constexpr Barycentric off_all_symmetries{0.19, 0.23, 0.27, 0.31};
  std::vector<std::optional<PointInElement>> points(point_count);
  for (int draw = 0; draw < point_count; ++draw) {
    double best = 0;
    for (int index = 0; index < space.part.size(); ++index) {
      const PartElement& element = space.part.elements[index];
      const std::uint64_t bits =
          hashed(static_cast<std::uint64_t>(element.number.value()) * point_count + draw);
      const double uniform = (static_cast<double>(bits >> 12) + 0.5) / 0x1p52;
      const double lot = (draw % 2 == 0 ? volume_of(element.corners) : 1) / -std::log(uniform);
      if (lot < best) continue;
      best = lot;
      points[draw] = {LocalElement{index}, off_all_symmetries};
    }
    if (best < space.ranks.max(best)) points[draw].reset();
  }
  return points;
}

/// Listens from when the sources have ended.
class ResonancesMonitor final : public Monitor {
 public:
  ResonancesMonitor(const MonitorSettings& settings, ResonancesSettings kind, const Solver& solver,
                    const std::vector<std::optional<PointInElement>>& points)
      : name_(settings.name),
        kind_(std::move(kind)),
        space_(solver.space()),
        sampler_(solver, points),
        rows_(space_, channels) {}

  void plan(const TimeGrid& grid, Log& /*log*/) override {
    const double quiet = quiet_from(grid);
    constexpr double fewest_periods = 3;
    constexpr double fewest_steps = 40;
    const double needed = quiet + std::max(fewest_periods / kind_.band.high, fewest_steps * grid.step);
    if (grid.end_time < needed) {
      throw InputError(
          kind_.origin,
          fmt::format("resonances are heard once the sources have ended, at {}, so the run must last beyond "
                      "{}. It ends at {}. Raise end_time, or widen the sources' band.",
                      format_quantity(quiet, "s"), format_quantity(needed, "s"),
                      format_quantity(grid.end_time, "s")));
    }
    if (2 * kind_.band.high * grid.step > 1) {
      throw InputError(kind_.origin,
                       fmt::format("steps of {} cannot follow {}. Check the band's unit, and length_unit.",
                                   format_quantity(grid.step, "s"), format_quantity(kind_.band.high, "Hz")));
    }
    first_instant_ = static_cast<std::int64_t>(std::ceil(quiet / grid.step));
    last_instant_ = grid.is_regular(grid.steps) ? grid.steps : grid.steps - 1;
    if (grid.fewest_steps) {
      // A lossless mode never fades, so it listens for as long as it takes to tell close modes apart.
      constexpr double periods = 30, beats = 12;
      const double span = std::max(
          {periods / kind_.band.centre(), beats / (kind_.band.high - kind_.band.low), needed - quiet});
      last_instant_ =
          std::min(grid.steps, first_instant_ + static_cast<std::int64_t>(std::ceil(span / grid.step)));
    }
    filtered_span_ = grid.time(last_instant_) - quiet;
    step_ = grid.step;
    start_inversion();
  }

  void keep(const State& state, const Pause& pause) override {
    auto [first, last, span] = std::tuple(first_instant_, last_instant_, filtered_span_);
    state.common("plan", first, last, span, block_);
    if (pause.instant <= first) return;
    if (state.is_restoring()) {
      // What it has heard has been through the earlier filter, and can only go on without a gap.
      first_instant_ = first;
      if (last + 1 < pause.instant) last_instant_ = last;
      filtered_span_ = span;
      start_inversion();
    }
    state.of_root("signals", *inversion_);
  }

  void start_block(const Block& block) override { block_ = block; }
  std::optional<double> end_block(const Remainder& /*remainder*/) override {
    return block_.last < last_instant_ ? 1 : 0;
  }

  void open(const std::filesystem::path& folder) override {
    space_.ranks.on_root([&] {
      file_.emplace(folder / (name_ + ".csv"),
                    std::vector<std::string>{"frequency_Hz", "Q", "amplitude", "fit_error_Hz"});
    });
  }

  void observe(std::int64_t instant) override {
    if (instant >= first_instant_ && instant <= last_instant_) sampler_.sample(rows_.add(instant));
  }

  void collect(std::int64_t instant) override {
    rows_.collect(instant, [&](std::int64_t /*own*/, std::span<const double> row) {
      std::array<double, channels> volts_per_metre{};
      for (int i = 0; i < channels; ++i) {
        volts_per_metre[i] = row[i] * (i % field_components < 3 ? 1 : si::z0);
      }
      inversion_->push(volts_per_metre);
    });
  }

  void close(std::int64_t instant, Log& log) override {
    collect(instant);
    if (instant >= last_instant_) space_.ranks.on_root([&] { write_modes(inversion_->result(), log); });
  }

 private:
  void start_inversion() {
    const double round_off =
        space_.scheme.precision == Precision::float32 ? std::numeric_limits<float>::epsilon() : 0;
    inversion_.emplace(kind_.band, channels, step_, filtered_span_, round_off);
  }

  double quiet_from(const TimeGrid& grid) const {
    double quiet = 0;
    for (const Waveform& waveform : kind_.drive) {
      quiet = std::max(quiet, waveform.quiet_from(grid.end_time, grid.step));
      if (std::isfinite(quiet)) continue;
      throw InputError(waveform.origin(),
                       fmt::format("this source does not end within the run, and monitor \"{}\" listens to "
                                   "what rings afterwards. Give it a band instead.",
                                   name_));
    }
    return quiet;
  }

  void point_out_rough_q(const std::vector<Resonance>& modes, Log& log) const {
    constexpr double rough = 0.05;
    const auto is_rough = [](const Resonance& mode) {
      return 2 * mode.quality * mode.fit_error > rough * mode.frequency;
    };
    const auto first = std::find_if(modes.begin(), modes.end(), is_rough);
    if (first == modes.end()) return;
    log.warn(
        fmt::format("monitor \"{}\" saw too little of the decay of {}, the first at {}: Q may be off by more "
                    "than {}%, and may be far higher. A longer run would show it.",
                    name_, counted(std::count_if(first, modes.end(), is_rough), "mode", "modes"),
                    format_quantity(first->frequency, "Hz"), 100 * rough));
  }

  void write_modes(const Resonances& result, Log& log) {
    for (const Resonance& mode : result.found) {
      file_->add_row(mode.frequency,
                     std::array{mode.quality, mode.amplitude / std::sqrt(point_count), mode.fit_error});
    }
    file_->flush();
    const std::string band = fmt::format("from {} to {}", format_quantity(kind_.band.low, "Hz"),
                                         format_quantity(kind_.band.high, "Hz"));
    log.info(
        fmt::format("{}: {} {}", name_, counted(std::ssize(result.found), "resonance", "resonances"), band));
    if (space_.media.has_losses()) point_out_rough_q(result.found, log);
    const std::vector<double>& unresolved = result.unresolved_frequencies;
    if (!unresolved.empty()) {
      log.warn(
          fmt::format("monitor \"{}\" left out {} that it could not pin down, the first near {}. A longer "
                      "run would tell them apart.",
                      name_, counted(std::ssize(unresolved), "oscillation", "oscillations"),
                      format_quantity(unresolved.front(), "Hz")));
    } else if (result.found.empty()) {
      log.warn(
          fmt::format("monitor \"{}\" heard nothing ring {}. Check the band and length_unit, and that the "
                      "source is not on a wall.",
                      name_, band));
    }
  }

  std::string name_;
  ResonancesSettings kind_;
  const Discretisation& space_;
  PointSampler sampler_;
  RowRing rows_;
  std::int64_t first_instant_ = 0;
  std::int64_t last_instant_ = 0;
  double step_ = 0, filtered_span_ = 0;
  Block block_{};
  std::optional<HarmonicInversion> inversion_;
  std::optional<CsvWriter> file_;
};

}  // namespace

std::unique_ptr<Monitor> make_monitor(const MonitorSettings& settings, const ResonancesSettings& kind,
                                      const Subject& subject) {
  const auto points = pick_points(subject.solver.space());
  return subject.solver.space().ranks.make_together(
      [&] { return std::make_unique<ResonancesMonitor>(settings, kind, subject.solver, points); });
}

}  // namespace curlew
