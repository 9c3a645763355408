#include <fmt/format.h>

#include "particles/matter/named_materials.hpp"
#include "particles/matter/stopping_power.hpp"
#include "support/environment.hpp"
#include "support/particles.hpp"
#include "support/sample.hpp"

namespace curlew::test {
namespace {

double mass_of(const std::string& species) { return find_species(species)->mass; }

double momentum_of(const std::string& species, double kinetic) {
  return std::sqrt(kinetic * (kinetic + 2 * mass_of(species)));
}

double highland(const std::string& species, double p, double depth) {
  return 13.6e6 * std::abs(find_species(species)->charge) * std::hypot(p, mass_of(species)) / (p * p) *
         std::sqrt(depth) * (1 + 0.038 * std::log(depth));
}

Sample angles_of(const std::vector<Swimmer>& ends) {
  Sample angles;
  for (const Swimmer& end : ends) {
    for (int axis = 0; axis < 2; ++axis) angles.add(end.state.momentum[axis] / end.state.momentum.z);
  }
  return angles;
}

using InMaterial = OnEachBackend;
CURLEW_ON_EACH_BACKEND(InMaterial);

TEST_P(InMaterial, ABeamSpreadsAsHighlandSaysWhateverTheStep) {
  struct Foil {
    std::string species;
    double z, thickness, depth;
    std::string steps;
  };
  for (const auto& [species, z, thickness, depth, steps] :
       std::vector<Foil>{{"mu+", 0.1, 0.01, 0.1, ""},
                         {"mu+", 0.1, 0.01, 0.1, "swim.max_step = 2e-3"},
                         {"mu-", 0.1, 0.01, 1e-3, "swim.step = 7e-3"},
                         {"p", 0, 0.1, 1, in_double},
                         {"alpha", 7, 1e-7, 0.01, ""},
                         {"pi-", 1, 1e-6, 0.01, "swim.step = 0.25"}}) {
    const ParticleRig rig(
        fmt::format("swim.planes = [{{ point = [0, 0, {}], normal = [0, 0, 1] }}]\n"
                    "swim.material = [{{ inside.z = [{}, {}], radiation_length = {} }}]\n{}",
                    z + 0.2, z, z + thickness, thickness / depth, steps),
        GetParam());
    const Sample angles = angles_of(rig.swim_many(5000, species, {}, {0, 0, 1e9}));
    EXPECT_NEAR(angles.width() / highland(species, 1e9, depth), 1, 0.025) << species << " " << steps;
    EXPECT_NEAR(angles.mean() / angles.width(), 0, 0.04);
  }
}

TEST_P(InMaterial, ABeamWidensInASlabThatItCrossesInOneStep) {
  const ParticleRig rig(
      "swim = { inside.z = [-1, 0.5], material = [{ inside.z = [0, 2], radiation_length = 1 }] }",
      GetParam());
  Sample offsets, products;
  for (const Swimmer& end : rig.swim_many(10000, "mu+", {}, {0, 0, 1e9})) {
    EXPECT_EQ(end.state.position.z, 0.5);
    offsets.add(end.state.position.x);
    products.add(end.state.position.y * end.state.momentum.y / end.state.momentum.z);
  }
  const double angle = highland("mu+", 1e9, 0.5);
  EXPECT_NEAR(offsets.width() / (0.5 * angle / std::sqrt(3)), 1, 0.03);
  EXPECT_NEAR(products.mean() / (0.5 * angle * angle / 2), 1, 0.05);
}

TEST_P(InMaterial, ASolenoidTurnsTheAnglesAndKeepsTheirSize) {
  const ParticleRig rig(
      "applied_field = [{ B = [0, 0, 8] }]\nswim = { max_path = 2, material = [{ radiation_length = 20 }] }",
      GetParam());
  EXPECT_NEAR(angles_of(rig.swim_many(3000, "mu+", {}, {0, 0, 1e9})).width() / highland("mu+", 1e9, 0.1), 1,
              0.03);
}

TEST_P(InMaterial, AParticleThatGoesOnDoesNotRepeatItsKicks) {
  const ParticleRig first("swim = { max_path = 1, material = [{ radiation_length = 10 }] }", GetParam());
  const ParticleRig second("swim = { max_path = 2, material = [{ radiation_length = 10 }] }", GetParam());
  std::vector<Swimmer> beam = first.swim_many(5000, "mu+", {}, {0, 0, 1e9});
  second.engine().swim(beam);
  EXPECT_NEAR(angles_of(beam).width() / highland("mu+", 1e9, 0.2), 1, 0.025);
}

// The ranges are the CSDA ranges of NIST's PSTAR and ESTAR, in cm.
TEST_P(InMaterial, ProtonsAndElectronsHaveTheirRangesInWater) {
  const ParticleRig rig("swim.material = [{ name = 'water' }]", GetParam());
  for (const auto& [species, mev, range] :
       std::vector<std::tuple<std::string, double, double>>{{"p", 10, 0.1230},
                                                            {"p", 100, 7.718},
                                                            {"p", 200, 25.96},
                                                            {"e-", 1, 0.4367},
                                                            {"e-", 10, 4.975},
                                                            {"e-", 50, 19.83}}) {
    Sample paths;
    for (const Swimmer& end :
         rig.swim_many(species == "p" ? 300 : 2000, species, {}, {0, 0, momentum_of(species, 1e6 * mev)})) {
      ASSERT_EQ(end.status, SwimStatus::stopped);
      paths.add(100 * end.state.path / range);
    }
    fmt::print("{} of {} MeV: {:.4f} of the range, with an rms of {:.4f}\n", species, mev, paths.mean(),
               paths.width());
    EXPECT_NEAR(paths.mean(), 1, 0.02);
    if (species != "p") continue;
    EXPECT_NEAR(paths.width(), 0.0115, 0.002);  // by Bohr's theory
  }
}

// At the Particle Data Group's critical energy, a muon loses as much by radiation as in collisions.
TEST(FastMuons, HaveTheirCriticalEnergies) {
  for (const auto& [name, gev] : {std::pair{"water", 1029.0}, {"iron", 347.0}, {"lead", 141.0}}) {
    const NamedMaterial& named = *std::ranges::find(named_materials, name, &NamedMaterial::name);
    BetheSettings settings{named.z_over_a, named.excitation, 1000 * named.density, {}, {}};
    const double in_collisions = energy_loss_of<double>(settings)(1e9 * gev, -1, muon_mass_ev);
    settings.radiation_length = named.radiation_length / (100 * named.density);
    const EnergyLoss<double> whole = energy_loss_of<double>(settings).for_mass(muon_mass_ev);
    EXPECT_NEAR(whole(1e9 * gev, -1, muon_mass_ev) / in_collisions, 2, 0.12) << name;
  }
}

TEST_P(InMaterial, AThinLayerGivesLandausPeakWhateverTheStep) {
  // The most probable loss of 1 GeV/c protons in 0.1 mm of silicon, by the formula of Landau and Vavilov.
  const double beta_gamma = 1e9 / mass_of("p"),
               beta2 = beta_gamma * beta_gamma / (1 + beta_gamma * beta_gamma);
  const double xi = 0.307075e6 / 2 * 0.49848 * 0.02329 / beta2;
  const double peak =
      xi * (std::log(2 * electron_mass_ev * beta_gamma * beta_gamma * xi / (173 * 173)) + 0.2 - beta2);
  for (const char* steps : {"", "swim.max_step = 7e-6"}) {
    const ParticleRig rig(
        in_double + "swim.max_path = 1e-4\nswim.material = [{ name = 'silicon' }]\n" + steps, GetParam());
    Sample losses;
    for (const Swimmer& end : rig.swim_many(10000, "p", {}, {0, 0, 1e9})) {
      losses.add(kinetic_energy({0, 0, 1e9}, end.mass) - kinetic_energy(end.state.momentum, end.mass));
    }
    // Of Landau's distribution, 24.8% lie below the peak, and the median is 1.58 xi above it.
    std::ranges::sort(losses.values);
    EXPECT_NEAR((losses.values[2480] - peak) / xi, 0, 0.2) << steps;
    EXPECT_NEAR((losses.values[5000] - peak) / xi, 1.58, 0.2) << steps;
    EXPECT_GT(losses.values.front(), 0);
    const double mean =
        1e-4 * energy_loss_of<double>(rig.settings.swim.materials[0].energy_loss)(1e9, 1, mass_of("p"));
    EXPECT_NEAR(losses.mean() / mean, 1, 3 * losses.width() / (100 * mean));
  }
}

TEST_P(InMaterial, TheLossInAGasHasNoSpikesEvenInSinglePrecision) {
  const ParticleRig rig("swim = { max_path = 0.01, material = [{ name = 'argon' }] }", GetParam());
  Sample losses;
  for (const Swimmer& end : rig.swim_many(2000, "mu-", {}, {0, 0, 1e10})) {
    losses.add(1e10 - norm(end.state.momentum));
  }
  std::ranges::sort(losses.values);
  EXPECT_GT(losses.values.front(), 0);
  for (std::size_t i = 100; i < 2000; i += 100) EXPECT_GT(losses.values[i] - losses.values[i - 100], 20) << i;
}

TEST_P(InMaterial, ElectronsRadiateAndNeutralsFeelNothing) {
  const ParticleRig rig("swim = { max_path = 0.5, material = [{ radiation_length = 1 }] }", GetParam());
  EXPECT_NEAR(norm(rig.swim("e+", {}, {0, 0, 1e12}).state.momentum) / 1e12, std::exp(-0.5), 1e-3);
  EXPECT_NEAR(norm(rig.swim("mu+", {}, {0, 0, 1e9}).state.momentum) / 1e9, 1, 1e-6);
  EXPECT_EQ(rig.swim("n", {}, {0, 0, 1e9}).state.momentum, (Point{0, 0, 1e9}));
}

}  // namespace
}  // namespace curlew::test
