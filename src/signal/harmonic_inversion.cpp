#include "signal/harmonic_inversion.hpp"

#include <algorithm>

#include "core/constants.hpp"
#include "signal/matrix_pencil.hpp"

namespace curlew::signal {
namespace {

/// The most samples in one fit, whose cost grows with the cube of their number.
constexpr std::int64_t samples_per_fit = 160;
/// The largest fraction of its input that a filter may span.
constexpr double filter_share = 1.0 / 6;
/// Rates that drift apart by fewer radians over a fit count as one, since a mesh splits degenerate modes.
constexpr double least_drift = 0.05;

double frequency_of(const Exponential& part) { return part.rate.imag() / two_pi; }
double decay_of(const Exponential& part) { return -part.rate.real(); }

/// Within this distance, two rates are taken for the same.
double reach_of(const Exponential& part, double duration) {
  return least_drift * (1 / duration + std::abs(decay_of(part)));
}

std::vector<Exponential> merged(std::vector<Exponential> parts, double duration) {
  std::sort(parts.begin(), parts.end(),
            [](const Exponential& a, const Exponential& b) { return a.amplitude > b.amplitude; });
  std::vector<Exponential> groups;
  for (const Exponential& part : parts) {
    const auto group = std::find_if(groups.begin(), groups.end(), [&](const Exponential& stronger) {
      return std::abs(stronger.rate - part.rate) < reach_of(stronger, duration);
    });
    if (group == groups.end()) {
      groups.push_back(part);
      continue;
    }
    group->amplitude = std::hypot(group->amplitude, part.amplitude);
    const double share = std::pow(part.amplitude / group->amplitude, 2);
    group->rate += share * (part.rate - group->rate);
    group->doubt += share * (part.doubt - group->doubt);
  }
  return groups;
}

/// Amplitude thresholds, in rising order.
struct Levels {
  double noise;   ///< below which nothing is fitted
  double heard;   ///< below which nothing is reported
  double strong;  ///< above which nothing is noise
};

/// Scans a record in narrow frequency windows over its whole length. Then it uses ever wider windows over
/// ever shorter times, to catch the modes that decay before a narrow filter has settled.
class Search {
 public:
  Search(const BandFilter& record, const Band& band, const Levels& levels)
      : record_(record), band_(band), levels_(levels) {
    double least_decay = -std::numeric_limits<double>::infinity();
    for (std::int64_t windows = 1 + (record.output_count() - 1) / samples_per_fit;;
         windows = (windows + 3) / 4) {
      double span = 0;
      for (std::int64_t window = 0; window < windows; ++window) {
        span = look_through(window, windows, least_decay);
      }
      if (windows == 1) break;
      constexpr double decay_under_filter = 4;
      least_decay = decay_under_filter / span;
    }
  }

  const std::vector<Exponential>& sure() const { return sure_; }
  const std::vector<Exponential>& unsure() const { return unsure_; }

 private:
  /// Fits one frequency window. Returns the duration of its filter.
  double look_through(std::int64_t window, std::int64_t windows, double least_decay) {
    const double width = 2 * band_.half_width() / static_cast<double>(windows);
    const double low = band_.low + width * static_cast<double>(window) - record_.centre();
    const std::int64_t samples = std::min(record_.output_count(), windows * samples_per_fit);
    BandFilter narrow({low, low + width}, record_.channels(), record_.output_step(),
                      record_.output_step() * static_cast<double>(samples) * filter_share);
    for (std::int64_t sample = 0; sample < samples; ++sample) narrow.push(record_.output(sample));
    const double duration = narrow.output_step() * static_cast<double>(narrow.output_count());

    for (Exponential part : merged(fit_exponentials(narrow, levels_.noise), duration)) {
      // The windows overlap a little, so that no mode falls between two.
      constexpr double overlap = 0.05;
      const bool is_heard = part.amplitude > levels_.heard;
      if (!is_heard || std::abs(frequency_of(part)) > (0.5 + overlap) * width ||
          decay_of(part) < least_decay) {
        continue;
      }
      part.rate += Complex(0, two_pi * narrow.centre());
      part.amplitude /= std::abs(narrow.gain(part.rate));
      part.rate += Complex(0, two_pi * record_.centre());
      part.amplitude /= std::abs(record_.gain(part.rate));
      if (band_.contains(frequency_of(part))) note(part, duration);
    }
    return narrow.span();
  }

