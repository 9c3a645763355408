#include <gmock/gmock.h>

#include <random>

#include "core/constants.hpp"
#include "signal/harmonic_inversion.hpp"
#include "support/namespaces.hpp"

namespace curlew::test {
namespace {

constexpr int channels = 24;
constexpr double step = 0.013;

/// Each mode gets a random pattern of unit size.
Resonances invert(const std::vector<Resonance>& modes, const Band& band, double duration, double noise,
                  unsigned seed) {
  std::mt19937 random(seed);
  std::normal_distribution<double> normal;
  std::vector<std::vector<Complex>> patterns;
  for (const Resonance& mode : modes) {
    std::vector<Complex>& pattern = patterns.emplace_back(channels);
    double square = 0;
    for (Complex& value : pattern) square += std::norm(value = {normal(random), normal(random)});
    for (Complex& value : pattern) value *= mode.amplitude / std::sqrt(square);
  }
  HarmonicInversion inversion(band, channels, step, duration, 1.2e-7);
  for (int sample = 0; sample * step <= duration; ++sample) {
    std::vector<double> row(channels);
    for (double& value : row) value = 0.1 + noise * normal(random);
    for (std::size_t i = 0; i < modes.size(); ++i) {
      const Complex now =
          std::exp(two_pi * modes[i].frequency * sample * step * Complex(-0.5 / modes[i].quality, 1));
      for (int channel = 0; channel < channels; ++channel) {
        row[channel] += (patterns[i][channel] * now).real();
      }
    }
    inversion.push(row);
  }
  return inversion.result();
}

void expect_modes(const Resonances& result, const std::vector<Resonance>& exact) {
  EXPECT_THAT(result.unresolved_frequencies, testing::IsEmpty());
  ASSERT_EQ(result.found.size(), exact.size());
  for (std::size_t i = 0; i < exact.size(); ++i) {
    EXPECT_NEAR(result.found[i].frequency / exact[i].frequency, 1, 1e-5 + 1e-3 / exact[i].quality);
    EXPECT_NEAR(result.found[i].quality / exact[i].quality, 1, 0.01);
    EXPECT_NEAR(result.found[i].amplitude / exact[i].amplitude, 1, 0.02);
  }
}

TEST(HarmonicInversion, ReportsNoBlendOfACrowdedPassband) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    const double duration = 30 + 12.0 * seed;
    std::vector<Resonance> modes;
    for (int i = 1; i <= 9; ++i) {
      modes.push_back({1 - 0.01 * std::cos(std::numbers::pi * i / 9), 1e9, 1.0 / (1 + (i + seed) % 4)});
    }
    const Resonances result = invert(modes, {0.9, 1.1}, duration, 1e-8, seed);
    EXPECT_TRUE(result.misses_strong_ones || result.found.size() == modes.size()) << duration;
    for (const Resonance& found : result.found) {
      const Resonance& nearest = *std::ranges::min_element(
          modes, {}, [&](const Resonance& each) { return std::abs(each.frequency - found.frequency); });
      EXPECT_NEAR(found.amplitude / nearest.amplitude, 1, 0.1) << duration;
    }
  }
}

TEST(HarmonicInversion, FindsRandomModesAndNoOthers) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    const auto between = [&](double least, double most) {
      return least * std::pow(most / least, std::uniform_real_distribution()(random));
    };
    const double duration = between(40, 1500);
    std::vector<Resonance> modes;
    for (double frequency = between(0.81, 1); frequency < 1.29;) {
      modes.push_back({frequency, between(20, 5e3), between(0.02, 1)});
      frequency += between(0.01, 0.3);
    }
    std::vector<Resonance> with_others = modes;
    with_others.insert(with_others.end(), {{0.5, 1e6, 3}, {1.35, 1e3, 1}, {7.3, 1e4, 5}, {20, 1e4, 1}});
    SCOPED_TRACE(seed);
    expect_modes(invert(with_others, {0.8, 1.3}, duration, 3e-7, seed), modes);
  }
}

TEST(HarmonicInversion, TellsApartModesMuchCloserThanAFourierBin) {
  const std::vector<Resonance> modes{{1, 2000, 1}, {1.003, 500, 0.5}};
  expect_modes(invert(modes, {0.8, 1.3}, 25, 1e-7, 1), modes);
}

TEST(HarmonicInversion, MakesOneRowOfDegenerateModes) {
  const Resonances result = invert({{1, 2000, 3}, {1.00001, 2000, 4}}, {0.8, 1.3}, 25, 1e-7, 1);
  ASSERT_EQ(result.found.size(), 1U);
  EXPECT_NEAR(result.found[0].frequency, 1.000005, 5e-6);
  EXPECT_NEAR(result.found[0].quality, 2000, 20);
}

TEST(HarmonicInversion, GivesALosslessModeALargeFiniteQ) {
  const Resonances result = invert({{1, 1e30, 1}}, {0, 2}, 30, 1e-7, 1);
  ASSERT_EQ(result.found.size(), 1U);
  EXPECT_THAT(result.found[0].quality, testing::AllOf(testing::Gt(1e7), testing::Lt(1e12)));
}

TEST(HarmonicInversion, TakesAStaticFieldForNoMode) {
  for (unsigned seed = 0; seed < 8; ++seed) {
    EXPECT_THAT(invert({}, {0, 1}, 50, 1e-7, seed).found, testing::IsEmpty());
  }
}

TEST(HarmonicInversion, HearsNothingInNoise) {
  for (const double noise : {0.0, 1e-6, 1e-2}) {
    EXPECT_THAT(invert({}, {0.8, 1.3}, 300, noise, 1).found, testing::IsEmpty());
  }
}

TEST(HarmonicInversion, SaysWhenTheRecordIsTooShortForSoManyModes) {
  std::vector<Resonance> modes(200);
  for (int i = 0; i < 200; ++i) modes[i] = {0.5 + 0.006 * i, 1e4, 1};
  const Resonances result = invert(modes, {0.8, 1.3}, 12, 1e-7, 1);
  EXPECT_THAT(result.found, testing::IsEmpty());
  EXPECT_THAT(result.unresolved_frequencies, testing::Not(testing::IsEmpty()));
}

}  // namespace
}  // namespace curlew::test
