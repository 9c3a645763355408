// Subspace iteration with a filter in time. A windowed DFT of a trial field holds only the modes near its
// frequency, and the same DFT one step later is its image under the time step. Rounds add such vectors until
// those of a fresh trial field hold nothing new, and each Ritz pair in the band has a small residual.
#include "monitors/resonance/mode_finder.hpp"

#include <fmt/format.h>

#include <deque>

#include "core/text.hpp"
#include "dg/dft/phasor_dft.hpp"
#include "monitors/resonance/close_modes.hpp"
#include "monitors/resonance/trial_basis.hpp"
#include "monitors/trial_fields.hpp"

namespace curlew::monitors {
namespace {

/// A missing mode has an amplitude of about 1, and falls below this in a few of a million searches.
constexpr double most_unexplained = 3e-3;
/// In radians over the window.
constexpr double most_residual = 0.02;
/// The filter hardly sees a mode that decays by more nepers over the window.
constexpr double most_decay = 6;
constexpr int most_vectors = 1600;

class ModeFinder final : public Monitor {
 public:
  ModeFinder(ResonanceReport report, Band band, const Subject& subject)
      : Monitor(report.dataset()),
        band_(band),
        highest_hertz_(subject.band.value().high),
        solver_(subject.solver),
        space_(subject.space()),
        basis_(space_),
        report_(std::move(report)) {}

  void plan(const TimeGrid& grid, Log& log) override {
    report_.advise(log);
    report_.require_steps_that_follow(grid.step);
    step_ = grid.step;
    round_ = grid.fewest_steps.value();
    last_instant_ = grid.steps;
    hertz_ = filter_.emplace(round_, step_, highest_hertz_).frequencies_over(band_);
    for (int i = 0; i < 2 * trial_count(); ++i) sums_.emplace_back(solver_, i / 2, dg::Frequencies{hertz_});
  }

  void open(const std::filesystem::path& folder) override { report_.open(folder); }

  void observe(std::int64_t instant) override {
    if (has_ended_ || instant == 0) return;
    for (const int delay : {0, 1}) {
      const std::int64_t steps = (instant - 1) % round_ + 1 - delay;
      const double weight = filter_->weight(steps);
      for (int trial = 0; weight != 0 && trial < trial_count(); ++trial) {
        sums_[2 * trial + delay].add(static_cast<double>(steps) * step_, weight);
      }
    }
  }

  std::optional<double> end_block(const Remainder& /*remainder*/) override {
    if (has_ended_) return 0;
    space_.ranks.together([&] { take_sums(); });
    basis_.update_products();
    const double doubt = space_.ranks.max(
        space_.ranks.make_together([&] { return space_.ranks.is_root() ? doubt_of_the_basis() : 0; }));
    is_complete_ = doubt == 0;
    has_ended_ = is_complete_ || !has_room_for_a_round();
    return has_ended_ ? 0 : doubt;
  }

  void serialize(const checkpoint::State& state, const Pause& /*pause*/) override {
    state.common("search", has_ended_, is_complete_);
    basis_.serialize(state / "basis");
    for (std::size_t i = 0; i < sums_.size(); ++i) sums_[i].serialize(state / fmt::format("sums_{}", i));
  }

  void close(std::int64_t instant, Log& log) override {
    if (!has_ended_ && instant < last_instant_) return;
    const std::vector<RitzPair> pairs = with_degenerate_ones_parted(
        from_the_root(space_.ranks, [&] { return modes_of(basis_.size()).converged; }), basis_,
        [&](const RitzPair& pair) { return rate_of(pair); }, space_);
    std::vector<signal::Resonance> modes;
    modes.reserve(pairs.size());
    for (const RitzPair& pair : pairs) {
      const Complex rate = rate_of(pair);
      const double doubt = pair.residual * pair.residual / (two_pi * TrialFilter::reach * filter_->seconds());
      modes.push_back(
          {rate.imag() / two_pi, rate.imag() / (2 * std::max(-rate.real(), doubt)), 0, doubt / two_pi});
    }
    sensitivity_ = report_.write_found(
        modes, [&](std::size_t i) { return basis_.field_of(shares_of({pairs[i]})); }, own_result(), log);
    log.info(fmt::format("{}: {} trial fields {} all modes with a Q above {:.0f}", name(),
                         basis_.size() / hertz_.size(), is_complete_ ? "have shown" : "were too few to show",
                         std::ceil(std::numbers::pi * band_.high * filter_->seconds() / most_decay)));
    if (is_complete_) return;
    log.warn(
        fmt::format("monitor \"{}\" has not converged, and modes may be missing. The band holds too many for "
                    "the memory or the time that a search has. Narrow it.",
                    name()));
  }

  std::optional<Sensitivity> sensitivity() const override {
    return sensitivity_.hertz.empty() ? std::nullopt : std::optional(sensitivity_);
  }
  bool has_given_up() const override { return !is_complete_; }

 private:
  struct Found {
    std::vector<RitzPair> converged;  ///< in order of frequency
    bool has_others = false;
  };