  /// Records a mode. A later detection has come through a shorter filter, and replaces an earlier one.
  void note(const Exponential& part, double duration) {
    // Fits of noise can agree by chance, so a weak mode's fits must agree more closely.
    const double allowed_drift = part.amplitude > levels_.strong ? 0.2 : 0.01;
    const double reach = reach_of(part, duration);
    constexpr double allowed_share = 1e-3;
    const double allowed =
        std::min(allowed_drift / duration, allowed_share * std::abs(part.rate)) + 0.02 * decay_of(part);
    if (!(part.doubt < allowed && decay_of(part) > -reach - part.doubt)) {
      unsure_.push_back(part);
      return;
    }
    std::erase_if(sure_, [&](const Exponential& known) { return std::abs(known.rate - part.rate) < reach; });
    sure_.push_back(part);
  }

  const BandFilter& record_;
  Band band_;
  Levels levels_;
  std::vector<Exponential> sure_, unsure_;
};

}  // namespace

HarmonicInversion::HarmonicInversion(const Band& band, int channels, double step, double duration,
                                     double round_off)
    : band_(band), round_off_(round_off), record_(band, channels, step, duration * filter_share) {}

void HarmonicInversion::push(std::span<const double> row) {
  double square = 0;
  for (const double value : row) square += value * value;
  loudest_ = std::max(loudest_, std::sqrt(square));
  record_.push(std::vector<Complex>(row.begin(), row.end()));
}

Resonances HarmonicInversion::result() const {
  // What the filters let through from outside the band is noise too.
  constexpr double leak = 1e-7;
  const double noise = loudest_ * (leak + 2 * round_off_);
  const Search search(record_, band_, {noise, 30 * noise, 0.01 * loudest_});
  const double duration = record_.output_step() * static_cast<double>(record_.output_count());

  // Reject static fields, and whatever decays within a period, as the scheme's spurious modes do.
  const auto rings = [&](const Exponential& part) {
    return part.rate.imag() > std::max(4 * decay_of(part), 1 / duration);
  };
  const double slowest_seen = noise / loudest_ / duration;
  Resonances result;
  double strongest = 0;
  for (const Exponential& part : search.sure()) {
    if (!rings(part)) continue;
    // A real signal has half of its amplitude at the negative frequency.
    result.found.push_back({frequency_of(part),
                            part.rate.imag() / (2 * std::max({decay_of(part), part.doubt, slowest_seen})),
                            2 * part.amplitude, std::max(part.doubt, slowest_seen) / two_pi});
    strongest = std::max(strongest, part.amplitude);
  }
  for (const Exponential& part : search.unsure()) {
    constexpr double worth_telling = 1e-3;
    // A cluster of modes that is reported as one leaves weak artefacts nearby.
    const auto explains = [&](const Exponential& known) {
      const double blur = known.amplitude > 10 * part.amplitude ? 2 / duration : 0;
      return std::abs(known.rate - part.rate) < decay_of(known) / 2 + blur;
    };
    if (rings(part) && part.amplitude > worth_telling * strongest &&
        std::none_of(search.sure().begin(), search.sure().end(), explains)) {
      result.unresolved_frequencies.push_back(frequency_of(part));
    }
  }
  std::sort(result.found.begin(), result.found.end(),
            [](const Resonance& a, const Resonance& b) { return a.frequency < b.frequency; });
  std::sort(result.unresolved_frequencies.begin(), result.unresolved_frequencies.end());
  return result;
}

}  // namespace curlew::signal
