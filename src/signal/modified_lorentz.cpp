#include "signal/modified_lorentz.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <utility>

namespace curlew::signal {
namespace {

using Eigen::ArrayXd;
using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr double good_loss_error = 0.025, good_error = 0.01, good_typical_error = 0.004;

/// The remainder c + d s of a polynomial divided by one pole's quadratic denominator.
struct Remainder {
  double c, d;
};

/// Arithmetic modulo s² + damping s + square. It avoids the two roots, which merge at critical damping.
struct Modulus {
  double damping, square;

  Remainder product(const Remainder& a, const Remainder& b) const {
    return {a.c * b.c - square * a.d * b.d, a.c * b.d + a.d * b.c - damping * a.d * b.d};
  }
  Remainder quotient(const Remainder& a, const Remainder& b) const {
    const double norm = b.c * (b.c - damping * b.d) + square * b.d * b.d;
    return product(a, {(b.c - damping * b.d) / norm, -b.d / norm});
  }
};

/// Finds the strengths from χ(s) - χ(-s) = -2 s W(s) W(-s), where χ(s) takes the stable poles.
void set_strengths(std::vector<FittedPole>& poles) {
  const auto numerator = [](const FittedPole& pole, double sign_of_s) {
    const double root = std::sqrt(pole.damping);
    return Remainder{root * pole.factor[0] * pole.frequency, sign_of_s * root * pole.factor[1]};
  };
  for (FittedPole& pole : poles) {
    const Modulus modulus{pole.damping, pole.frequency * pole.frequency};
    Remainder mirrored{};
    for (const FittedPole& other : poles) {
      const Remainder term = modulus.quotient(
          numerator(other, -1),
          {other.frequency * other.frequency - modulus.square, -other.damping - pole.damping});
      mirrored = {mirrored.c + term.c, mirrored.d + term.d};
    }
    const Remainder own = modulus.product({0, -2}, modulus.product(numerator(pole, 1), mirrored));
    pole.strength = own.c / modulus.square;
    pole.skew = own.d / pole.frequency;
  }
}

/// Thins the samples to those that the fit needs; see `thinned`.
std::vector<PermittivitySample> telling_samples(const std::vector<PermittivitySample>& samples,
                                                const LossFloor& floor) {
  return thinned(samples, {.evenly = 50, .most = 140, .allowed = 0.5},
                 [&](const PermittivitySample& own, std::complex<double> miss) {
                   return std::max(
                       std::abs(miss) / own.scale() / good_error,
                       std::abs(miss.imag()) / std::max(-own.value.imag(), floor.at(own)) / good_loss_error);
                 });
}

/// A Levenberg-Marquardt fit, with frequencies in units of the band's upper end. The unknowns are √(ε∞ - 1)
/// and, for each pole, α, β, ln f0 and ln γ.
class FactorFitter {
 public:
  struct Trial {
    VectorXd unknowns;
    double cost = INFINITY;

    bool operator<(const Trial& other) const { return cost < other.cost; }
  };

  FactorFitter(const std::vector<PermittivitySample>& all, const Band& band, double strictness)
      : band_(band), strictness_(strictness) {
    const LossFloor floor(all);
    const std::vector<PermittivitySample> samples = telling_samples(all, floor);
    for (ArrayXd* each : {&hertz_, &real_, &floor_, &log_loss_, &real_weights_, &loss_weights_}) {
      each->resize(std::ssize(samples));
    }
    for (Eigen::Index i = 0; const PermittivitySample& sample : samples) {
      const double size = sample.scale(), loss = -sample.value.imag();
      hertz_[i] = sample.hertz / band.high;
      real_[i] = sample.value.real();
      floor_[i] = floor.at(sample);
      log_loss_[i] = std::log(loss + floor_[i]);
      real_weights_[i] = strictness * sample.weight / size / good_error;
      loss_weights_[i] =
          sample.weight * std::max(loss / size / good_error,
                                   (loss + floor_[i]) / std::max(loss, floor_[i]) / good_loss_error);
      ++i;
    }
    const auto rows = std::count_if(all.begin(), all.end(), [](const auto& own) { return own.weight >= 1; });
    sharpest_ = std::min(0.05, std::log(band.high / band.low) / static_cast<double>(rows));
  }

  Trial without_poles() const {
    return refined(VectorXd::Constant(1, std::sqrt(std::max(real_.mean() - 1, 0.1))), 20);
  }

