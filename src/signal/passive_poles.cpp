#include "signal/passive_poles.hpp"

#include <Eigen/QR>
#include <algorithm>

#include "core/complex.hpp"
#include "signal/nonnegative_fit.hpp"

namespace curlew::signal {
namespace {

using Kind = FittedPole::Kind;

constexpr double usual_sharpest = 0.05;

/// The susceptibility of the pole at a strength of 1.
Complex response(FittedPole pole, double hertz) {
  pole.strength = 1;
  return pole(hertz);
}

/// The strengths enter linearly, so only the poles' frequencies and dampings are searched for.
class Fitter {
 public:
  struct Rules {
    double least_permittivity = 1;
    /// The error of Im ε is divided by max(|Im ε|, min(loss_share |ε|, loss)).
    double loss_share = 0, loss = INFINITY;
    double sharpest = usual_sharpest;  ///< the smallest damping / frequency of a pole
  };

  Fitter(const std::vector<PermittivitySample>& samples, const Band& band, const Rules& rules)
      : samples_(samples),
        band_(band),
        least_(rules.least_permittivity),
        sharpest_(rules.sharpest),
        weights_(2 * samples.size()),
        wanted_(weights_.size()) {
    for (Eigen::Index i = 0; const PermittivitySample& sample : samples) {
      const double size = std::max(std::abs(sample.value), least_);
      weights_[i] = sample.weight / size;
      weights_[i + 1] =
          sample.weight / std::max(-sample.value.imag(), std::min(rules.loss_share * size, rules.loss));
      wanted_.segment<2>(i) << weights_[i] * (sample.value.real() - least_),
          weights_[i + 1] * sample.value.imag();
      i += 2;
    }
  }

  /// Adds poles until the mismatch is below `enough`, or another gains little.
  PoleFit fit(const std::vector<FittedPole>& candidates, double enough) const {
    constexpr std::size_t most_poles = 6;
    constexpr double worthwhile = 0.87;
    Trial best = solve({});
    for (std::size_t round = 0; round < most_poles && best.mismatch > enough; ++round) {
      std::vector<Trial> trials;
      for (const FittedPole& candidate : candidates) {
        std::vector<FittedPole> poles = best.fit.poles;
        poles.push_back(allowed(candidate));
        trials.push_back(solve(std::move(poles)));
      }
      constexpr std::size_t refined = 4;
      std::stable_sort(trials.begin(), trials.end());
      trials.resize(std::min(trials.size(), refined));
      for (Trial& trial : trials) refine(trial);
      const Trial& next = *std::min_element(trials.begin(), trials.end());
      if (next.mismatch > worthwhile * best.mismatch) break;
      best = next;
      std::erase_if(best.fit.poles, [](const FittedPole& pole) { return pole.strength == 0; });
    }
    return best.fit;
  }

  /// Optimises the given poles, and adds none.
  PoleFit adjusted(std::vector<FittedPole> poles) const {
    Trial trial = solve(std::move(poles));
    refine(trial);
    std::erase_if(trial.fit.poles, [](const FittedPole& pole) { return pole.strength == 0; });
    return trial.fit;
  }

 private:
  struct Trial {
    PoleFit fit;
    double mismatch;

    bool operator<(const Trial& other) const { return mismatch < other.mismatch; }
  };

  /// Clamps a pole: a fast one would shorten the time step, and a sharp one in the band would ring for long.
  FittedPole allowed(FittedPole pole) const {
    const double slowest = band_.low / 100, fastest = 5 * band_.high;
    pole.frequency = pole.kind == Kind::drude ? band_.high : std::clamp(pole.frequency, slowest, fastest);
    const double sharpest = pole.kind == Kind::drude
                                ? slowest / 10
                                : pole.frequency * (pole.frequency > 2.5 * band_.high ? 1e-4 : sharpest_);
    pole.damping = pole.kind == Kind::debye ? 0 : std::clamp(pole.damping, sharpest, fastest);
    return pole;
  }

