#include <fmt/format.h>

#include <limits>

#include "core/constants.hpp"
#include "core/hash.hpp"
#include "core/text.hpp"
#include "dg/access/point_sampler.hpp"
#include "monitors/resonance/mode_finder.hpp"
#include "monitors/row_ring.hpp"
#include "parallel/gather.hpp"

namespace curlew::monitors {
namespace {

constexpr int point_count = 16;
constexpr int channels = point_count * field_components;

/// Picks random probe elements, independently of the partition. Half are weighted by volume and half by
/// count, which favours finely meshed places.
std::vector<std::optional<mesh::PointInElement>> pick_points(const dg::Discretisation& space) {
  constexpr Barycentric off_all_symmetries{0.19, 0.23, 0.27, 0.31};
  std::vector<std::optional<mesh::PointInElement>> points(point_count);
  for (int draw = 0; draw < point_count; ++draw) {
    double best = 0;
    for (int index = 0; index < space.part.size(); ++index) {
      const mesh::PartElement& element = space.part.elements[index];
      const std::uint64_t bits =
          hashed(static_cast<std::uint64_t>(element.number.value()) * point_count + draw);
      const double uniform = (static_cast<double>(bits >> 12) + 0.5) / 0x1p52;
      const double lot = (draw % 2 == 0 ? volume_of(element.corners) : 1) / -std::log(uniform);
      if (lot < best) continue;
      best = lot;
      points[draw] = {mesh::LocalElement{index}, off_all_symmetries};
    }
    if (best < space.ranks.max(best)) points[draw].reset();
  }
  return points;
}

/// Records the ring-down after the sources have ended. If mode shapes are needed, a scout finds the
/// frequencies, over a wider band, in the first half of that time. The fields' DFTs run in the second half.
class ResonancesMonitor final : public Monitor {
 public:
  ResonancesMonitor(ResonancesSettings kind, const Subject& subject,
                    const std::vector<std::optional<mesh::PointInElement>>& points, ResonanceReport report)
      : Monitor(report.dataset()),
        settings_(std::move(kind)),
        sources_(subject.em.sources),
        highest_present_(subject.highest_frequency_present()),
        started_in_format_(subject.started_in_format),
        solver_(subject.solver),
        space_(subject.space()),
        sampler_(solver_, points),
        rows_(space_, channels),
        report_(std::move(report)) {}

  void plan(const TimeGrid& grid, Log& log) override {
    report_.advise(log);
    const double quiet = quiet_from(grid);
    constexpr double fewest_periods = 3;
    constexpr double fewest_steps = 40;
    const double needed = quiet + std::max(fewest_periods / settings_.band.high, fewest_steps * grid.step);
    if (grid.end_time < needed) {
      throw InputError(
          settings_.origin,
          fmt::format("resonances are heard once the sources have ended, at {}, so the run must last beyond "
                      "{}. It ends at {}. Raise end_time, or widen the sources' band.",
                      format_quantity(quiet, "s"), format_quantity(needed, "s"),
                      format_quantity(grid.end_time, "s")));
    }
    report_.require_steps_that_follow(grid.step);
    ends_by_itself_ = grid.fewest_steps.has_value();
    first_instant_ = static_cast<std::int64_t>(std::ceil(quiet / grid.step));
    last_instant_ = grid.is_regular(grid.steps) ? grid.steps : grid.steps - 1;
    if (grid.fewest_steps) {
      const double span = settings_.seconds_to_record(needed - quiet);
      last_instant_ =
          std::min(grid.steps, first_instant_ + static_cast<std::int64_t>(std::ceil(span / grid.step)));
    }
    step_ = grid.step;
    filtered_ = {first_instant_, last_instant_};
    window_ = {(first_instant_ + last_instant_) / 2, last_instant_};
    start_inversions();
  }

  void serialize(const checkpoint::State& state, const Pause& pause) override {
    auto [filtered, window, last] = std::tuple(filtered_, window_, last_instant_);
    state.common("plan", filtered, window, last, block_, rates_);
    if (pause.instant <= filtered.first) return;
    if (state.is_restoring()) {
      // The saved signals have passed through the earlier run's filters, and can only continue without a gap.
      first_instant_ = filtered.first;
      has_outrun_its_plan_ = last_instant_ > last && (last + 1 < pause.instant || wants_shapes());
      if (last + 1 < pause.instant) last_instant_ = last;
      filtered_ = filtered;
      window_ = window;
      start_inversions();
      if (!rates_.empty()) space_.ranks.together([&] { shapes_.emplace(solver_, rates_, window_of_sums()); });
    }
    state.of_root("signals", *inversion_, *scout_);
    if (shapes_) shapes_->serialize(state / "sums");
  }

