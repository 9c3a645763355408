#include <fmt/format.h>

#include "support/environment.hpp"
#include "support/particles.hpp"

namespace curlew::test {
namespace {

class StoppingPower : public OnEachBackend {
 protected:
  /// In MeV/cm, over a path that takes about a thousandth of the energy.
  static double in_water(const std::string& species, double mev, const std::string& more = "") {
    const double path = 1e-6 * std::min(mev, 100.0);
    const ParticleRig rig(
        in_double +
            fmt::format("applied_field = []\nswim = {{max_path = {}, energy_loss = {{z_over_a = 0.55509, "
                        "excitation_energy = 75, density = 1000{}}}}}",
                        path, more),
        GetParam());
    const double energy = 1e6 * mev;
    const Swimmer end = rig.swim(species, {}, {std::sqrt(energy * (energy + 2 * electron_mass_ev)), 0, 0});
    return (energy - kinetic_energy(end.state.momentum, end.mass)) / (1e8 * path);
  }
};
CURLEW_ON_EACH_BACKEND(StoppingPower);

/// The mean loss in close collisions, from a millionth of the energy up, in units of the factor before Berger
/// and Seltzer's bracket. It is the integral of Møller's or Bhabha's cross-section.
double close_collisions(double gamma, bool is_positron) {
  const double beta2 = 1 - 1 / (gamma * gamma), y = 1 / (gamma + 1), tau = gamma - 1;
  const double b4 = std::pow(1 - 2 * y, 3), b3 = b4 + std::pow(1 - 2 * y, 2);
  const double low = std::log(1e-6), high = std::log(is_positron ? 1 : 0.5);
  constexpr int pieces = 20000;
  double sum = 0;
  for (int i = 0; i < pieces; ++i) {
    const double e = std::exp(low + (high - low) * (i + 0.5) / pieces), odds = e / (1 - e);
    sum += is_positron
               ? 1 - beta2 * e * (2 - y * y - e * ((1 - 2 * y) * (3 + y * y) - e * (b3 - e * b4)))
               : 1 + odds * odds + std::pow(tau * e / gamma, 2) - (2 * tau + 1) / (gamma * gamma) * odds;
  }
  return sum * (high - low) / pieces;
}

TEST_P(StoppingPower, OfElectronsAndPositronsFollowsTheirCrossSections) {
  for (const double mev : {0.01, 0.1, 0.3}) {  // below the density effect
    for (const bool is_positron : {false, true}) {
      const double gamma = 1 + 1e6 * mev / electron_mass_ev, beta2 = 1 - 1 / (gamma * gamma);
      // Bethe's sum over the distant collisions, which pass on up to a millionth of the energy.
      const double distant = std::log(2 * electron_mass_ev * beta2 * gamma * gamma * mev / (75 * 75)) - beta2;
      const double expected =
          0.307075 / 2 * 0.55509 / beta2 * (distant + close_collisions(gamma, is_positron));
      EXPECT_NEAR(in_water(is_positron ? "e+" : "e-", mev) / expected, 1, 2e-3) << mev << is_positron;
    }
  }
}

TEST_P(StoppingPower, OfFastElectronsNeedsTheRadiationLength) {
  EXPECT_THAT(input_error_of([&] { in_water("e-", 100); }), testing::HasSubstr("radiation_length"));
  // Radiation outweighs all else at 1 TeV, and takes the energy over the radiation length.
  EXPECT_NEAR(in_water("e+", 1e6, ", radiation_length = '36.08 cm'") * 36.08 / 1e6, 1, 1e-3);
  for (const double mev : {1, 10, 100, 1000}) {
    fmt::print("{} MeV: {:.3f} MeV/cm\n", mev, in_water("e-", mev, ", radiation_length = '36.08 cm'"));
  }
}

TEST_P(StoppingPower, OfAnElectronThatIsFastOnlyInMidFlightNeedsItToo) {
  const ParticleRig rig(R"(applied_field = [{E = [0, 0, "z < 0.1 ? -1e9 : 0"]}]
      swim = {max_path = 2, energy_loss = {z_over_a = 0.555, excitation_energy = 75, density = 1000}})",
                        GetParam());
  EXPECT_THAT(input_error_of([&] {
                rig.swim("e-", {}, {0, 0, 1e6});
              }),
              testing::HasSubstr("radiation_length"));
}

}  // namespace
}  // namespace curlew::test
