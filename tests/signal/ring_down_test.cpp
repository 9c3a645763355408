#include "signal/ring_down.hpp"

#include <gtest/gtest.h>

#include <random>

#include "support/namespaces.hpp"

namespace curlew::test {
namespace {

constexpr int channels = 256;

/// A sum of damped oscillations, each with a random shape over the channels. Rates are per sample.
class Ringing {
 public:
  Ringing(std::vector<Complex> rates, const std::vector<double>& sizes, unsigned seed)
      : rates_(std::move(rates)) {
    std::mt19937 random(seed);
    std::normal_distribution<double> normal(0, 1 / std::sqrt(2.0 * channels));
    for (const double size : sizes) {
      for (int i = 0; i < channels; ++i) shapes_.push_back(size * Complex{normal(random), normal(random)});
    }
  }

  std::vector<double> rows(int count) const {
    std::vector<double> all;
    for (int sample = 0; sample < count; ++sample) {
      all.resize(all.size() + channels);
      for (std::size_t i = 0; i < shapes_.size(); ++i) {
        all[std::int64_t{sample} * channels + i % channels] +=
            2 * (shapes_[i] * std::exp(1.0 * sample * rates_[i / channels])).real();
      }
    }
    return all;
  }

  /// The first channel's DFT over all time.
  Complex spectrum(Complex exponent) const {
    Complex sum;
    for (std::size_t mode = 0; mode < rates_.size(); ++mode) {
      const Complex shape = shapes_[mode * channels];
      sum += shape / (1.0 - std::exp(rates_[mode] - exponent)) +
             std::conj(shape) / (1.0 - std::exp(std::conj(rates_[mode]) - exponent));
    }
    return sum;
  }

 private:
  std::vector<Complex> rates_, shapes_;
};

/// Fits the last `span` rows.
RingDown fit_of(const std::vector<double>& rows, std::int64_t span) {
  std::vector<std::int64_t> ages = RingDown::pick_taps(span);
  std::vector<std::span<const double>> states;
  for (std::int64_t& age : ages) {
    age = span - 1 - age;
    states.push_back(std::span(rows).last((age + 1) * channels).first(channels));
  }
  return {ages, states, std::numeric_limits<double>::epsilon()};
}

Complex rate_of(double angle, double quality) { return {-angle / (2 * quality), angle}; }

TEST(RingDown, SumsRandomResonancesAtTheirPeaksAndBetween) {
  int count = 0, limited = 0;
  for (unsigned seed = 1; seed <= 20; ++seed) {
    std::mt19937 random(seed);
    std::uniform_real_distribution<double> uniform;
    std::vector<Complex> rates(1 + seed);
    std::vector<double> sizes;
    for (Complex& rate : rates) {
      rate = rate_of(0.3 + 2 * uniform(random), std::pow(10, 1 + 5 * uniform(random)));
      sizes.push_back(std::pow(10, -4 * uniform(random)));
    }
    const Ringing ringing(rates, sizes, seed);
    const std::vector<double> rows = ringing.rows(seed % 2 == 0 ? 64 : 150);
    const RingDown fit = fit_of(rows, std::ssize(rows) / channels);
    for (const Complex rate : rates) {
      for (const Complex exponent :
           {Complex(0, rate.imag()), Complex(0, rate.imag() + 0.01), Complex(rate.real() / 2, rate.imag())}) {
        const RingDown::Filter filter = fit.filter(exponent);
        const Complex sum = fit.spectra(filter, rows, channels, 1).front(),
                      exact = ringing.spectrum(exponent);
        const double error = std::abs(sum - exact);
        ++count;
        if (error < 1e-5 * std::abs(exact)) continue;
        // Among crowded modes the samples' round-off limits the fit, and its residual must then say so.
        ++limited;
        double nearest = INFINITY;
        for (const Complex other : rates) nearest = std::min(nearest, std::abs(exponent - other));
        EXPECT_LT(error, fit.residual(filter).unexplained / nearest) << "seed " << seed;
      }
    }
  }
  EXPECT_LT(limited, count / 50);
}

TEST(RingDown, AFilterServesLaterSamples) {
  const Ringing ringing({rate_of(1, 1e5), rate_of(1.02, 300), rate_of(2, 20)}, {1e-3, 1, 1}, 1);
  const RingDown::Filter filter = fit_of(ringing.rows(30), 30).filter({0, 1});
  const std::vector<double> rows = ringing.rows(90);
  const RingDown later = fit_of(rows, 30);
  EXPECT_LT(std::abs(later.spectra(filter, rows, channels, 1).front() / ringing.spectrum({0, 1}) - 1.0),
            1e-6);
  EXPECT_LT(later.residual(filter).unexplained, 1e-8);
}

TEST(RingDown, TheResidualShowsAResonanceThatOthersHide) {
  std::vector<Complex> rates{rate_of(1, 1e6)};
  std::vector<double> sizes{1e-3};
  for (int i = 0; i < 60; ++i) {
    rates.push_back(rate_of(0.2 + 0.045 * i, 200));
    sizes.push_back(1);
  }
  const RingDown fit = fit_of(Ringing(rates, sizes, 2).rows(40), 40);
  EXPECT_GT(fit.residual(fit.filter({0, 1})).unexplained, sizes.front());
}

TEST(RingDown, SilenceHasNoTail) {
  const std::vector<double> rows(std::size_t{20} * channels);
  const RingDown fit = fit_of(rows, 20);
  const RingDown::Filter filter = fit.filter({0, 1});
  EXPECT_EQ(fit.spectra(filter, rows, channels, 1).front(), Complex());
  EXPECT_EQ(fit.residual(filter).unexplained, 0);
}

}  // namespace
}  // namespace curlew::test
