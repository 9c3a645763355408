#include "dg/dft/power_sweep.hpp"

#include <Eigen/Core>
#include <Eigen/QR>
#include <algorithm>
#include <cmath>
#include <utility>

#include "core/arithmetic.hpp"
#include "dg/dft/gram_matrix.hpp"

namespace curlew::dg {
namespace {

/// Spreads the anchors evenly over both the band and the list, which may crowd around a resonance.
std::vector<int> anchors_among(const std::vector<double>& hertz, int count) {
  const int all = static_cast<int>(hertz.size());
  const auto position = [&](int i) {
    return (i / (all - 1.0) + (hertz[i] - hertz.front()) / (hertz.back() - hertz.front())) / 2;
  };
  std::vector<int> anchors;
  for (int i = 0; i < all; ++i) {
    const auto taken = static_cast<int>(anchors.size());
    if (all - i == count - taken || position(i) * (count - 1) >= taken) anchors.push_back(i);
  }
  return anchors;
}

/// One factor of sketched spectra, with a column for each real part and then one for each imaginary part.
Eigen::MatrixXd real_columns(const std::vector<Complex>& sums, int channels, int factor, int factors) {
  const Eigen::Index height = Eigen::Index{channels} * factors, count = std::ssize(sums) / height;
  const auto own =
      Eigen::MatrixXcd::Map(sums.data(), height, count).middleRows(Eigen::Index{factor} * channels, channels);
  Eigen::MatrixXd columns(channels, 2 * count);
  columns << own.real(), own.imag();
  return columns;
}

/// The sums of the products of two such matrices, for each frequency.
Eigen::ArrayXd products(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b) {
  const Eigen::ArrayXd parts = a.cwiseProduct(b).colwise().sum().transpose();
  return parts.head(parts.size() / 2) + parts.tail(parts.size() / 2);
}

/// Vectors on the device, and their sketches.
struct Candidates {
  std::vector<BasisVector> vectors;
  Eigen::MatrixXd sketches;
};

/// Each anchor offers its estimate, and the difference from its total. That difference holds only what still
/// rings, so it shows the shapes of resonances too sharp to be seen at any anchor.
Candidates candidates_of(PowerSpectra& fields, const std::vector<int>& anchors,
                         const Eigen::MatrixXd& estimates, const Eigen::MatrixXd& totals) {
  // A smaller difference is not scaled up, so that its round-off stays out of the basis.
  constexpr double least_difference = 1e-6;
  const Eigen::Index count = std::ssize(anchors), all = estimates.cols() / 2;
  Candidates found{{}, Eigen::MatrixXd(estimates.rows(), 4 * count)};
  const auto add = [&](const Eigen::MatrixX2d& sketch, double norm, const DeviceComplex* sums,
                       const DeviceComplex* less) {
    const double scale = norm > 0 ? 1 / norm : 0;
    found.sketches.middleCols<2>(std::ssize(found.vectors)) = scale * sketch;
    const auto part_of = [](const DeviceComplex* own, int part) {
      return own != nullptr ? reinterpret_cast<const double*>(own) + part : nullptr;
    };
    for (const int part : {0, 1}) found.vectors.push_back({part_of(sums, part), part_of(less, part), scale});
  };
  for (int k = 0; k < count; ++k) {
    Eigen::MatrixX2d estimate(estimates.rows(), 2), difference(estimates.rows(), 2);
    estimate << estimates.col(anchors[k]), estimates.col(all + anchors[k]);
    difference << totals.col(k) - estimate.col(0), totals.col(count + k) - estimate.col(1);
    add(estimate, estimate.norm(), fields.estimates(k), nullptr);
    add(difference, std::max(difference.norm(), least_difference * estimate.norm()), fields.totals(k),
        fields.estimates(k));
  }
  return found;
}

/// The least-squares fit of one factor's sketches, by those candidates that a pivoted QR finds independent.
struct SketchFit {
  std::vector<BasisVector> basis;
  Eigen::MatrixXd coefficients;
  Eigen::MatrixXd whole, fitted, missed;  ///< sketches

  SketchFit(const Candidates& candidates, Eigen::MatrixXd sketches) : whole(std::move(sketches)) {
    // The Gram matrix squares the condition number that this allows.
    constexpr double least_independence = 1e-5;
    Eigen::ColPivHouseholderQR<Eigen::MatrixXd> qr(candidates.sketches);
    const Eigen::Index rank = qr.setThreshold(least_independence).rank();
    for (Eigen::Index i = 0; i < rank; ++i) {
      basis.push_back(candidates.vectors[qr.colsPermutation().indices()[i]]);
    }
    const Eigen::MatrixXd q =
        qr.householderQ().setLength(rank) * Eigen::MatrixXd::Identity(whole.rows(), rank);
    coefficients = q.transpose() * whole;
    fitted = q * coefficients;
    missed = whole - fitted;
    if (rank == 0) return;
    qr.matrixR().topLeftCorner(rank, rank).triangularView<Eigen::Upper>().solveInPlace(coefficients);
  }

  /// The channels that the fit uses up, over those that are left.
  double overfit() const {
    return static_cast<double>(basis.size()) / static_cast<double>(whole.rows() - std::ssize(basis));
  }

  Eigen::ArrayXd norms() const { return products(whole, whole).sqrt(); }

