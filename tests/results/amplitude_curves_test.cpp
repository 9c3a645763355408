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

TEST(AmplitudeCurves, TakeAChangeBesideAResonanceThatTheyMissForAShift) {
  const auto behind_a_line = [](double centre, double height) {
    AmplitudeCurves own{.curves = {{}}, .peaks = {1}};
    for (int i = 0; i <= 20; ++i) {
      const double hertz = own.hertz.emplace_back(0.9 + 0.01 * i);
      own.curves[0].push_back(std::polar(height, -80 * hertz) *
                              (0.3 + Complex(0, 0.7) / Complex(1, 1000 * (hertz / centre - 1))));
    }
    return own;
  };
  constexpr double shift = 2e-4;
  for (const double centre : {0.903, 0.997, 1.0, 1.002, 1.0976}) {
    const AmplitudeCurves own = behind_a_line(centre, 1);
    EXPECT_LT(own.distance_to(behind_a_line(centre + shift, 1)).value(), 2 * shift / results::shift_per_error)
        << centre;
    EXPECT_GT(own.distance_to(behind_a_line(centre, 1.05)).value(), 0.012) << centre;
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