  /// Adds one pole to each trial, at the few most promising places. Returns the best distinct results.
  std::vector<Trial> with_another_pole(const std::vector<Trial>& so_far, std::size_t wanted) const {
    constexpr int places_tried = 4, first_steps = 12, further_steps = 80;
    std::vector<Trial> trials;
    for (const Trial& earlier : so_far) {
      for (const Opening& opening : openings(earlier.unknowns, places_tried)) {
        for (const double sign : {1, -1}) {
          VectorXd unknowns(earlier.unknowns.size() + per_pole);
          unknowns << earlier.unknowns, sign * opening.amplitude, 0, std::log(opening.frequency),
              std::log(opening.damping);
          trials.push_back(refined(unknowns, first_steps));
        }
      }
    }
    std::sort(trials.begin(), trials.end());
    const auto are_alike = [](const Trial& a, const Trial& b) { return b.cost < 1.01 * a.cost; };
    trials.erase(std::unique(trials.begin(), trials.end(), are_alike), trials.end());
    trials.resize(std::min(trials.size(), wanted));
    for (Trial& trial : trials) trial = refined(trial.unknowns, further_steps);
    std::sort(trials.begin(), trials.end());
    return trials;
  }

  /// Moves a least-squares fit towards the minimax one, by Lawson's reweighting.
  Trial levelled(Trial trial) const {
    FactorFitter reweighted = *this;
    ArrayXd emphasis = ArrayXd::Ones(2 * count());
    for (int round = 0; round < 6; ++round) {
      const ArrayXd misses = residuals(poles_of(trial.unknowns)).head(2 * count()).array().abs();
      emphasis *= (misses / misses.maxCoeff() + 0.2).sqrt();
      emphasis /= emphasis.maxCoeff();
      reweighted.real_weights_ = real_weights_ * emphasis.head(count());
      reweighted.loss_weights_ = loss_weights_ * emphasis.tail(count());
      trial = reweighted.refined(trial.unknowns, 6);
    }
    return trial;
  }

  PoleFit result_of(const Trial& trial) const {
    PoleFit fit = poles_of(trial.unknowns);
    for (FittedPole& pole : fit.poles) {
      pole.frequency *= band_.high;
      pole.damping *= band_.high;
    }
    return fit;
  }

 private:
  static constexpr int per_pole = 4;
  /// The highest pole frequency, relative to the band's upper end. A faster pole would shorten the time step.
  static constexpr double fastest = 5;
  static constexpr double least_damping = 1e-6;  // relative to the pole's frequency

  struct Opening {
    double gain, frequency, damping, amplitude;
  };

  Eigen::Index count() const { return hertz_.size(); }
  double lowest() const { return band_.low / band_.high; }

  PoleFit poles_of(const VectorXd& unknowns) const {
    PoleFit fit{band_, 1 + unknowns[0] * unknowns[0]};
    for (Eigen::Index i = 1; i < unknowns.size(); i += per_pole) {
      const double frequency = std::clamp(std::exp(unknowns[i + 2]), lowest() / 100, fastest);
      fit.poles.push_back(
          {.kind = FittedPole::Kind::modified_lorentz,
           .frequency = frequency,
           .damping = std::clamp(std::exp(unknowns[i + 3]), least_damping * frequency, fastest),
           .factor = {unknowns[i], unknowns[i + 1]}});
    }
    set_strengths(fit.poles);
    return fit;
  }

  struct Spectrum {
    ArrayXd real, loss;
  };

  Spectrum spectrum_of(const PoleFit& fit) const {
    Spectrum sum{ArrayXd::Constant(count(), fit.permittivity), ArrayXd::Zero(count())};
    for (const FittedPole& pole : fit.poles) {
      const double square = pole.frequency * pole.frequency;
      const double even = pole.strength * square, odd = pole.skew * pole.frequency;
      for (Eigen::Index i = 0; i < count(); ++i) {
        const double f = hertz_[i], detuning = square - f * f, width = pole.damping * f;
        const double inverse = 1 / (detuning * detuning + width * width);
        sum.real[i] += (even * detuning + odd * f * width) * inverse;
        sum.loss[i] += (even * width - odd * f * detuning) * inverse;
      }
    }
    sum.loss = sum.loss.max(0);
    return sum;
  }

  /// Penalises poles that are so sharp that they hide between samples or ring for long, and large poles that
  /// cancel each other.
  VectorXd penalties(const PoleFit& fit) const {
    VectorXd values(2 * fit.poles.size());
    for (Eigen::Index i = 0; const FittedPole& pole : fit.poles) {
      const double outside = std::max({0.0, std::log(pole.frequency), std::log(lowest() / pole.frequency)});
      values[i++] = 6 * std::max(0.0, std::log(sharpest_ * pole.frequency / pole.damping)) *
                    std::max(0.0, 1 - outside / 0.1);
      values[i++] = 1e-3 * real_weights_.mean() / strictness_ * std::hypot(pole.strength, pole.skew) *
                    std::min(1.0, pole.frequency * pole.frequency);
    }
    return values;
  }

