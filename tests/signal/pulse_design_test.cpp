#include "signal/pulse_design.hpp"

#include <gmock/gmock.h>

#include <random>

#include "core/complex.hpp"
#include "core/constants.hpp"
#include "support/worst.hpp"

namespace curlew::test {
namespace {

/// The pulse's Fourier transform by the trapezoidal rule, over that of a carrier far above the spread.
Complex transform_of(const Pulse& pulse, double hertz, double lag = 0) {
  constexpr int samples = 20'000;
  const double step = pulse.duration() / samples;
  Complex sum;
  for (int i = 0; i < samples; ++i) {
    sum += pulse(i * step, lag) * std::polar(step, -two_pi * hertz * i * step);
  }
  return 2 * std::sqrt(two_pi) * pulse.spread * sum;
}

TEST(Pulses, KnowTheirSpectra) {
  Worst error;
  for (const Pulse& pulse : {Pulse{{9, 11}}, Pulse{{9, 11}, 7, 4}, Pulse::for_ports({0, 10})}) {
    for (int hertz = 0; hertz < 40; ++hertz) {
      error.note(std::abs(transform_of(pulse, hertz)) - pulse.spectrum(hertz));
    }
    error.note(std::abs(transform_of(pulse, pulse.highest_frequency())));
  }
  EXPECT_LT(error.value(), 1e-7);
}

TEST(ShortestPulse, PutsTheBandOnTheFlankAwayFromACutoff) {
  const Band band{7, 7.001};
  const PulseDesign design = shortest_pulse(Pulse{band}, {band, {{6.5, 1e-4, "the cutoff"}}});
  // The band lies where the spectrum is 0.1, and the cutoff where it is 1e-5.
  const double widest = 0.5 / (std::sqrt(2 * std::log(1e5)) - std::sqrt(2 * std::log(10)));
  EXPECT_THAT(design.pulse.spread / widest, testing::AllOf(testing::Le(1), testing::Gt(0.94)));
  EXPECT_THAT(design.limits, testing::ElementsAre("the cutoff"));
}

TEST(ShortestPulse, OfRandomSpecificationsIsNeverWorseThanTheGivenOne) {
  std::mt19937 random(21);
  std::uniform_real_distribution<double> share;
  int shortened = 0;
  for (int trial = 0; trial < 100; ++trial) {
    const Band band{1, 1 + std::pow(10, 1 - 4 * share(random))};
    const std::vector<Stopband> stopbands{{1.05 * share(random), 1e-4, "below"},
                                          {band.high * (0.95 + 2 * share(random)), 1e-2, "above"}};
    const Pulse given{band};
    const Pulse pulse = shortest_pulse(given, {band, stopbands}).pulse;
    const auto weakest = [&](const Pulse& own) {
      return std::min(std::abs(transform_of(own, band.low)), std::abs(transform_of(own, band.high)));
    };
    EXPECT_EQ(pulse.band, band);
    EXPECT_LE(pulse.duration(), given.duration());
    EXPECT_GE(weakest(pulse), 0.999 * std::min(0.1, weakest(given)));
    for (const Stopband& each : stopbands) {
      EXPECT_LE(std::abs(transform_of(pulse, each.edge)) / weakest(pulse),
                1.01 * std::max(each.level, given.spectrum(each.edge) / weakest(given)));
    }
    shortened += pulse.duration() < given.duration() / 2 ? 1 : 0;
  }
  EXPECT_GT(shortened, 30);
}

TEST(ShortestPulse, ThatSuitsAnyLagHasItAtAllFrequencies) {
  const Band band{9, 11};
  const Pulse pulse = shortest_pulse(Pulse{band}, {band, {}, {{&Pulse::suits_any_lag, "the lag"}}}).pulse;
  EXPECT_LT(pulse.duration(), Pulse{band}.duration() / 4);
  for (const double hertz : {9, 10, 11}) {
    EXPECT_LT(std::abs(transform_of(pulse, hertz, 1) / transform_of(pulse, hertz) - std::polar(1.0, -1.0)),
              2e-4);
  }
}

}  // namespace
}  // namespace curlew::test
