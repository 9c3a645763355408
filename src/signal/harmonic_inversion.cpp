#include "signal/harmonic_inversion.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <Eigen/SVD>
#include <algorithm>
#include <functional>

#include "core/constants.hpp"
#include "core/error.hpp"

namespace curlew::signal {
namespace {

using Eigen::MatrixXcd;

/// The most samples in one fit, whose cost grows with the cube of their number.
constexpr std::int64_t samples_per_fit = 160;
/// The largest fraction of its input that a filter may span.
constexpr double filter_share = 1.0 / 6;
/// Rates that drift apart by fewer radians over a fit count as one, since a mesh splits degenerate modes.
constexpr double least_drift = 0.05;

/// amplitude × exp(rate t), with a pattern of its own over the channels.
struct Exponential {
  Complex rate;      ///< in 1/s
  double amplitude;  ///< the 2-norm over the channels, at the first sample
  double doubt;      ///< how far the rate moves when it is found from other channels and samples
};

/// The left singular vectors whose singular values are above `least`, times those values if `scaled`.
MatrixXcd strong_part(const MatrixXcd& matrix, double least, bool scaled) {
  const Eigen::JacobiSVD<MatrixXcd> parts(matrix, Eigen::ComputeThinU);
  const Eigen::Index rank = (parts.singularValues().array() > least).count();
  MatrixXcd vectors = parts.matrixU().leftCols(rank);
  for (Eigen::Index i = 0; scaled && i < rank; ++i) vectors.col(i) *= parts.singularValues()[i];
  return vectors;
}

/// The exponentials' growth factors per step, from a Hankel matrix of `count` samples with `window` rows.
Eigen::VectorXcd step_factors(const MatrixXcd& samples, Eigen::Index count, Eigen::Index window,
                              double noise) {
  if (samples.cols() == 0) return {};
  const Eigen::Index shifts = count - window + 1;
  MatrixXcd hankel(window, shifts * samples.cols());
  for (Eigen::Index shift = 0; shift < shifts; ++shift) {
    hankel.middleCols(shift * samples.cols(), samples.cols()) = samples.middleRows(shift, window);
  }
  const MatrixXcd basis = strong_part(hankel, noise * std::sqrt(shifts * window), false);
  const Eigen::Index rank = std::min(basis.cols(), window - 2);
  if (rank == 0) return {};

  const MatrixXcd earlier = basis.topLeftCorner(window - 1, rank);
  const MatrixXcd later = basis.bottomLeftCorner(window - 1, rank);
  const Eigen::ComplexSchur<MatrixXcd> step(MatrixXcd(earlier.householderQr().solve(later)), false);
  if (step.info() != Eigen::Success) {
    throw Error("the search for resonances did not converge. Change end_time a little, and run again.");
  }
  return step.matrixT().diagonal();
}

/// Fits a sum of exponentials to a filter's output by the matrix pencil method (Hua and Sarkar, 1990). All
/// channels are fitted jointly, so different patterns separate nearly equal rates. Components weaker than
/// `noise` are left out.
std::vector<Exponential> fit_exponentials(const BandFilter& signals, double noise) {
  const Eigen::Index count = signals.output_count();
  constexpr Eigen::Index fewest_samples = 8;
  if (count < fewest_samples) return {};
  MatrixXcd samples(count, signals.channels());
  for (Eigen::Index row = 0; row < count; ++row) {
    samples.row(row) = Eigen::Map<const Eigen::RowVectorXcd>(signals.output(row).data(), signals.channels());
  }
  // An SVD compresses the channels to a few combinations that hold all the signal.
  const Eigen::Index half = samples.cols() / 2;
  const MatrixXcd first_half = strong_part(samples.leftCols(half), noise, true);
  const MatrixXcd second_half = strong_part(samples.rightCols(half), noise, true);
  samples = strong_part(samples, noise, true);
  const Eigen::VectorXcd factors = step_factors(samples, count, 2 * count / 3, noise);
  if (factors.size() == 0) return {};
  // A true rate is unchanged by other channels, windows and ranks. A blend of several rates is not.
  const std::array other_opinions{step_factors(first_half, count, count / 2, noise),
                                  step_factors(second_half, 7 * count / 8, 3 * count / 5, 3 * noise)};

  // Each Vandermonde column is scaled to a peak of 1, so that a growing one cannot overflow.
  MatrixXcd powers(count, factors.size());
  for (Eigen::Index column = 0; column < factors.size(); ++column) {
    const Eigen::Index peak = std::abs(factors[column]) > 1 ? count - 1 : 0;
    for (Eigen::Index row = 0; row < count; ++row) {
      powers(row, column) = std::pow(factors[column], static_cast<int>(row - peak));
    }
  }
  const MatrixXcd amplitudes = powers.householderQr().solve(samples);

  std::vector<Exponential> found;
  for (Eigen::Index i = 0; i < factors.size(); ++i) {
    double doubt = 0;
    for (const Eigen::VectorXcd& opinion : other_opinions) {
      double nearest = std::numeric_limits<double>::infinity();
      for (const Complex other : opinion) nearest = std::min(nearest, std::abs(std::log(other / factors[i])));
      doubt = std::max(doubt, nearest);
    }
    found.push_back({std::log(factors[i]) / signals.output_step(),
                     std::abs(powers(0, i)) * amplitudes.row(i).norm(), doubt / signals.output_step()});
  }
  return found;
}

double frequency_of(const Exponential& part) { return part.rate.imag() / two_pi; }
double decay_of(const Exponential& part) { return -part.rate.real(); }

/// Within this distance, two rates are taken for the same.
double reach_of(const Exponential& part, double duration) {
  return least_drift * (1 / duration + std::abs(decay_of(part)));
}

std::vector<Exponential> merged(std::vector<Exponential> parts, double duration) {
  std::ranges::sort(parts, std::greater{}, &Exponential::amplitude);
  std::vector<Exponential> groups;
  for (const Exponential& part : parts) {
    const auto group = std::ranges::find_if(groups, [&](const Exponential& stronger) {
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

/// A crowd that the record is too short to resolve is fitted by fewer exponentials, which are blends. Their
/// fits agree well enough for a lone mode, but not as closely as those of resolved modes do.
bool may_be_a_blend(const Exponential& part, const std::vector<Exponential>& all, double duration) {
  constexpr double crowded_within = 12, split_by_a_mesh = 2e-3, most_drift = 0.003;
  const auto crowds_it = [&](const Exponential& other) {
    const double distance = std::abs(other.rate - part.rate);
    return other.amplitude > 0.05 * part.amplitude && distance * duration < crowded_within &&
           distance > split_by_a_mesh * part.rate.imag();
  };
  return part.doubt > most_drift / duration + 0.02 * std::max(decay_of(part), 0.0) &&
         std::ranges::count_if(all, crowds_it) > 1;
}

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
  std::vector<Exponential> all = search.sure();
  all.insert(all.end(), search.unsure().begin(), search.unsure().end());
  std::erase_if(all, std::not_fn(rings));
  const double loudest = all.empty() ? 0 : std::ranges::max(all, {}, &Exponential::amplitude).amplitude;
  const auto leave_out = [&](const Exponential& part) {
    constexpr double strong = 0.1;
    result.unresolved_frequencies.push_back(frequency_of(part));
    result.misses_strong_ones =
        result.misses_strong_ones || (part.amplitude > strong * loudest && decay_of(part) * duration < 1);
  };
  for (const Exponential& part : search.sure()) {
    if (!rings(part)) continue;
    if (may_be_a_blend(part, all, duration)) {
      leave_out(part);
      continue;
    }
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
        std::ranges::none_of(search.sure(), explains)) {
      leave_out(part);
    }
  }
  std::ranges::sort(result.found, {}, &Resonance::frequency);
  std::ranges::sort(result.unresolved_frequencies);
  return result;
}

}  // namespace curlew::signal