  /// The loss enters by its logarithm, so that each decade has the same weight.
  VectorXd residuals(const PoleFit& fit) const {
    const Spectrum own = spectrum_of(fit);
    VectorXd all(2 * (count() + fit.poles.size()));
    all << (own.real - real_) * real_weights_, ((own.loss + floor_).log() - log_loss_) * loss_weights_,
        penalties(fit);
    return all;
  }

  MatrixXd jacobian(VectorXd unknowns) const {
    const PoleFit fit = poles_of(unknowns);
    const Spectrum base = spectrum_of(fit);
    const VectorXd base_penalties = penalties(fit);
    const ArrayXd by_loss = loss_weights_ / (base.loss + floor_);
    MatrixXd slopes(2 * count() + base_penalties.size(), unknowns.size());
    constexpr double nudge = 1e-7;
    for (Eigen::Index i = 0; i < unknowns.size(); ++i) {
      const double value = std::exchange(unknowns[i], unknowns[i] + nudge);
      const PoleFit nudged = poles_of(unknowns);
      unknowns[i] = value;
      const Spectrum own = spectrum_of(nudged);
      slopes.col(i) << (own.real - base.real) * real_weights_, (own.loss - base.loss) * by_loss,
          penalties(nudged) - base_penalties;
    }
    return slopes / nudge;
  }

  Trial refined(const VectorXd& start, int most_steps) const {
    VectorXd misses = residuals(poles_of(start));
    Trial best{start, std::isfinite(misses.squaredNorm()) ? misses.squaredNorm() : INFINITY};
    double restraint = 1e-3;
    for (int step = 0, idle = 0; step < most_steps && idle < 3; ++step) {
      const MatrixXd slopes = jacobian(best.unknowns);
      const MatrixXd normal = slopes.transpose() * slopes;
      const VectorXd gradient = slopes.transpose() * misses;
      const double before = best.cost;
      for (int attempt = 0; attempt < 12 && best.cost == before; ++attempt) {
        MatrixXd restrained = normal;
        restrained.diagonal().array() += restraint * (best.cost + 1e-3 * normal.diagonal().array());
        const VectorXd next = best.unknowns - restrained.llt().solve(gradient);
        const VectorXd own = residuals(poles_of(next));
        const bool is_better = own.squaredNorm() < best.cost;
        if (is_better) std::tie(best, misses) = std::pair(Trial{next, own.squaredNorm()}, own);
        restraint *= is_better ? 0.25 : 5;
      }
      idle = best.cost < 0.997 * before ? 0 : idle + 1;
    }
    return best;
  }

  /// Ranks candidate poles by how much of the residual each could remove, if all other unknowns adjust.
  std::vector<Opening> openings(const VectorXd& unknowns, int wanted) const {
    const PoleFit one = poles_of(unknowns);
    const MatrixXd slopes = jacobian(unknowns).topRows(2 * count());
    MatrixXd normal = slopes.transpose() * slopes;
    normal.diagonal().array() = normal.diagonal().array() * (1 + 1e-6) + 1e-6;
    const Eigen::LLT<MatrixXd> adjustment(normal);
    const VectorXd misses = residuals(one).head(2 * count());
    const ArrayXd by_loss = loss_weights_ / (spectrum_of(one).loss + floor_).max(log_loss_.exp());

    const auto opening_at = [&](double frequency, double damping) {
      const ArrayXd detuning = frequency * frequency - hertz_.square(), width = damping * hertz_;
      const ArrayXd even = frequency * frequency / (detuning.square() + width.square());
      const ArrayXd odd = even * hertz_ / frequency;
      MatrixXd columns(2 * count(), 2);
      columns << even * detuning * real_weights_, odd * width * real_weights_, even * width * by_loss,
          -odd * detuning * by_loss;
      const double size = columns.col(0).norm();
      const MatrixXd news = columns - slopes * adjustment.solve(slopes.transpose() * columns);
      MatrixXd gram = news.transpose() * news;
      gram.diagonal() += 1e-4 * columns.colwise().squaredNorm().transpose();
      const VectorXd along = news.transpose() * misses;
      return Opening{along.dot(gram.llt().solve(along)), frequency, damping,
                     0.3 * std::sqrt(misses.norm() / size)};
    };

    std::vector<Opening> all;
    constexpr int places = 24;
    for (int i = 0; i < places; ++i) {
      const double frequency = lowest() / 4 * std::pow(16 / lowest(), i / (places - 1.0));
      const bool is_outside = frequency > 1.1 || frequency < lowest() / 1.1;
      for (const double share : {is_outside ? 1e-3 : 0.06, 0.2, 0.8}) {
        all.push_back(opening_at(frequency, share * frequency));
      }
    }
    for (Eigen::Index i = 0; i < count(); ++i) {
      const auto miss = [&](Eigen::Index at) { return std::hypot(misses[at], misses[at + count()]); };
      if (miss(i) < 0.5 * misses.cwiseAbs().maxCoeff()) continue;
      for (const double share : {1.5 * sharpest_, 5 * sharpest_}) {
        all.push_back(opening_at(hertz_[i], share * hertz_[i]));
      }
    }
    std::erase_if(all, [](const Opening& own) { return !std::isfinite(own.gain); });

    std::vector<Opening> best;
    while (std::ssize(best) < wanted && !all.empty()) {
      const Opening next = *std::ranges::max_element(all, {}, &Opening::gain);
      best.push_back(next);
      std::erase_if(all, [&](const Opening& own) {
        return std::abs(own.frequency - next.frequency) <= std::max(own.damping, next.damping) / 2 &&
               std::abs(std::log(own.damping / next.damping)) < 1.5;
      });
    }
    if (best.empty()) best.push_back({0, 1, 1, 0});
    return best;
  }

