#include <fmt/format.h>

#include <random>

#include "core/text.hpp"
#include "particles/tracking/swim_rules.hpp"
#include "support/environment.hpp"
#include "support/particles.hpp"

namespace curlew::test {
namespace {

/// A positive particle from the origin in a field along z.
Point helix(const Vec3<double>& p, double tesla, double path) {
  const double length = norm(p) / (si::c0 * tesla);
  const double angle = path / length;
  return length / norm(p) *
         Point{p.x * std::sin(angle) + p.y * (1 - std::cos(angle)),
               p.y * std::sin(angle) - p.x * (1 - std::cos(angle)), p.z * angle};
}

/// An r-z map of Bz = 2 T, out to 0.5 m and from -1 to 1 m.
std::string flat_map(const ScratchFolder& folder, const std::string& interpolation) {
  std::string rows = "r_cm,z_cm,Br_T,Bz_T\n";
  for (int i = 0; i < 11 * 21; ++i) rows += fmt::format("{},{},0,2\n", 5 * (i % 11), 10 * (i / 11) - 100);
  return fmt::format("applied_field = [{{file = '{}', interpolation = '{}'}}]\n",
                     folder.write("flat.csv", rows).string(), interpolation);
}

using Swims = OnEachBackend;
CURLEW_ON_EACH_BACKEND(Swims);

TEST_P(Swims, FollowHelicesInEveryKindOfField) {
  const ScratchFolder folder;
  for (const std::string& field : {std::string("applied_field = [{B = [0, 0, 1.5]}, {B = [0, 0, '5 kG']}]\n"),
                                   std::string("applied_field = [{B = [0, 0, '2 + 0*x']}]\n"),
                                   flat_map(folder, "linear"), flat_map(folder, "cubic")}) {
    for (const bool is_double : {true, false}) {
      const ParticleRig rig((is_double ? in_double : "") + field + "swim.max_path = 5", GetParam());
      const Vec3<double> p{1e8, -7e7, 2e7};
      const Swimmer end = rig.swim("pi+", {}, p);
      EXPECT_EQ(end.status, SwimStatus::path_limit);
      EXPECT_EQ(end.state.path, 5);
      fmt::print("{:.1e} ", norm(end.state.position - helix(p, 2, 5)) / 5);
      EXPECT_LT(norm(end.state.position - helix(p, 2, 5)) / 5, is_double ? 1e-8 : 1e-6) << field;
      EXPECT_NEAR(end.state.time * norm(p) / std::hypot(norm(p), end.mass), 5, is_double ? 1e-8 : 1e-5);
    }
  }
}

TEST_P(Swims, HaveAnErrorThatFollowsTheToleranceOrTheStep) {
  const Vec3<double> p{3e8, 0, 1e8};
  const auto error_with = [&](const std::string& key) {
    const ParticleRig rig(in_double + "applied_field = [{B = [0, 0, 2]}]\nswim.max_path = 3\nswim." + key,
                          GetParam());
    return norm(rig.swim("p", {}, p).state.position - helix(p, 2, 3));
  };
  for (const double tolerance : {1e-4, 1e-6, 1e-8, 1e-10}) {
    const double share = error_with(fmt::format("tolerance = {}", tolerance)) / tolerance;
    fmt::print("{:.2g} ", share);
    EXPECT_THAT(share, testing::AllOf(testing::Gt(0.01), testing::Lt(1))) << tolerance;
  }
  EXPECT_GT(error_with("step = 0.1") / error_with("step = 0.05"), 24);
}

TEST_P(Swims, KeepTheirPitchAndTheirEnergyOverThousandsOfTurns) {
  std::mt19937 random(7);
  std::uniform_real_distribution<double> any(-1, 1);
  const auto unit = [](const Vec3<double>& v) { return 1 / norm(v) * v; };
  for (int trial = 0; trial < 6; ++trial) {
    const Vec3<double> tesla = 2.0 * unit(Vec3<double>{any(random), any(random), any(random)});
    const Vec3<double> p = 1e4 * unit(Vec3<double>{any(random), any(random), any(random)});
    // With an electric field, however weak, nothing restores the momentum's size.
    const ParticleRig rig(
        fmt::format("applied_field = [{{B = [{}, {}, {}], E = [{}, 0, 0]}}]\nswim.max_path = 0.5", tesla.x,
                    tesla.y, tesla.z, trial % 2 * 1e-9),
        GetParam());
    const Kinematics<double> end = rig.swim("e-", {}, p).state;
    ASSERT_EQ(end.path, 0.5);
    const double pitch = dot(unit(p), unit(tesla));
    fmt::print("{:.1e} {:.1e}  ", dot(unit(end.momentum), unit(tesla)) - pitch,
               norm(end.momentum) / norm(p) - 1);
    EXPECT_NEAR(dot(unit(end.momentum), unit(tesla)), pitch, 1e-4);
    EXPECT_NEAR(norm(end.momentum) / norm(p), 1, 3e-4);
    EXPECT_NEAR(dot(end.position, unit(tesla)), 0.5 * pitch, 5e-5);
  }
}

TEST_P(Swims, DriftInCrossedFieldsAndRunAwayInAnElectricOne) {
  // From rest, a particle is at rest again after each turn in the drifting frame.
  const double beta = 0.6;
  const double gamma = 1.25;
  const double period = two_pi * electron_mass_ev * gamma * gamma * gamma / (si::c0 * si::c0 * 0.01);
  const ParticleRig crossed(
      in_double + fmt::format("applied_field = [{{E = [0, {}, 0], B = [0, 0, 0.01]}}]\nswim.end_time = {}",
                              beta * si::c0 * 0.01, 3 * period),
      GetParam());
  const Swimmer drifted = crossed.swim("e-", {}, {});
  EXPECT_EQ(drifted.status, SwimStatus::time_limit);
  EXPECT_LT(norm(drifted.state.position - Point{3 * beta * si::c0 * period, 0, 0}), 1e-8);

  for (const bool is_double : {true, false}) {
    const ParticleRig rig((is_double ? in_double : "") +
                              "applied_field = [{E = ['1 MV/m', 0, 0]}]\nswim.planes = [{point = [2, 0, 0], "
                              "normal = [-3, 0, 0]}]",
                          GetParam());
    const Swimmer end = rig.swim("e+", {}, {});
    const double momentum = std::sqrt(2e6 * (2e6 + 2 * electron_mass_ev));
    EXPECT_EQ(end.status, SwimStatus::met_plane);
    EXPECT_EQ(end.state.position.x, 2);
    EXPECT_NEAR(end.state.momentum.x / momentum, 1, is_double ? 1e-9 : 1e-6);
    EXPECT_NEAR(end.state.time * 1e6 / momentum, 1, is_double ? 1e-9 : 1e-6);
  }
}

TEST_P(Swims, EndWhereTheyFirstLeaveHoweverTheyGrazeTheWall) {
  const ParticleRig rig(
      in_double +
          "applied_field = [{B = [0, 0, 1]}]\nswim = {inside.radius = 1, max_path = 10, tolerance = 1e-7}",
      GetParam());
  for (const double excess : {1.0, 1e-2, 1e-4, 1e-5, -1e-5}) {
    const double radius = 0.5 * (1 + excess);
    const Swimmer end = rig.swim("mu+", {}, {radius * si::c0, 0, 0});
    EXPECT_EQ(end.status, excess > 0 ? SwimStatus::left_volume : SwimStatus::path_limit) << excess;
    if (excess < 0) continue;
    EXPECT_NEAR(norm(end.state.position), 1, 1e-15);
    EXPECT_NEAR(end.state.path, 2 * radius * std::asin(0.5 / radius), 1e-7 / std::sqrt(excess));
  }
}

TEST_P(Swims, AlwaysEndWithFiniteNumbers) {
  const ScratchFolder folder;
  for (const std::string& field :
       {std::string("applied_field = []\n"), flat_map(folder, "linear"), flat_map(folder, "cubic")}) {
    for (const std::string& precision : {in_double, std::string()}) {
      const ParticleRig rig(
          precision + field + "swim = {inside = {radius = 40, z = [-50, 50]}, max_path = 200}", GetParam());
      const auto expect = [&](const std::string& species, const Point& start, const Point& p,
                              SwimStatus status, std::optional<double> path) {
        const Swimmer end = rig.swim(species, start, p);
        SCOPED_TRACE(
            fmt::format("{}{}{} {} {}", field, precision, species, format_point(start), format_point(p)));
        EXPECT_EQ(end.status, status);
        EXPECT_TRUE(std::isfinite(norm(end.state.position) + norm(end.state.momentum) + end.state.time));
        EXPECT_NEAR(end.state.path, path.value_or(end.state.path), 1e-4);
        EXPECT_LT(end.tries, 2000);
      };
      expect("p", {}, {0, 0, 1e9}, SwimStatus::left_volume, 50);
      expect("p", {0.1, 0, 0}, {}, SwimStatus::stopped, 0);
      expect("n", {}, {1, 0, 0}, SwimStatus::left_volume, 40);
      expect("gamma", {}, {0, 1e6, 0}, SwimStatus::left_volume, 40);
      expect("gamma", {}, {}, SwimStatus::stopped, 0);
      expect("e-", {}, {1e13, 0, 0}, SwimStatus::left_volume, 40);
      expect("pi+", {0.5, 0, 1}, {1e8, 0, 1e8}, SwimStatus::left_volume, std::nullopt);
      expect("pi+", {40, 0, 0}, {1e8, 0, 0}, SwimStatus::left_volume, 0);
      expect("pi+", {24, 32, 0}, {0, 0, 1e8}, SwimStatus::left_volume, 50);
      expect("pi+", {3, 0, -50}, {0, 0, 1e8}, SwimStatus::left_volume, 100);
      expect("pi+", {3, 0, -50}, {1e8, 0, 0}, SwimStatus::left_volume, 37);
      expect("pi+", {41, 0, 0}, {1e8, 0, 0}, SwimStatus::started_outside, 0);
    }
  }
  EXPECT_EQ(ParticleRig("applied_field = [{B = [0, 0, 1]}]\nswim = {inside.radius = 1, max_steps = 500}",
                        GetParam())
                .swim("p", {}, {1e7, 0, 0})
                .status,
            SwimStatus::step_limit);
  EXPECT_EQ(ParticleRig("applied_field = [{B = [0, 0, 'sqrt(0.5 - x)']}]\nswim.max_path = 2", GetParam())
                .swim("p", {}, {1e10, 0, 0})
                .status,
            SwimStatus::bad_field);
}

TEST_P(Swims, NeverStepOverAFarMapAndPassItsEdge) {
  const ScratchFolder folder;
  for (const char* interpolation : {"linear", "cubic"}) {
    const ParticleRig rig(flat_map(folder, interpolation) + "swim.inside.radius = 300", GetParam());
    const Swimmer end = rig.swim("p", {-290, 0, 0}, {1e10, 0, 0});
    EXPECT_NEAR(std::atan2(-end.state.momentum.y, end.state.momentum.x),
                2 * std::atan(0.5 * 2 * si::c0 / 1e10), 1e-5);
  }
}

TEST_P(Swims, FeelAFieldThatChangesWithTime) {
  const ParticleRig rig(
      in_double + "applied_field = [{E = [0, 0, '1e3 * sin(2*pi*1e8*t)']}]\nswim.end_time = '35 ns'",
      GetParam());
  EXPECT_NEAR(rig.swim("p", {}, {}).state.momentum.z, 2e3 * si::c0 / (two_pi * 1e8), 1e-5);
}

TEST_P(Swims, NeverStepOverANarrowFormulaOrTheFinePartOfAMap) {
  const ParticleRig slow(
      "applied_field = [{B = [0, '1e-3*exp(-((z-0.5)/0.01)^2)', 0]}]\nswim.end_time = 1e-5", GetParam());
  EXPECT_NEAR(slow.swim("p", {}, {0, 0, 1.37e6}).state.momentum.x / (si::c0 * 1e-5 * std::sqrt(two_pi / 2)),
              -1, 1e-3);

  std::string rows = "x_m,z_m,By_T\n";
  for (const double z : {0.0, 1.0, 2.0, 2.5, 2.505, 2.51, 3.0, 4.0, 10.0}) {
    rows += fmt::format("-1,{0},{1}\n1,{0},{1}\n", z, z == 2.505 ? 1 : 0);
  }
  const ScratchFolder folder;
  const ParticleRig uneven(
      fmt::format("applied_field = [{{file = '{}', symmetry = 'planar'}}]\nswim.max_path = 9",
                  folder.write("map.csv", rows).string()),
      GetParam());
  EXPECT_NEAR(uneven.swim("p", {}, {0, 0, 1e9}).state.momentum.x / (si::c0 * 5e-3), -1, 0.02);
}

TEST_P(Swims, LoseNoDigitsToALateStart) {
  const auto gain_from = [&](double start) {
    const ParticleRig rig(fmt::format("applied_field = [{{E = [0, 0, '1e6*cos(2*pi*1e9*t)']}}]\nswim = "
                                      "{{end_time = {}, max_step = 0.01}}",
                                      start + 0.25e-9),
                          GetParam());
    Swimmer swimmer{{{}, {0, 0, 1e9}, 0, si::c0 * start}, 1, electron_mass_ev};
    rig.engine().swim({&swimmer, 1});
    return swimmer.state.momentum.z - 1e9;
  };
  EXPECT_NEAR(gain_from(1e-3) / (1e6 * si::c0 / (two_pi * 1e9)), 1, 0.01);
}

TEST_P(Swims, TellWhenAFixedStepIsTooLong) {
  const ParticleRig rig("applied_field = [{B = [0, 0, 1]}]\nswim = {step = 0.01, max_path = 0.1}",
                        GetParam());
  EXPECT_FALSE(rig.swim("e-", {}, {1e7, 0, 0}).is_coarse);
  EXPECT_TRUE(rig.swim("e-", {}, {1e6, 0, 0}).is_coarse);
}

TEST_P(Swims, LoseEnergyAndStop) {
  for (const std::string& precision : {in_double, std::string()}) {
    const ParticleRig constant(precision + "applied_field = [{B = [0, 0, 1]}]\nswim.energy_loss = '2 MeV/cm'",
                               GetParam());
    const Swimmer end = constant.swim("mu-", {}, {2e8, 0, 1e8});
    EXPECT_EQ(end.status, SwimStatus::stopped);
    EXPECT_EQ(norm(end.state.momentum), 0);
    EXPECT_NEAR(end.state.path, (std::hypot(2e8, 1e8, end.mass) - end.mass) / 2e8, 2e-6);
  }

  const ParticleRig argon(in_double +
                              "applied_field = []\nswim = {max_path = 1, energy_loss = {z_over_a = 0.45059, "
                              "excitation_energy = 188, density = '1.662e-3 g/cm^3'}}",
                          GetParam());
  double least = Bounds::infinity;
  for (int mev = 250; mev < 500; mev += 10) {
    const Swimmer end = argon.swim("mu+", {}, {1e6 * mev, 0, 0});
    const double lost = std::hypot(1e6 * mev, end.mass) - std::hypot(end.state.momentum.x, end.mass);
    ASSERT_GT(lost, 0);
    least = std::min(least, lost / 1e6 / 0.1662);
  }
  fmt::print("argon: {:.4f} MeV cm2/g\n", least);
  EXPECT_NEAR(least, 1.519, 0.02 * 1.519);

  // NIST's PSTAR gives 7.72 cm for protons of 100 MeV in water.
  const ParticleRig water(
      "applied_field = []\nswim.energy_loss = {z_over_a = 0.55509, excitation_energy = 75, density = 1000}",
      GetParam());
  const Swimmer proton = water.swim("p", {}, {4.44583e8, 0, 0});
  EXPECT_EQ(proton.status, SwimStatus::stopped);
  EXPECT_NEAR(proton.state.path, 0.0772, 0.0008);
}

TEST(AppliedFormulas, GiveWhatOtherFormulasGive) {
  std::mt19937 random(1);
  const std::function<std::string(int)> any = [&](int depth) -> std::string {
    const auto pick = [&](std::initializer_list<const char*> items) {
      return std::string(items.begin()[random() % items.size()]);
    };
    switch (depth == 0 ? 0 : random() % 6) {
      case 0: return pick({"x", "y", "z", "2", "0.5", "1e-1", ".25", "pi", "mu0"});
      case 1:
        return pick({"sin(", "exp(", "abs(", "tanh(", "sign(", "sqrt(", "log(", "log10(", "rint(", "(",
                     "(0-"}) +
               any(depth - 1) + ")";
      case 2:
        return fmt::format("{}({}, {})", pick({"min", "max", "atan2", "pow"}), any(depth - 1),
                           any(depth - 1));
      case 3: return fmt::format("({} ? {} : {})", any(depth - 1), any(depth - 1), any(depth - 1));
      default:
        return any(depth - 1) +
               pick({" + ", "-", "*", " / ", "^", "*-", "^-", "<", ">=", " > ", "<=", " && ", "||",
                     "==", "!="}) +
               any(depth - 1);
    }
  };
  const Point at{0.3, 1.7, 0.9};
  int compared = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    const std::string text = "0*x + (" + any(3) + ")";
    const double expected = Formula(text, {})(at, 0);
    Log log;
    const FormulaFields formulas{{{text, {}}, {"0", {}}, {"0", {}}}, {}};
    const double value = sample(load_applied_fields({formulas}, log), {at})[0].E.x;
    if (!std::isfinite(expected)) continue;
    EXPECT_NEAR(value, expected, 1e-9 * (1 + std::abs(expected))) << text;
    ++compared;
  }
  EXPECT_GT(compared, 500);
}

}  // namespace
}  // namespace curlew::test