  std::optional<std::string> obstacle_to_new_end(const TimeGrid& earlier, const TimeGrid& grid,
                                                 std::int64_t /*instant*/) const override {
    if (earlier.fewest_steps || grid.steps >= earlier.steps) return std::nullopt;
    return fmt::format("the run now ends sooner, and \"{}\" has laid out its time", name());
  }

  void start_block(const Block& block, const RingDownRecord* /*record*/) override { block_ = block; }
  std::optional<double> end_block(const Remainder& /*remainder*/) override {
    return block_.last < last_instant_ ? 1 : 0;
  }

  void open(const std::filesystem::path& folder) override { report_.open(folder); }

  void observe(std::int64_t instant) override {
    if (instant >= first_instant_ && instant <= last_instant_) sampler_.sample(rows_.add(instant));
    if (instant == window_.first && wants_shapes()) start_shapes();
    if (shapes_) shapes_->observe(instant);
  }

  void collect(std::int64_t instant) override {
    rows_.collect(instant, [&](std::int64_t own, std::span<const double> row) {
      std::array<double, channels> volts_per_metre{};
      for (int i = 0; i < channels; ++i) {
        volts_per_metre[i] = row[i] * (i % field_components < 3 ? 1 : si::z0);
      }
      inversion_->push(volts_per_metre);
      if (own <= window_.first && wants_shapes()) scout_->push(volts_per_metre);
    });
  }

  std::optional<Sensitivity> sensitivity() const override {
    return Sensitivity{{settings_.band.low, settings_.band.high}};
  }

  void close(std::int64_t instant, Log& log) override {
    collect(instant);
    if (instant < last_instant_) return;
    if (has_outrun_its_plan_) {
      log.warn(fmt::format(
          "monitor \"{}\" had laid out its time for the earlier end, so Q and the modes' fields gain "
          "little from the later one. For that, start afresh.",
          name()));
    }
    signal::Resonances result;
    space_.ranks.on_root([&] { result = inversion_->result(); });
    for (signal::Resonance& mode : result.found) mode.amplitude /= std::sqrt(point_count);
    has_given_up_ = space_.ranks.max(ends_by_itself_ && result.misses_strong_ones ? 1 : 0) > 0;
    report_.write_heard(result, shapes_ && instant >= window_.last ? &*shapes_ : nullptr, own_result(), log);
  }

  bool has_given_up() const override { return has_given_up_; }

 private:
  /// Even if not requested, mode shapes are used to compute Q from the losses. A run that release 0.1 began
  /// has not scouted an open model.
  bool wants_shapes() const {
    const bool is_long_enough = window_of_sums().reach() < settings_.band.high;
    return is_long_enough &&
           (settings_.asks_for_shapes() ||
            (space_.media.has_losses() && (started_in_format_ >= 2 || !space_.media.is_open())));
  }

  ModeShapes::Window window_of_sums() const {
    const double interval = highest_present_ ? 1 / (2 * (settings_.band.high + *highest_present_)) : 0;
    return {window_.first, window_.last,
            std::max<std::int64_t>(1, static_cast<std::int64_t>(interval / step_)), step_};
  }

  void start_inversions() {
    const double round_off =
        space_.scheme.precision == dg::Precision::float32 ? std::numeric_limits<float>::epsilon() : 0;
    const double span = static_cast<double>(filtered_.last - filtered_.first) * step_;
    inversion_.emplace(settings_.band, channels, step_, span, round_off);
    const double reach = std::min(window_of_sums().reach(), settings_.band.high);
    scout_.emplace(Band{std::max(0.0, settings_.band.low - reach), settings_.band.high + reach}, channels,
                   step_, span / 2, round_off);
  }

  /// This is the only place where the monitor waits for the device and the other ranks.
  void start_shapes() {
    space_.device.stream().synchronize();
    collect(window_.first);
    space_.ranks.on_root([&] {
      const signal::Resonances heard = scout_->result();
      for (const signal::Resonance& mode : heard.found) {
        rates_.push_back(two_pi * mode.frequency * Complex(-0.5 / mode.quality, 1));
      }
      for (const double hertz : heard.unresolved_frequencies) {
        const auto is_near = [&](Complex rate) {
          return std::abs(rate.imag() / two_pi - hertz) < window_of_sums().reach() / 8;
        };
        if (std::none_of(rates_.begin(), rates_.end(), is_near)) rates_.emplace_back(0, two_pi * hertz);
      }
    });
    rates_ = gathered(space_.ranks, rates_);

    const double bytes = dg::PhasorDft::bytes_per_frequency(space_) * static_cast<double>(rates_.size()),
                 free = static_cast<double>(space_.device.free_bytes());
    if (space_.ranks.max(bytes > free ? 1 : 0) > 0 && !settings_.asks_for_shapes()) rates_.clear();
    space_.ranks.together([&] {
      if (rates_.empty()) return;
      if (bytes > free) {
        throw Error(
            fmt::format("too little memory: the fields of {} modes in and around the band of \"{}\" need {} "
                        "on one rank, which has {} free. Narrow the band, or use more ranks.",
                        rates_.size(), name(), format_quantity(bytes, "B"), format_quantity(free, "B")));
      }
      shapes_.emplace(solver_, rates_, window_of_sums());
    });
  }