  /// Finds the strengths by least squares.
  Trial solve(std::vector<FittedPole> poles) const {
    Eigen::MatrixXd columns(wanted_.size(), 1 + poles.size());
    for (Eigen::Index row = 0; row < wanted_.size(); row += 2) {
      for (Eigen::Index column = 0; column < columns.cols(); ++column) {
        const Complex value = column == 0 ? 1 : response(poles[column - 1], samples_[row / 2].hertz);
        columns.col(column).segment<2>(row) << weights_[row] * value.real(), weights_[row + 1] * value.imag();
      }
    }
    const Eigen::VectorXd strengths = nonnegative_fit(columns, wanted_);

    for (Eigen::Index i = 1; FittedPole & pole : poles) pole.strength = strengths[i++];
    return {{band_, least_ + strengths[0], std::move(poles)},
            (columns * strengths - wanted_).norm() / std::sqrt(static_cast<double>(samples_.size()))};
  }

  /// A compass search over the logarithms of the frequencies and dampings.
  void refine(Trial& trial) const {
    constexpr int most_sweeps = 60;
    double stride = 0.4;
    for (int sweep = 0; sweep < most_sweeps && stride > 0.005; ++sweep) {
      const double before = trial.mismatch;
      for (std::size_t index = 0; index < trial.fit.poles.size(); ++index) {
        for (const auto& [along, across] : {std::pair{1, 0}, {-1, 0}, {0, 1}, {0, -1}}) {
          std::vector<FittedPole> poles = trial.fit.poles;
          FittedPole& pole = poles[index];
          if (pole.kind == (along == 0 ? Kind::debye : Kind::drude)) continue;
          const bool is_narrow_line = band_.contains(pole.frequency) && pole.kind == Kind::lorentz &&
                                      pole.damping < 0.99 * usual_sharpest * pole.frequency;
          const double reach = is_narrow_line ? 4 * pole.damping / pole.frequency : 1;
          pole = allowed({pole.kind, 0, pole.frequency * std::exp(along * stride * reach),
                          pole.damping * std::exp(2 * across * stride)});
          trial = std::min(trial, solve(std::move(poles)));
        }
      }
      if (trial.mismatch > 0.997 * before) stride /= 2;
    }
  }

