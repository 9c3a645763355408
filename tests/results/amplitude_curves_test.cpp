#include "results/amplitude_curves.hpp"

#include "support/environment.hpp"

namespace curlew::test {
namespace {

AmplitudeCurves resonance(double centre, double height) {
  AmplitudeCurves own{.curves = {{}}, .peaks = {height}};
  for (int i = 0; i <= 2000; ++i) {
    const double hertz = own.hertz.emplace_back(0.9 + 1e-4 * i);
    own.curves[0].push_back(height / Complex(1, 200 * (hertz / centre - 1)));
  }
  return own;
}

TEST(AmplitudeCurves, AShiftCountsFourTimesAndAHeightOnce) {
  const AmplitudeCurves own = resonance(1, 2);
  EXPECT_LT(own.distance_to(own).value(), 1e-7);
  EXPECT_NEAR(own.distance_to(resonance(1.002, 2)).value(), 0.008, 6e-4);
  EXPECT_NEAR(own.distance_to(resonance(1, 2.02)).value(), 0.01, 4e-4);
  EXPECT_NEAR(own.steepness(), 200 * 2 / std::sqrt(27), 1);
}

TEST(AmplitudeCurves, FollowAResonanceThatIsNarrowerThanTheirSamples) {
  const auto fano = [](double centre, double height) {
    AmplitudeCurves own{.curves = {{}}, .peaks = {1}};
    for (int i = 0; i <= 20; ++i) {
      const double hertz = own.hertz.emplace_back(0.9 + 0.01 * i);
      own.curves[0].push_back(std::polar(height, -15 * hertz) *
                              (0.3 + Complex(0, 0.7) / Complex(1, 2000 * (hertz / centre - 1))));
    }
    return own;
  };
  for (const double centre : {0.999, 0.9997, 1.0, 1.0006, 1.0015}) {
    EXPECT_LT(fano(centre, 1).distance_to(fano(centre + 5e-4, 1)).value(),
              1.2 * 5e-4 / results::shift_per_error);
    EXPECT_GT(fano(centre, 1).distance_to(fano(centre, 1.05)).value(), 0.012);
  }
}

TEST(AmplitudeCurves, LeaveOutFrequenciesThatHaveNotConverged) {
  const AmplitudeCurves own = resonance(1, 2);
  AmplitudeCurves spoilt = own;
  spoilt.curves[0][7] += 0.2;
  EXPECT_GT(own.distance_to(spoilt).value(), 0.03);
  EXPECT_LT(own.without({own.hertz[7]}).distance_to(spoilt.without({own.hertz[7]})).value(), 1e-7);
}

TEST(AmplitudeCurves, ModesArePairedByFrequency) {
  const AmplitudeCurves two{.are_modes = true, .hertz = {1, 2}},
      three{.are_modes = true, .hertz = {1.001, 2.004, 3}};
  EXPECT_NEAR(three.distance_to(two).value(), 0.008, 1e-4);
  EXPECT_FALSE(two.distance_to({.are_modes = true}));
}

}  // namespace
}  // namespace curlew::test