  double quiet_from(const TimeGrid& grid) const {
    double quiet = 0;
    for (const em::SourceSettings& source : sources_) {
      const signal::Waveform& waveform = source.waveform;
      quiet = std::max(quiet, waveform.quiet_from(grid.end_time, grid.step));
      if (std::isfinite(quiet)) continue;
      throw InputError(waveform.origin(),
                       fmt::format("this source does not end within the run, and monitor \"{}\" listens to "
                                   "what rings afterwards. Give it a band instead.",
                                   name()));
    }
    return quiet;
  }

  ResonancesSettings settings_;
  const std::vector<em::SourceSettings>& sources_;
  std::optional<double> highest_present_;
  int started_in_format_;
  const dg::Solver& solver_;
  const dg::Discretisation& space_;
  dg::PointSampler sampler_;
  RowRing rows_;
  ResonanceReport report_;
  std::int64_t first_instant_ = 0;
  std::int64_t last_instant_ = 0;
  double step_ = 0;
  Block filtered_{};  // the instants that the filters were designed for
  Block window_{};    // the instants of the fields' DFTs
  Block block_{};
  bool has_outrun_its_plan_ = false, ends_by_itself_ = false, has_given_up_ = false;
  std::optional<signal::HarmonicInversion> inversion_, scout_;
  std::vector<Complex> rates_;  // the complex rates that the scout has found
  std::optional<ModeShapes> shapes_;
};

BeamAxis read_axis(const config::Table& table) {
  const config::Value value = table["beam_axis"];
  const std::vector<config::Value> ends = value.list();
  if (ends.size() != 2) value.fail("expected its two ends, as in [[0, 0, 0], [0, 0, 100]].");
  BeamAxis axis{ends[0].point(), ends[1].point(), value.origin(), read_beta(table)};
  if (axis.from == axis.to) {
    value.fail("its two ends are one point. Give those where the beam enters and leaves.");
  }
  axis.active_length = table.find_positive("active_length", quantity::length).value_or(axis.active_length);
  return axis;
}

MonitorRecipe read_resonances(const config::Table& table, const MonitorContext& context) {
  const auto band = table.find("band");
  ResonancesSettings kind{
      .band = band ? band->band() : band_of_pulses(context.em, table["type"], "Give the monitor one."),
      .origin = table.origin(),
      .saves_fields = table["save_fields"].flag(),
      .finds_all = !context.is_excited};
  if (table.find("beam_axis")) {
    kind.axis = read_axis(table);
  } else {
    table.refuse_any({"beta", "active_length"}, R"(this needs a "beam_axis".)");
  }
  if (kind.finds_all) return mode_finder(context.settings.name, kind);

  const auto requirements = [kind, name = context.settings.name](const config::RunSize& size) {
    config::Requirements needs = kind.requirements(name, size);
    needs.ending = config::Ending::after_ringing;
    needs.ringing_seconds = kind.seconds_to_record();
    return needs;
  };
  const auto make = [kind, name = context.settings.name](const Subject& subject) {
    const auto points = pick_points(subject.space());
    ResonanceReport report(name, kind, subject);
    return subject.space().ranks.make_together(
        [&] { return std::make_unique<ResonancesMonitor>(kind, subject, points, std::move(report)); });
  };
  return {requirements, make};
}

}  // namespace

MonitorType resonances_monitor() {
  return {"resonances",
          "The frequency, Q and figures of merit of modes. If nothing excites the fields, it finds every "
          "mode in its band. Otherwise it finds those that ring after the sources have ended.",
          {{"band", "2 frequencies", "The band to search for modes. By default, the sources' band."},
           {"beam_axis", "2 points", "The ends of the line along which each mode's R/Q is computed."},
           beta_key(),
           {"active_length", "length",
            "The length by which the voltage is divided for the gradient. By default, that of `beam_axis`."},
           {"save_fields", "true or false", "Whether to write each mode's fields, scaled to 1 J.", "false"}},
          read_resonances,
          nullptr,
          {.with_a_phase = true}};
}

}  // namespace curlew::monitors