  /// The standard deviation, at most, of the sketch's product of what the fit misses with a unit vector. The
  /// fit hides some of that, and uses up channels.
  Eigen::ArrayXd deviations() const {
    const auto channels = static_cast<double>(whole.rows());
    return (products(missed, missed) * channels).sqrt() / (channels - static_cast<double>(basis.size()));
  }
};

/// The true products of the two factors' fits.
Eigen::ArrayXd exact_products(const PowerSpectra& fields, const std::vector<SketchFit>& fits) {
  const SketchFit &left = fits.front(), &right = fits.back();
  if (left.basis.empty() || right.basis.empty()) return Eigen::ArrayXd::Zero(left.whole.cols() / 2);
  std::vector<std::vector<BasisVector>> bases;
  bases.reserve(fits.size());
  for (const SketchFit& fit : fits) bases.push_back(fit.basis);
  const std::vector<double> gram = gram_matrix(fields, bases);
  const Eigen::MatrixXd transposed =
      Eigen::MatrixXd::Map(gram.data(), std::ssize(right.basis), std::ssize(left.basis));
  return products(transposed * left.coefficients, right.coefficients);
}

}  // namespace

SweepPlan SweepPlan::choose(int frequencies, double values, int factors, double periods) {
  // Standing waves need two anchors for each period, and the rest is for echoes, resonances and the edges.
  const double anchors = std::min(8 + std::ceil(4 * periods), 1.0 * frequencies);
  // An anchor offers four vectors, and the fit needs a few times as many channels as it takes vectors. More
  // channels help where the basis runs out, so a large mesh spends up to a sixteenth of its sums on them.
  constexpr double most_for_size = 2048;
  const double channels =
      std::max(12 * anchors, std::min(values * anchors / (16.0 * factors * frequencies), most_for_size));
  const SweepPlan direct{frequencies},
      sketched{static_cast<int>(anchors), padded_to(PowerSketch::copies, static_cast<int>(channels))};
  // Direct sums have no error, which is worth something.
  constexpr double least_saving = 2;
  const bool saves = least_saving * sketched.bytes_of_sums(frequencies, values, factors) <
                     direct.bytes_of_sums(frequencies, values, factors);
  return saves ? sketched : direct;
}

double SweepPlan::bytes_of_sums(int frequencies, double values, int factors) const {
  return RunningSpectra::bytes_per_sum * (values * anchors + 1.0 * factors * channels * frequencies);
}

double SweepPlan::working_bytes(double values) const {
  // A sketch holds each value twice, and its table. There are about a third more points than nodes.
  constexpr double for_sketch =
      sizeof(double) + 4.0 / 3 * (sizeof(double) + PowerSketch::copies * sizeof(std::uint16_t));
  return values * (BufferedSampler::batch * sizeof(double) + (channels > 0 ? for_sketch : 0));
}

PowerSweep::PowerSweep(const MakeSpectra& make, const Frequencies& frequencies, const SweepPlan& plan) {
  if (plan.channels == 0) {
    at_anchors_ = make(frequencies);
    return;
  }
  anchors_ = anchors_among(frequencies.hertz, plan.anchors);
  Frequencies few{{}, frequencies.origin};
  for (const int anchor : anchors_) few.hertz.push_back(frequencies.hertz[anchor]);
  at_anchors_ = make(few);
  sketch_ = std::make_unique<PowerSketch>(*at_anchors_, plan.channels, frequencies);
}

std::vector<RunningSpectra*> PowerSweep::spectra() {
  if (!sketch_) return {at_anchors_.get()};
  return {at_anchors_.get(), sketch_.get()};
}

std::vector<PowerSweep::Power> PowerSweep::powers() {
  std::vector<Power> all;
  if (!sketch_) {
    for (const double watts : at_anchors_->power()) all.push_back({watts, 0});
    return all;
  }
  const std::vector<Complex> estimates = sketch_->all_estimates(), totals = sketch_->totals_at(anchors_);
  // Each factor has its own fit, since E on a good conductor is far smaller than H.
  const int factors = at_anchors_->weighting().factors, channels = sketch_->channels();
  std::vector<SketchFit> fits;
  for (int factor = 0; factor < factors; ++factor) {
    Eigen::MatrixXd own = real_columns(estimates, channels, factor, factors);
    const Candidates candidates =
        candidates_of(*at_anchors_, anchors_, own, real_columns(totals, channels, factor, factors));
    fits.emplace_back(candidates, std::move(own));
  }

  const SketchFit &left = fits.front(), &right = fits.back();
  // The fit's coefficients follow the sketch's noise, which adds this share of the remainder on average.
  const double bias = left.overfit() * right.overfit();
  const Eigen::ArrayXd product = exact_products(*at_anchors_, fits) +
                                 (products(left.whole, right.whole) - products(left.fitted, right.fitted)) -
                                 bias * products(left.missed, right.missed);
  const Eigen::ArrayXd deviation = left.norms() * right.deviations() + right.norms() * left.deviations();
  for (Eigen::Index i = 0; i < product.size(); ++i) {
    const double scale = at_anchors_->watts_per_product(sketch_->frequencies()[i]);
    all.push_back({scale * product[i], 3 * std::abs(scale) * deviation[i]});
  }
  return all;
}

}  // namespace curlew::dg