  Band band_;
  double strictness_;
  ArrayXd hertz_, real_, floor_, log_loss_, real_weights_, loss_weights_;
  double sharpest_;  // the smallest damping / frequency of a pole within the band
};

/// An acceptable fit beats any other. Unacceptable fits rank mostly by their error in ε, so that the best of
/// them shows where the loss cannot be fitted.
bool is_better(const PoleFit& one, const PoleFit& other, double strictness, double margin = 1) {
  if (one.is_acceptable() != other.is_acceptable()) return one.is_acceptable();
  if (one.is_acceptable()) return misfit_of(one, strictness) < margin * misfit_of(other, strictness);
  const auto badness = [](const PoleFit& own) {
    return std::log1p(own.loss_error / good_loss_error) + own.typical_error / good_typical_error;
  };
  return badness(one) < badness(other);
}

/// A beam search, which adds one pole at a time to the `width` best fits so far.
PoleFit search(const std::vector<PermittivitySample>& samples, const Band& band, double strictness,
               std::size_t width) {
  const FactorFitter fitter(samples, band, strictness);
  const auto judged = [&](const FactorFitter::Trial& trial) {
    PoleFit fit = fitter.result_of(trial);
    compare(samples, fit);
    return fit;
  };
  std::vector<FactorFitter::Trial> trials{fitter.without_poles()};
  PoleFit best = judged(trials.front());
  // Each pole costs memory and time in every step, so once the fit is acceptable another must gain much.
  constexpr double worthwhile = 0.7, progress = 0.9, within_reach = 20;
  constexpr int patience = 3;
  for (int poles = 0, idle = 0;
       poles < most_modified_poles && idle < patience && misfit_of(best, strictness) > 1; ++poles) {
    const double cost_before = trials.front().cost;
    trials = fitter.with_another_pole(trials, width);
    PoleFit fit = judged(trials.front());
    if (misfit_of(fit, strictness) > 1 && misfit_of(fit) < within_reach) {
      if (PoleFit evened = judged(fitter.levelled(trials.front())); is_better(evened, fit, strictness)) {
        fit = std::move(evened);
      }
    }
    const bool gains = is_better(fit, best, strictness, worthwhile);
    idle = (best.is_acceptable() ? gains : trials.front().cost < progress * cost_before) ? 0 : idle + 1;
    if (gains) best = std::move(fit);
  }
  return best;
}

}  // namespace

double misfit_of(const PoleFit& fit, double strictness) {
  const double worst =
      std::max({fit.loss_error / good_loss_error, strictness * fit.largest_error / good_error,
                strictness * fit.typical_error / good_typical_error});
  return std::isnan(fit.loss_error + fit.largest_error) ? INFINITY : worst;
}

PoleFit fit_modified_lorentz(const std::vector<PermittivitySample>& samples, const Band& band,
                             double strictness) {
  PoleFit quick = search(samples, band, strictness, 1);
  if (quick.is_acceptable() || strictness > 1) return quick;
  PoleFit thorough = search(samples, band, strictness, 5);
  return is_better(thorough, quick, strictness) ? thorough : quick;
}

}  // namespace curlew::signal