  int trial_count() const { return space_.scheme.columns / space_.scheme.parts(); }
  Complex turn() const { return std::polar(1.0, two_pi * band_.centre() * step_); }
  /// In 1/s.
  Complex rate_of(const RitzPair& pair) const {
    return std::log(turn() + pair.value * step_ / filter_->seconds()) / step_;
  }

  void take_sums() {
    for (std::size_t i = 0; i < sums_.size(); i += 2) {
      for (int frequency = 0; frequency < std::ssize(hertz_); ++frequency) {
        basis_.add(sums_[i].fetch(frequency), sums_[i + 1].fetch(frequency), turn(),
                   step_ / filter_->seconds());
      }
    }
    for (const dg::PhasorDft& each : sums_) each.clear();
  }

  bool has_room_for_a_round() const {
    const int more = trial_count() * static_cast<int>(hertz_.size());
    const double bytes = space_.ranks.on_this_node().sum(more * basis_.bytes_per_vector());
    return space_.ranks.min(basis_.size() + more <= most_vectors &&
                                    2 * bytes < static_cast<double>(device::free_host_bytes())
                                ? 1
                                : 0) == 1;
  }

  Found modes_of(int count) const {
    // A pair that is weaker, or spreads over more radians, is round-off. A slower one is what is left of the
    // static fields.
    constexpr double least_presence = 0.01, widest_spread = 10, least_share_of_the_top = 0.005;
    const double seconds = filter_->seconds();
    Found found;
    for (RitzPair& pair : ritz_pairs(basis_.products(), count)) {
      const Complex rate = rate_of(pair);
      const double hertz = rate.imag() / two_pi, blur = std::min(pair.residual, 1.0) / (two_pi * seconds);
      const bool rings = hertz > least_share_of_the_top * band_.high &&
                         -rate.real() < std::min(most_decay / seconds, rate.imag() / 4);
      if (!rings || pair.presence < (pair.residual > most_residual ? least_presence : most_unexplained) ||
          pair.residual > widest_spread) {
        continue;
      }
      if (pair.residual > most_residual) {
        found.has_others = found.has_others || Band{band_.low - blur, band_.high + blur}.contains(hertz);
      } else if (band_.contains(hertz)) {
        found.converged.push_back(std::move(pair));
      }
    }
    std::ranges::sort(found.converged, {}, [&](const RitzPair& pair) { return rate_of(pair).imag(); });
    return found;
  }

  /// It is 0 once the count is certain, and at most 1. The last trial field tests all earlier ones.
  double doubt_of_the_basis() const {
    const int earlier = basis_.size() - static_cast<int>(hertz_.size());
    if (earlier == 0) return 1;
    const std::vector<double> unexplained = unexplained_by(basis_.products(), earlier);
    // The frequencies next to the band's ends see all of it, and far fewer of the modes beyond.
    const std::size_t at_each_end = hertz_.size() > 3 ? 1 : 0;
    double worst = 0;
    for (std::size_t i = at_each_end; i + at_each_end < hertz_.size(); ++i) {
      // Near 0 Hz each trial field has slow currents of its own, so only the count of modes can tell.
      if (hertz_[i] * filter_->seconds() > TrialFilter::reach && !(unexplained[i] <= worst)) {
        worst = unexplained[i];
      }
    }
    if (!(worst < most_unexplained)) return worst < 1 ? worst : 1;
    const Found with = modes_of(basis_.size());
    return !with.has_others && with.converged.size() == modes_of(earlier).converged.size() ? 0
                                                                                           : most_unexplained;
  }

  Band band_;
  double highest_hertz_;
  const dg::Solver& solver_;
  const dg::Discretisation& space_;
  double step_ = 0;
  std::int64_t round_ = 0, last_instant_ = 0;
  std::optional<TrialFilter> filter_;
  std::vector<double> hertz_;
  std::deque<dg::PhasorDft> sums_;  // of each trial field, and of the same one step later
  TrialBasis basis_;
  bool has_ended_ = false, is_complete_ = false;
  ResonanceReport report_;
  Sensitivity sensitivity_;
};

}  // namespace

MonitorRecipe mode_finder(const std::string& name, const ResonancesSettings& settings) {
  const auto requirements = [=](const config::RunSize& size) {
    config::Requirements needs = settings.requirements(name, size);
    needs.ending = config::Ending::after_trials;
    needs.device_bytes =
        2.0 * TrialFilter::most_frequencies * sizeof(Complex) * field_components * size.nodes;
    needs.host_bytes = needs.device_bytes;  // for the basis of two rounds
    needs.checkpoint_bytes = needs.device_bytes + needs.host_bytes;
    return needs;
  };
  const auto make = [=](const Subject& subject) {
    ResonanceReport report(name, settings, subject);
    return subject.space().ranks.make_together(
        [&] { return std::make_unique<ModeFinder>(std::move(report), settings.band, subject); });
  };
  return {requirements, make};
}

}  // namespace curlew::monitors