  const std::vector<PermittivitySample>& samples_;
  Band band_;
  double least_, sharpest_;
  Eigen::VectorXd weights_, wanted_;
};

/// Log-spaced frequencies from band.low / 5 to 5 band.high.
std::vector<double> places_around(const Band& band) {
  constexpr int count = 30;
  std::vector<double> places(count);
  for (int i = 0; i < count; ++i) {
    places[i] = band.low / 5 * std::pow(25 * band.high / band.low, i / (count - 1.0));
  }
  return places;
}

double relative_error(const PermittivitySample& own, Complex miss) { return std::abs(miss) / own.scale(); }

std::vector<FittedPole> candidates_for(const std::vector<PermittivitySample>& samples, const Band& band,
                                       double sharpest) {
  std::vector<FittedPole> candidates;
  for (const double place : places_around(band)) {
    candidates.insert(candidates.end(), {{Kind::drude, 0, 0, place / 20}, {Kind::debye, 0, place, 0}});
    for (const double share : {0.0, 0.15, 0.5}) {
      candidates.push_back({Kind::lorentz, 0, place, share * place});
    }
  }
  // Narrow Lorentz lines are tried at the peaks of the loss.
  for (std::size_t i = 1; i + 1 < samples.size() && sharpest < usual_sharpest; ++i) {
    if (samples[i].value.imag() >= std::min(samples[i - 1].value.imag(), samples[i + 1].value.imag())) {
      continue;
    }
    for (const double share : {0.002, 0.006, 0.02}) {
      candidates.push_back({Kind::lorentz, 0, samples[i].hertz, share * samples[i].hertz});
    }
  }
  return candidates;
}

void note_errors(const std::vector<PermittivitySample>& samples, const auto& error_of, PoleFit& fit) {
  double squares = 0, count = 0;
  for (const PermittivitySample& sample : samples) {
    if (sample.weight < 1) continue;
    const double error = error_of(sample, fit(sample.hertz) - sample.value);
    fit.largest_error = std::max(fit.largest_error, error);
    squares += error * error;
    ++count;
  }
  fit.typical_error = std::sqrt(squares / count);
}

}  // namespace

PoleFit fit_passive_poles(std::vector<PermittivitySample> samples, const Band& band) {
  std::ranges::sort(samples, {}, &PermittivitySample::hertz);
  double peak_loss = 0, peak_tangent = 0, rows = 0;
  for (const PermittivitySample& sample : samples) {
    peak_loss = std::max(peak_loss, -sample.value.imag());
    peak_tangent = std::max(peak_tangent, -sample.value.imag() / std::abs(sample.value));
    rows += sample.weight < 1 ? 0 : 1;
  }
  constexpr double least_tangent = 1e-5;  // so that clear water can be a background
  const double least_loss = peak_tangent < least_tangent ? INFINITY : peak_loss / 10;
  const std::vector<PermittivitySample> few =
      thinned(samples, {.evenly = 70, .most = 130, .allowed = 0.01}, relative_error);

  const auto loss_error = [&](const PermittivitySample& own, Complex miss) {
    return std::abs(miss.imag()) / std::max(-own.value.imag(), least_loss);
  };
  const auto attempt = [&](const Fitter::Rules& rules) {
    constexpr double enough = 3e-3;
    PoleFit fit = Fitter(few, band, rules).fit(candidates_for(few, band, rules.sharpest), enough);
    note_errors(samples, loss_error, fit);
    fit.loss_error = fit.largest_error;
    note_errors(samples, relative_error, fit);
    return fit;
  };

  // Sharp lines ring for long, and fitting a small loss costs poles. Each is tried only if the fit is poor.
  constexpr double good = 0.02, good_in_loss = 0.05, tolerable = 0.005;
  Fitter::Rules rules{.loss_share = 0.25};
  PoleFit best = attempt(rules);
  if (const double spacing = std::log(band.high / band.low) / rows;
      best.largest_error > good && spacing < usual_sharpest / 2) {
    Fitter::Rules sharper = rules;
    sharper.sharpest = std::max(spacing / 4, 1e-4);
    if (const PoleFit fit = attempt(sharper); 2 * fit.largest_error < best.largest_error) {
      std::tie(best, rules) = std::pair(fit, sharper);
    }
  }
  if (best.loss_error > good_in_loss) {
    rules.loss = least_loss;
    const PoleFit fit = attempt(rules);
    if (2 * fit.loss_error < best.loss_error &&
        fit.typical_error < std::max(tolerable, 1.2 * best.typical_error)) {
      best = fit;
    }
  }
  return best;
}

PoleFit fit_debye_poles(const std::vector<PermittivitySample>& samples, const Band& band,
                        double least_permittivity) {
  const Fitter fitter(samples, band, {least_permittivity});
  std::vector<FittedPole> poles;
  if (const double decades = std::log10(band.high / band.low); decades > 2.001) {
    // Relaxations that are evenly spread in log f have a nearly constant loss.
    const int count = static_cast<int>(std::ceil(1.25 * decades)) + 2;
    for (int i = 0; i < count; ++i) {
      poles.push_back(
          {Kind::debye, 0, band.low / 2 * std::pow(4 * band.high / band.low, i / (count - 1.0)), 0});
    }
    return fitter.adjusted(std::move(poles));
  }
  for (const double place : places_around(band)) poles.push_back({Kind::debye, 0, place, 0});
  constexpr double enough = 3e-3;
  return fitter.fit(poles, enough);
}

}  // namespace curlew::signal
